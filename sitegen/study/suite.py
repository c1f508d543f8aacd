"""A suite: suite.toml, its optional intro.md, and the studies in the folders beside them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Annotated, TypeVar

from pydantic import Field, ValidationInfo, field_validator

from sitegen.errors import Problem, StudyError, quote
from sitegen.redaction import credential_in, credential_line
from sitegen.study import settings_file
from sitegen.study.load import inside, read_text
from sitegen.study.settings import Invalid, Name, Section, WebAddress

T = TypeVar("T")
NAME = "suite.toml"
INTRO = "intro.md"


class SuiteSettings(Section):
    title: Name
    description: str | None = None
    studies: Annotated[list[Name], Field(min_length=1)]
    base_url: WebAddress | None = None
    # The study that was published alone at the suite's address. Its old links still land.
    formerly: Name | None = None

    @field_validator("studies")
    @classmethod
    def _folders_beside_it(cls, typed: list[str]) -> list[str]:
        names = [str(PurePosixPath(name.replace("\\", "/"))) for name in typed]
        for index, name in enumerate(names):
            if "/" in name or name in (".", "..") or "\0" in name:
                raise Invalid(
                    f"{quote(name)} is not the name of a folder beside {NAME}",
                    "move the study there, and give only its folder's name",
                )
            if name.casefold() in map(str.casefold, names[:index]):
                raise Invalid(f"{quote(name)} is listed twice", "list it once")
        return names

    @field_validator("formerly")
    @classmethod
    def _listed(cls, name: str, info: ValidationInfo) -> str:
        if name not in info.data.get("studies", [name]):
            raise Invalid(
                f"{quote(name)} is not one of the studies",
                "set formerly to a name in studies, or remove it",
            )
        return name


@dataclass(frozen=True)
class Suite:
    settings: SuiteSettings
    intro: str | None
    folder: Path
    # The studies beside it that it does not list, and so never reads or publishes.
    unlisted: list[str]

    def each(self, step: Callable[[Path], T]) -> dict[str, T]:
        """What `step` gives for each study's folder, by name. Raises all their problems at once."""
        results: dict[str, T] = {}
        problems: list[Problem] = []
        for name in self.settings.studies:
            try:
                results[name] = step(self.folder / name)
            except StudyError as error:
                problems += (within(name, problem) for problem in error.problems)
        if problems:
            raise StudyError(*problems)
        return results


def within(study: str, problem: Problem) -> Problem:
    """A study's problem, with its file named from the suite's folder."""
    return replace(problem, file=f"{study}/{problem.file}")


def studies_in(folder: Path) -> list[str]:
    """The names of the folders in it that hold a study."""
    return sorted(path.parent.name for path in folder.glob(f"*/{settings_file.NAME}"))


def read_suite(folder: Path) -> Suite | None:
    """None for a folder that has no suite.toml. The studies themselves are not read."""
    if (text := read_text(folder, NAME)) is None:
        return None
    if (folder / settings_file.NAME).exists():
        remedy = "move the study into a folder of its own, and list that under studies"
        raise StudyError(Problem(NAME, None, f"{settings_file.NAME} is beside it", remedy))
    settings = settings_file.validated(
        SuiteSettings, settings_file.parse_toml(text, NAME), text, NAME
    )
    found = studies_in(folder)
    line = settings_file.line_of(text, ("studies",))
    remedy = f"name folders that have one ({', '.join(map(quote, found)) or 'none yet'})"
    problems = [
        Problem(NAME, line, f"there is no {quote(f'{name}/{settings_file.NAME}')}", remedy)
        for name in settings.studies
        if name not in found
    ]
    intro = read_text(folder, INTRO)
    problems += _credential(NAME, settings.model_dump_json(), text)
    problems += _credential(INTRO, intro or "", intro or "")
    if problems:
        raise StudyError(*problems)
    for name in settings.studies:
        inside(folder, folder / name)
    unlisted = [name for name in found if name not in settings.studies]
    return Suite(settings, intro, folder, unlisted)


def _credential(file: str, published: str, source: str) -> list[Problem]:
    if not (kind := credential_in(published)):
        return []
    message = f"this has what looks like {kind}, which the site would publish"
    return [Problem(file, credential_line(source), message, "revoke it and take it out")]
