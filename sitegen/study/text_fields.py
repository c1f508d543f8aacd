"""Which fields of a model can hold text, by their types, so that no list of them falls behind."""

import dataclasses
import datetime
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel

_TEXTLESS = (NoneType, bool, int, float, datetime.date)


@cache
def field_types(model: Any) -> dict[str, Any]:
    """The type of each field that a dataclass or a pydantic model is made from."""
    if issubclass(model, BaseModel):
        return {name: field.annotation for name, field in model.model_fields.items()}
    types = get_type_hints(model)
    return {field.name: types[field.name] for field in dataclasses.fields(model) if field.init}


@cache
def text_fields(model: Any) -> tuple[str, ...]:
    """All but those that hold only numbers, dates or one of a few fixed words."""
    return tuple(name for name, kind in field_types(model).items() if _may_hold_text(kind))


def _may_hold_text(kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return False
    if origin is Annotated:
        return _may_hold_text(parts[0])
    return any(map(_may_hold_text, parts)) if parts else kind not in _TEXTLESS
