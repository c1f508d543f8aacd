"""The numbers that stand in for names on a site of figures alone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import parse_qsl, urlencode

from sitegen.redaction import redact
from sitegen.study.evidence import criterion_of, spans
from sitegen.study.labels import ANONYMOUS
from sitegen.study.mentions import Mentions
from sitegen.study.model import Case, Study, digest
from sitegen.study.quoted_paths import WITHHELD_PATH, QuotedPaths
from sitegen.study.size_limits import MAX_GROUPS
from sitegen.study.slugs import slug

# A tag is a category, and not a case's own text, if it is this short and this widely shared.
_TAG_CHARACTERS, _TAG_WORDS, _TAG_HOLDERS = 40, 4, 3
_WITHHELD = "(withheld"
_CASE_LINK = re.compile(
    r"(?:\[(?P<text>[^\[\]]*+)\]\((?P<angle><?)|(?<![\w:./~-]))"
    r"(?P<top>(?:[\w:.~-]*+/)*?)case/(?P<page>[\w~-]+)(?:\.\d+)?\.html"
)
_LIST_LINK = re.compile(
    r"(?P<angle><)?(?<![\w:./~-])(?P<list>(?:[\w:.~-]*+/)*+cases(?:-\d+)?\.html)\?"
    r'(?P<query>(?(angle)[^<>#\n]*|(?:[^\s()<>#`"]|\([^\s()]*\)|"[^"()\n]*")*))'
)
# An address, or a file's path. `CI/CD` and `n/a` are neither.
_PLACE = re.compile(r"^[/\\]|[/\\].*[/\\]|[/\\].*\.[A-Za-z]")


class StandIns:
    """Each keeps apart what was apart and together what was together, so no figure changes."""

    def __init__(self, study: Study) -> None:
        self.cases = {case.id: f"case-{n}" for n, case in enumerate(study.cases, 1)}
        groups = dict.fromkeys(case.group for case in study.cases if case.group)
        self.groups = {name: f"group-{n}" for n, name in enumerate(groups, 1)}
        # Shuffled by a secret, because alphabetical order would tell a team who is who.
        secret = digest([[case.id, case.evidence] for case in study.cases[:1]])
        people = {each.by for each in study.labels} - {ANONYMOUS}
        shuffled = sorted(people, key=lambda name: digest([secret, name]))
        self.labellers = _numbered(shuffled, "Labeller {}") | {ANONYMOUS: ANONYMOUS}
        # A path with a space is known only where the evidence sets it apart.
        paths = (str(span.get("path")) for case in study.cases for span in spans(case.evidence))
        spaced = {path: WITHHELD_PATH for path in paths if " " in path and _PLACE.search(path)}
        self._ids, self._paths = Mentions(spaced | self.cases), QuotedPaths(study.cases)
        criteria = filter(None, (criterion_of(case.evidence) for case in study.cases))
        words = (id_ for id_ in self.cases if id_.isalpha())
        own = {*people, *groups, *criteria, *words}
        self._own = {" ".join(text.casefold().split()) for text in own}

        holders: defaultdict[str, defaultdict[str, list[Case]]]
        holders = defaultdict(lambda: defaultdict(list))
        for case in study.cases:
            for name, value in case.tags.items():
                holders[name][value].append(case)
        self.tag_names = self._tags(
            {name: [c for cases in of.values() for c in cases] for name, of in holders.items()}
        )
        self._tag_values = {
            name: self._tags(values, few=len(values) <= MAX_GROUPS)
            for name, values in holders.items()
        }

    def mentions(self, text: str) -> str:
        return self._paths.replaced(self._ids.replaced(text))

    def tags(self, case: Case) -> dict[str, str]:
        return {self.tag_names[k]: self._tag_values[k][v] for k, v in case.tags.items()}

    def tag_value(self, name: str | None, value: str) -> str:
        """A value that no case has is withheld too."""
        return value and self._tag_values.get(name or "", {}).get(value, f"{_WITHHELD})")

    def _tags(self, holders: dict[str, list[Case]], *, few: bool = True) -> dict[str, str]:
        hidden = [text for text in holders if not (few and self._is_category(text, holders[text]))]
        hidden.sort(key=lambda text: (text.casefold(), text))
        return {text: text for text in holders} | _numbered(hidden, f"{_WITHHELD} {{}})")

    def _is_category(self, text: str, cases: list[Case]) -> bool:
        return (
            len(text) <= _TAG_CHARACTERS
            and len(text.split()) <= _TAG_WORDS
            and len({case.group or case.id for case in cases}) >= _TAG_HOLDERS
            and " ".join(text.casefold().split()) not in self._own
            and not any(text in (c.id, c.note, c.evidence) for c in cases)
            and self.mentions(text) == text
            and not _PLACE.search(text)
            and redact(text) == text
            # It could be taken for a stand-in.
            and not text.startswith(_WITHHELD)
        )

    @cached_property
    def _slugs(self) -> dict[str, str]:
        return {slug(id_): number for id_, number in self.cases.items()}

    def prose(self, markdown: str, folder: str = "") -> str:
        """The author's Markdown, with its links to cases and the ids in it turned into numbers.

        `folder` leads from the text to this study's site, where that is one of a suite's.
        Outside a link, an id that is an ordinary word or a number cannot be told from prose.
        """

        def link(match: re.Match[str]) -> str:
            text = match["text"] or ""
            if match["top"].endswith(folder):
                text = self.cases.get(text.strip("`")) or self.mentions(text)
                number = self._slugs.get(match["page"])
                page = f"case/{number}.html" if number else "cases.html"
            elif slug(text.strip("`")) == match["page"]:
                return match[0]
            else:
                text, page = self.mentions(text), match.string[match.end("top") : match.end()]
            opening = "" if match["text"] is None else f"[{text}]({match['angle']}"
            return opening + match["top"] + page

        def filters(match: re.Match[str]) -> str:
            if not match["list"].rpartition("cases")[0].endswith(folder):
                return match[0]
            query = self._query(match["query"])
            return (match["angle"] or "") + match["list"] + (query and f"?{query}")

        markdown = _LIST_LINK.sub(filters, markdown)
        # Each part is changed once, because a stand-in may be another case's real id.
        parts: list[str] = []
        done = 0
        for match in _CASE_LINK.finditer(markdown):
            parts += self.mentions(markdown[done : match.start()]), link(match)
            done = match.end()
        return "".join([*parts, self.mentions(markdown[done:])])

    def _query(self, query: str) -> str:
        """The same filters under their stand-ins. A search quotes withheld text, so it goes."""
        kept = []
        for key, value in parse_qsl(query.replace("&amp;", "&")):
            if not key.startswith("tag."):
                kept += [(key, value)] * (key != "q")
            elif (name := key.removeprefix("tag.")) in self.tag_names:
                kept.append((f"tag.{self.tag_names[name]}", self.tag_value(name, value)))
        return urlencode(kept, safe=":")


def _numbered(names: Iterable[str], form: str) -> dict[str, str]:
    """With leading zeros, so that the stand-ins sort in this order."""
    listed = list(names)
    width = len(str(len(listed)))
    return {name: form.format(f"{n:0{width}}") for n, name in enumerate(listed, 1)}
