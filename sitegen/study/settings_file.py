"""Reads study.toml, and places each fault on its line."""

import difflib
import re
import tomllib
from collections import Counter
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sitegen.errors import Problem, StudyError, quote
from sitegen.study import settings
from sitegen.study.options import is_no_then_yes
from sitegen.study.settings import FORMAT, Settings
from sitegen.study.size_limits import MAX_DEPTH

S = TypeVar("S", bound=settings.Section)
NAME = "study.toml"
# tomllib's time and memory grow with the square of a dotted key's depth.
_DEEP_KEY = re.compile(rf"^[ \t\[]*+(?:[\w\"'-]++[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}", re.M)
_SECTIONS: dict[str, type[settings.Section]] = {
    "question": settings.Question,
    "options": settings.Option,
    "evaluators": settings.Evaluator,
    "variants": settings.Variant,
    "switch": settings.Switch,
    "claims": settings.Claim,
    "audit": settings.Audit,
}
_HEADERS = {
    **{key: f"[{key}]" for key in ("question", "switch", "audit")},
    **{
        key: f"[[{key}]], once for each"
        for key in ("question.options", "evaluators", "variants", "claims")
    },
}


def parse_toml(text: str, file: str) -> dict[str, Any]:
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.end()) + 1
        raise StudyError(Problem(file, line, "this key is nested too deeply", "flatten it"))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"line (\d+)", str(error))
        line = int(place[1]) if place else text.count("\n") + 1
        remedy = "mend the syntax; text needs straight quotes around it"
        if "immutable namespace" in str(error):
            remedy = "rewrite the earlier inline list, name = [{…}], as a [[name]] table for each"
        raise StudyError(Problem(file, line, f"this is not TOML: {error}", remedy)) from None


def validated(model: type[S], data: Any, text: str, file: str) -> S:
    """`data` as the model. `text` is what it was parsed from, for the lines of its faults."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise StudyError(*(_problem(model, each, text, file) for each in error.errors())) from None


def parse_settings(text: str) -> Settings:
    data = parse_toml(text, NAME)
    if isinstance(version := data.get("format"), int) and version > FORMAT:
        message = f"this study is in format {version}, and this sitegen reads format {FORMAT}"
        raise StudyError(Problem(NAME, line_of(text, ("format",)), message, "upgrade sitegen"))
    return validate_settings(data, text)


def validate_settings(data: Any, text: str = "") -> Settings:
    valid = validated(Settings, data, text, NAME)
    if valid.question.type == "noul" and is_no_then_yes(valid.question.names):
        no, yes = map(quote, valid.question.names)
        message = f"{no} comes before {yes}, so each probability would be read as that of {no}"
        line = line_of(text, ("question", "options"))
        raise StudyError(Problem(NAME, line, message, f"list {yes} first, and freeze again"))
    return valid


def _problem(model: type[S], detail: ErrorDetails, text: str, file: str) -> Problem:
    location = detail["loc"]
    names = [part for part in location if isinstance(part, str)]
    key = ".".join(names)
    if detail["type"] == "extra_forbidden":
        known = list((_SECTIONS[names[-2]] if len(names) > 1 else model).model_fields)
        close = difflib.get_close_matches(names[-1].lower(), known, n=1)
        message = f"{key} is not a setting"
        remedy = f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"
    elif detail["type"] == "missing":
        message, remedy = f"{key} is missing", "add it"
    elif isinstance(fault := detail.get("ctx", {}).get("error"), settings.Invalid):
        message, remedy = str(fault), fault.remedy
    elif detail["type"] in ("model_type", "list_type") and key in _HEADERS:
        message = f"{key} is {quote(detail['input'])}"
        remedy = f"write its settings as key = value lines under {_HEADERS[key]}"
    elif detail["type"] == "string_pattern_mismatch":
        message, remedy = f"{key} is not a web address", "write it as https://host/path/"
    else:
        message = f"{key} is {quote(detail['input'])}"
        remedy = re.sub(r"^\w+ should have", "give it", detail["msg"])
        remedy = remedy.replace("Input should be", "make it")
    return Problem(file, line_of(text, location) if text else None, message, remedy)


def line_of(text: str, location: tuple[int | str, ...]) -> int:
    """The line of the key, or else of the nearest table around it. tomllib keeps no lines."""
    lines: dict[tuple[int | str, ...], int] = {(): 1}
    table: tuple[int | str, ...] = ()
    repeats: Counter[str] = Counter()
    array: tuple[int | str, ...] = ()
    item, quoted = 0, False
    for number, line in enumerate(text.split("\n"), 1):
        in_string, quoted = quoted, quoted ^ (len(re.findall("\"{3}|'{3}", line)) % 2 == 1)
        if in_string:
            continue
        if line.lstrip().startswith(("{", '"', "'")):
            lines.setdefault((*array, item), number)
            item += 1
        elif header := re.match(r"\s*\[(\[?)\s*([\w.]+)\s*\]", line):
            table = tuple(header[2].split("."))
            lines.setdefault(table, number)
            if header[1]:
                table = (*table, repeats[header[2]])
                repeats[header[2]] += 1
            lines.setdefault(table, number)
        elif key := re.match(r"\s*([\w-]+)\s*=", line):
            array, item = (*table, key[1]), 0
            lines.setdefault(array, number)
    while location not in lines:
        location = location[:-1]
    return lines[location]
