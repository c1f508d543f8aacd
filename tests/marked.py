"""Plants text in a study's fields, which it finds from the models, and looks for it in a site."""

import base64
import copy
import dataclasses
import io
import re
import typing
import zipfile
import zlib
from contextlib import suppress

import pyarrow.parquet as pq
from pydantic import BaseModel

from sitegen.study.model import Study
from sitegen.study.runs import RunNote, Wording
from sitegen.study.settings import Variant
from tests.support import files_in


def _types(model):
    if issubclass(model, BaseModel):
        return {name: field.annotation for name, field in model.model_fields.items()}
    hints = typing.get_type_hints(model)
    return {field.name: hints[field.name] for field in dataclasses.fields(model)}


def _parts(kind):
    yield typing.get_origin(kind) or kind
    if typing.get_origin(kind) is not typing.Literal:
        for part in typing.get_args(kind):
            yield from _parts(part)


def _is_model(kind):
    return isinstance(kind, type) and (
        issubclass(kind, BaseModel) or dataclasses.is_dataclass(kind)
    )


def text_fields(model=Study):
    """As "Case.note", for the model and every model inside it."""
    found = set()
    for name, kind in _types(model).items():
        parts = list(_parts(kind))
        if str in parts or typing.Any in parts:
            found.add(f"{model.__name__}.{name}")
        for inner in filter(_is_model, parts):
            found |= text_fields(inner)
    return found


def planted(value, fields, marker):
    """A copy with the marker before the text of each of these fields, even an empty one."""
    if isinstance(value, list):
        return [planted(each, fields, marker) for each in value]
    if not _is_model(model := type(value)):
        return value
    new = {
        name: _marked(getattr(value, name), kind, marker)
        if f"{model.__name__}.{name}" in fields
        else planted(getattr(value, name), fields, marker)
        for name, kind in _types(model).items()
    }
    if isinstance(value, BaseModel):
        return model.model_construct(copy.copy(value.model_fields_set), **new)
    return model(**new)


def _marked(value, kind, marker):
    if isinstance(value, dict):
        return value | {marker: next(iter(value.values()), marker)}
    if isinstance(value, list | tuple):
        return [marker + each for each in value] or [marker]
    return [marker] if list in _parts(kind) else marker + (value or "")


def with_history(study):
    """The last evaluator gains a dated run in other words, which was also asked a variant."""
    id_, run = study.answers[-1].evaluator, "2027-02-01 rubric 2"
    again = [dataclasses.replace(each, run=run) for each in study.answers_of[id_]]
    boasts = [dataclasses.replace(each, variant="boast") for each in again[::-2]]
    variant = Variant(name="boast", description="It praises itself.", append="Fine.", to="text")
    wording = Wording("Look closely.", {study.cases[0].id: "It is firm."})
    return dataclasses.replace(
        study,
        settings=study.settings.model_copy(update={"variants": [variant]}),
        answers=study.answers + again + boasts,
        run_notes=[RunNote(id_, run, wording=wording, planned={"": len(again)})],
    )


def unpacked(site):
    """Every file's name and bytes, and those of each archive, table and compressed part in one."""
    return _opened(files_in(site))


def _opened(files):
    for name, data in files.items():
        yield name, name.encode() + data
        if name.endswith(".zip"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            yield from _opened({f"{name}/{n}": archive.read(n) for n in archive.namelist()})
        if name.endswith(".parquet"):
            yield f"{name}/rows", repr(pq.read_table(io.BytesIO(data)).to_pydict()).encode()
        for coded in re.findall(rb"[A-Za-z\d+/]{12,}=*", data):
            with suppress(ValueError, zlib.error):
                yield f"{name}/part", zlib.decompress(base64.b64decode(coded))


def holding(site, *texts):
    """The names of the site's files and parts that hold any of these, in any letter case."""
    wanted = [text.lower().encode() for text in texts]
    return {name for name, data in unpacked(site) if any(t in data.lower() for t in wanted)}
