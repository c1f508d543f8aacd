"""One module for each way to reach an evaluator, named as in study.toml."""

from importlib import import_module
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.record.adapters.base import Adapter
from sitegen.study.settings import Evaluator, Question


def adapter_for(evaluator: Evaluator, question: Question, folder: Path) -> Adapter:
    try:
        kind: type[Adapter] = import_module(f"{__name__}.{evaluator.adapter}").ADAPTER
    except ModuleNotFoundError as error:
        raise SitegenError(
            f"The {evaluator.adapter} adapter needs {error.name}, which is not installed. "
            "Install sitegen again with its `record` extra: in its checkout, "
            "run `pip install '.[record]'`."
        ) from None
    return kind(evaluator, question, folder)
