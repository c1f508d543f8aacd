"""The script with which people label cases in a browser, and all that it knows of the study."""

import re

from markupsafe import Markup
from pydantic_core import to_json

from sitegen.pages.context import Context
from sitegen.pages.environment import Asset, asset, script, style
from sitegen.study.label_keys import case_part, options_part
from sitegen.study.model import Study, digest
from sitegen.study.sheet import BROWSER_COLUMNS, FORMULA_START
from sitegen.study.slugs import slug

# Inline in a case page's head, so that nothing is painted before the answers have been hidden.
CURTAIN = Markup('if(location.hash=="#review")document.documentElement.className="curtain"')
_WORD = re.compile(r"[^\W\d_]{3,}")
_TELLING_SHARE = 0.25
_PARTS = ("store", "work", "parts", "desk", "panel")


def ids_name_labels(context: Context) -> bool:
    """Whether many ids hold a word of their label, as `login-safe-3` does, and so are not blind."""
    report = context.report
    words = {
        name: set(_WORD.findall(f"{name} {full}".casefold()))
        for name, full in report.names.full.items()
    }
    telling = [
        not words[case.expected].isdisjoint(_WORD.findall(case.id.casefold()))
        for case in report.study.cases
        if case.expected
    ]
    return sum(telling) > _TELLING_SHARE * len(telling)


def former_keys_script(context: Context) -> Asset:
    """Each case's index by its key on older sites, for a browser that holds labels made there.

    Those labels may exist nowhere else. Their keys covered the question's wording too, which may
    have been added since.
    """
    study = context.report.study
    sent = study.question.as_sent
    undefined = [option | {"definition": None} for option in sent["options"]]
    wordings = {
        digest(sent | {"instructions": instructions, "options": options}): None
        for instructions in (sent["instructions"], None)
        for options in (sent["options"], undefined)
    }
    keys = {
        "k" + digest([case.id, digest([asked, case.evidence])])[:12]: index
        for index, case in enumerate(study.cases)
        for asked in wordings
    }
    return asset("former-keys", b"window.formerKeys = %s\n" % to_json(keys))


def _recorded(study: Study) -> dict[int, list[str]]:
    """By case: when each row from a browser was given, by which it knows that its own are in."""
    index = {case.id: n for n, case in enumerate(study.cases)}
    dates: dict[int, list[str]] = {}
    for each in study.labels:
        if each.date and (each.sought or each.status):
            dates.setdefault(index[each.case], []).append(each.date)
    return dates


def review_script(context: Context) -> Asset:
    """It holds no label and no answer."""
    report = context.report
    ids = [case.id for case in report.study.cases]
    study = {
        "ids": ids,
        "slugs": [0 if (name := slug(id_)) == id_ else name for id_ in ids],
        "keys": " ".join(map(case_part, report.study.cases)),
        "optionsKey": options_part(report.question),
        "formerKeys": context.once(former_keys_script).path,
        "queue": report.figures.queue.entries,
        "aim": report.figures.queue.first_rows,
        "recorded": _recorded(report.study),
        "options": [
            {"name": each.name, "full": report.names.full[each.name], "definition": each.definition}
            for each in report.question.options
        ],
        "hideIds": context.once(ids_name_labels),
        "columns": BROWSER_COLUMNS,
        "formula": FORMULA_START,
        "style": str(style("review")),
    }
    code = script(*(f"review_{part}" for part in _PARTS), "review")
    return asset("review", b"((study) => {\n%s})(%s)\n" % (code.encode(), to_json(study)))
