"""What each kind of page has in common."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from sitegen.pages.context import Context
from sitegen.pages.environment import environment
from sitegen.report import formats
from sitegen.report.model import Report

_DESCRIPTION_CHARACTERS = 300


@dataclass(frozen=True, kw_only=True)
class Page:
    """All that one page shows. A subclass adds its fields, which its template reads as `page`."""

    # A file in templates/pages/.
    template: ClassVar[str]
    title: str
    description: str

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        """Where this study has such a page. By default there is one, named as its template."""
        return [cls.template]

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        """The page for the path at position `number` in `paths`."""
        raise NotImplementedError

    def files(self, context: Context, path: str) -> dict[str, bytes]:
        """The page's HTML by its path, and any other files that come with it."""
        return {path: self.html(context, path)}

    def root(self, context: Context, path: str) -> str:
        """What leads from the page to the top of the site."""
        return "../" if "/" in path else ""

    def html(self, context: Context, path: str) -> bytes:
        template = environment().get_template(f"pages/{self.template}")
        return encoded(template.render(self.values(context, path)))

    def values(self, context: Context, path: str) -> dict[str, Any]:
        """What its template can read."""
        report = context.below if "/" in path else context.report
        return {
            "page": self,
            "path": path,
            "root": self.root(context, path),
            "description": summary(self.description),
            "site": context,
            "settings": report.study.settings,
            "question": report.question,
            "figures": report.figures,
            "findings": report.findings,
            "names": report.names,
            "name": report.name,
            "links": report.links,
            "selections": report.selections,
            "corpus": report.findings.corpus_sha256[:12],
        }


def summary(description: str) -> str:
    """As much as a search result or a link preview shows."""
    return formats.shorten(description, _DESCRIPTION_CHARACTERS)


def encoded(html: str) -> bytes:
    # A parser would turn a carriage return into a line feed, and drop a NUL.
    return html.encode().replace(b"\r", b"&#13;").replace(b"\0", "␀".encode())
