"""SHA-256 of compact, key-sorted JSON, spelt as JavaScript spells it."""

import hashlib
import json
import math
import re
from decimal import Decimal
from typing import Any

_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")


def js_hash(value: Any) -> str:
    return hashlib.sha256(stringify(value).encode()).hexdigest()


def stringify(value: Any) -> str:
    if isinstance(value, dict):
        members = (f"{stringify(k)}:{stringify(value[k])}" for k in sorted(value, key=_key_order))
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(stringify, value)) + "]"
    if isinstance(value, float):
        return _number(value)
    return json.dumps(value, ensure_ascii=False)


def _key_order(key: str) -> tuple[float, bytes]:
    """An object lists its whole-number keys first, however they were sorted."""
    return int(key) if _ARRAY_INDEX.fullmatch(key) else math.inf, key.encode("utf-16-be")


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "null"
    digits = Decimal(repr(value + 0.0)).normalize()
    return format(digits, "f" if value == 0 or 1e-6 <= abs(value) < 1e21 else "e")
