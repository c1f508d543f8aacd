"""The data behind the case list's filters, in parts, so that a filter loads only what it needs.

| Part | Holds |
| index | Every label and answer. Unless it is heavy, it ends the page itself |
| groups-N | The cases or answers of each `set` and checkbox, and the values of each tag |
| rows-N, text-N | Ids and excerpts, and the text to search, with the hardest cases first |
| words-N, tails-N, pairs-N | The shards of the search indexes |
| shards | Where each of those starts, and its size |
| letters | The cases that hold each letter or digit, so that a first key waits for nothing |
"""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from os.path import commonprefix
from string import ascii_lowercase, digits
from typing import Any

import numpy as np
from pydantic_core import to_json

from sitegen.pages import marks
from sitegen.pages.listing.table import MOST_NAMED, PAGE_ROWS, PAGER_STEPS, short_names
from sitegen.report import selection_titles
from sitegen.report.model import Report
from sitegen.scoring.kinds import Kind, Result, answers_by_result
from sitegen.scoring.run import Run
from sitegen.scoring.stats import NONE, Ints, Mask
from sitegen.study.evidence import leaves
from sitegen.study.model import Case
from sitegen.study.slugs import slug

# Before compression. Each makes a part of about 10 kB, which takes less time than a round trip.
_PART_BYTES = 40_000
# The browser is told a shard's size in steps of so many packed bytes: about a part of the text.
_SIZE_STEP = 12_000
# Bits compress less than text, and a linked figure waits for all that shares its group's shard.
_GROUP_CHARACTERS = 2_000
# A browser reads less text than this whole, and the build saves the time of indexing it.
INDEXED_FROM_BYTES = 2_000_000
# Compressed. Ids that take more wait for their rows.
_MOST_ID_BYTES = 20_000
# Packed. The link would otherwise idle for the round trip that asks for the index.
MOST_IN_PAGE_BYTES = 64_000
# The first character after the quotation mark, which JSON would have to escape.
_FIRST_CODE = ord("#")
# So that a step is always one character.
_LONGEST_STEP = 50_000
_THE_LABEL = NONE - 1
# What a browser takes for white space, beyond ASCII.
_WIDE_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]")


@dataclass(frozen=True)
class FilterData:
    """The parts as classic scripts, which also load from file://, and what finds them."""

    files: dict[str, bytes]
    # A hash of them all, in each one's name, so that no cache can mix two builds.
    version: str
    group_shards: int
    indexed: bool
    # The packed index, or nothing if it is among the files.
    in_page: str


def filter_data(report: Report, excerpts: Sequence[str]) -> FilterData:
    cases, hardest = report.study.cases, report.grid.hardest_first.tolist()
    texts = [_searchable(case) for case in cases]
    size = sum(map(len, texts))
    cases_a_text = -(-len(cases) // (size // _PART_BYTES + 1))
    ids = [case.id for case in cases]
    slugs = [0 if (name := slug(id_)) == id_ else name for id_ in ids]
    rows = list(zip(ids, slugs, excerpts, strict=True))
    index = _index(report) | {"casesAText": cases_a_text}
    index["ids"] = None if any(slugs) else _front_coded(ids)
    groups = _group_shards(report)
    whole = to_json(index)
    # Each long string is a section.
    in_page = _packed(re.split(rb'("[^"]{1000,}")', whole), fast=False)
    fits = len(in_page) <= MOST_IN_PAGE_BYTES
    kinds = {
        "index": [] if fits else [whole],
        "groups": groups,
        "rows": _chunks(rows, hardest, PAGE_ROWS),
        "text": _chunks(texts, hardest, cases_a_text),
    }
    indexed = size >= INDEXED_FROM_BYTES
    parts = dict(_search_parts(texts)) if indexed else {}
    for kind, each in kinds.items():
        parts |= {
            f"{kind}-{n}": _packed([data], fast=kind == "text") for n, data in enumerate(each)
        }
    digest = hashlib.sha256()
    for name, packed in parts.items():
        parts[name] = b'listPart("%s","%s")\n' % (name.encode(), packed)
        digest.update(parts[name])
    version = digest.hexdigest()[:10]
    files = {f"assets/{name}.{version}.js": script for name, script in parts.items()}
    return FilterData(files, version, len(groups), indexed, in_page.decode() if fits else "")


def _searchable(case: Case) -> bytes:
    """What a search reads: in lower case and with single spaces, as `filter_search.js` has it.

    A NUL parts the fields and a tab ends the case, so that no phrase runs on into the next.
    """
    fields = [case.id, case.note or "", *case.tags.values()]
    fields += (str(value) for _, value in leaves(case.evidence))
    text = "\0".join(fields).lower()
    if not text.isascii():
        # Which small sigma a capital becomes depends on the letters after it.
        text = _WIDE_SPACE.sub(" ", text).replace("ς", "σ")
        text = text.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')
    return b" ".join(text.encode().split()) + b"\t"


def _search_parts(texts: Sequence[bytes]) -> Iterator[tuple[str, bytes]]:
    # Only a large study waits for this import.
    from sitegen.pages.listing import search_index

    found: dict[str, Any] = {"longest": search_index.LONGEST, "cutTo": search_index.CUT_TO}
    found["joint"] = search_index.JOINT
    for kind, shards in search_index.indexes(texts):
        made = sorted((shard.start, _packed(shard.sections, fast=True)) for shard in shards)
        yield from ((f"{kind}-{n}", packed) for n, (_, packed) in enumerate(made))
        starts = [start.decode("latin-1") for start, _ in made]
        sizes = [round(len(packed) / _SIZE_STEP) or 1 for _, packed in made]
        found[kind] = {"starts": starts, "sizes": sizes}
    yield "shards-0", _packed([to_json(found)], fast=False)
    letters = (ascii_lowercase + digits).encode()
    holders = {chr(code): _bits(np.array([code in text for text in texts])) for code in letters}
    yield "letters-0", _packed([to_json(holders)], fast=True)


def _packed(sections: Sequence[bytes], *, fast: bool) -> bytes:
    """The sections as one compressed stream in base 64, each with a code that suits it."""
    stream = zlib.compressobj(1) if fast else zlib.compressobj(6, strategy=zlib.Z_FILTERED)
    blocks = [stream.compress(section) + stream.flush(zlib.Z_BLOCK) for section in sections]
    return base64.b64encode(b"".join(blocks) + stream.flush())


def _chunks(values: Sequence[object], order: list[int], size: int) -> Iterator[bytes]:
    for start in range(0, len(order), size):
        yield to_json([values[index] for index in order[start : start + size]])


def _front_coded(ids: list[str]) -> list[str] | None:
    """Each id as how much it shares with the one before, then the rest. None if that is heavy."""
    # Every so often an id is whole, so that reading one never goes far back.
    pairs = ((ids[n - 1] if n % PAGE_ROWS else "", id_) for n, id_ in enumerate(ids))
    shared = (len(commonprefix(pair)) for pair in pairs)  # noqa: RUF071 - ids are not paths
    coded = [chr(_FIRST_CODE + n) + id_[n:] for n, id_ in zip(shared, ids, strict=True)]
    return coded if len(zlib.compress(to_json(coded))) <= _MOST_ID_BYTES else None


def _index(report: Report) -> dict[str, Any]:
    grid, names = report.grid, report.names
    # The order is a few ascending runs, so each case's run is far smaller than the order itself.
    tiers = np.empty_like(grid.hardest_first)
    tiers[grid.hardest_first] = np.cumsum(np.diff(grid.hardest_first, prepend=0) < 0)
    short = short_names(report)
    return {
        "pageRows": PAGE_ROWS,
        "pagerSteps": PAGER_STEPS,
        "mostSlots": marks.MOST_SLOTS,
        "mostNamed": MOST_NAMED,
        "kinds": [marks.css_class(kind) for kind in Kind if kind != Kind.MISSING],
        "notAsked": marks.NOT_ASKED,
        "results": list(Result),
        "firstCode": _FIRST_CODE,
        "expected": _characters(grid.expected - NONE),
        "tiers": _characters(tiers),
        "options": [
            {
                "values": [name, report.links.outcome(outcome)],
                "label": names.option[name],
                "short": short[names.option[name]],
                "outcome": names.outcome[outcome],
                "full": names.full[name],
            }
            for name, outcome in report.question.outcome_of.items()
        ],
        "passWord": report.names.pass_word,
        "evaluators": [_evaluator(report, run) for run in report.runs],
    }


def _evaluator(report: Report, run: Run) -> dict[str, Any]:
    """Lists a run's few different marks, and gives each answer as a code that picks one."""
    kinds = report.kinds[run.evaluator.id]
    results = answers_by_result(report.grid, run, kinds)
    # Most answers are right, and one mark for all of those compresses well.
    choice = np.where(kinds == Kind.RIGHT, _THE_LABEL, run.choice.astype(np.int64))
    signature = choice * len(Kind) + kinds
    for matches in results.values():
        signature = 2 * signature + matches
    _, examples, numbers = np.unique(signature, return_index=True, return_inverse=True)

    codes: Ints = numbers.reshape(kinds.shape)
    # A majority, if there is one, is in the middle.
    usual = np.sort(codes)[:, codes.shape[1] // 2]
    commonest = np.sort(usual).item(len(usual) // 2)

    def described(at: int) -> dict[str, Any]:
        mark = marks.mark(report, run.choice.item(at), Kind(kinds.item(at)))
        given = {"option": choice.item(at), "label": mark.label}
        return ({} if choice.item(at) == _THE_LABEL else given) | {
            "kind": mark.css_class,
            "glyph": mark.glyph,
            "asked": mark.asked,
            "results": [name for name, matches in results.items() if matches.flat[at]],
        }

    return {
        "id": run.evaluator.id,
        "name": report.name[run.evaluator.id],
        "passes": run.passes,
        "marks": [described(at) for at in examples.tolist()],
        # A case's passes mostly agree, and most cases are alike. So only the differences are given.
        "commonest": commonest,
        "usual": _exceptions(usual, usual != commonest),
        "others": _exceptions(codes.ravel(), (codes != usual[:, None]).ravel()),
    }


def _exceptions(codes: Ints, differs: Mask) -> list[str]:
    """The steps from each code that differs to the next, and those codes."""
    differs[::_LONGEST_STEP] = True
    at = np.flatnonzero(differs)
    return [_characters(np.diff(at, prepend=0)), _characters(codes[at])]


def _groups(report: Report) -> Iterator[tuple[str, dict[str, Any]]]:
    """What only one filter needs, by that filter: its cases, its answers, or each case's value."""
    disputed = set(report.study.disputed)
    yield "disputed", {"cases": _bits(np.array([c.id in disputed for c in report.study.cases]))}
    yield "disagree", {"cases": _bits(report.grid.disagreement)}
    yield "unstable", {"byEvaluator": [_bits(run.unstable) for run in report.runs]}
    for selection in report.selections.values():
        group: dict[str, Any] = {"title": selection_titles.title(report, selection)}
        if selection.answers:
            masks = (selection.answers.get(run.evaluator.id) for run in report.runs)
            group["answers"] = ["" if mask is None else _bits(mask) for mask in masks]
        else:
            group["cases"] = _bits(selection.cases)
        yield f"set={selection.key}", group
    for name, values in report.grid.tags.items():
        codes = np.full(report.figures.cases, -1)
        for code, members in enumerate(values.values()):
            codes[members] = code
        yield f"tag.{name}", {"values": list(values), "codes": codes.tolist()}


def _group_shards(report: Report) -> list[bytes]:
    # Pairs, not objects: a user's name could be __proto__.
    groups = {name: to_json([name, group]) for name, group in _groups(report)}
    count = min(4 * len(groups), sum(map(len, groups.values())) // _GROUP_CHARACTERS) + 1
    shards: list[list[bytes]] = [[] for _ in range(count)]
    for name, pair in groups.items():
        # `filter_parts.js` has the same hash.
        at = reduce(lambda h, code: (h * 8191 + code) % count, map(ord, name), 0)
        shards[at].append(pair)
    return [b"[%s]" % b",".join(shard) for shard in shards]


def _characters(codes: Ints) -> str:
    return (codes + _FIRST_CODE).astype("<u2").tobytes().decode("utf-16-le")


def _bits(mask: Mask) -> str:
    return base64.b64encode(np.packbits(mask, bitorder="little").tobytes()).decode()
