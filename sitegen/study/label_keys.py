"""Keys, which tie a label to the evidence and the options that its labeller saw."""

from sitegen.study.model import Case, digest
from sitegen.study.settings import Question

# The length of a key without the part for the options.
CASE_PART = 13


def case_part(case: Case) -> str:
    """The letter keeps a spreadsheet from taking it for a number."""
    return "k" + digest([case.id, case.evidence])[:12]


def options_part(question: Question) -> str:
    return digest(sorted(question.names))[:4]


def case_key(question: Question, case: Case) -> str:
    return case_part(case) + options_part(question)


def former_keys(question: Question, cases: list[Case]) -> dict[str, int]:
    """Each case's index, by the keys on older sites' sheets and in their reviewers' browsers.

    Those covered the question's wording too, which may have been added since.
    """
    sent = question.as_sent
    undefined = [option | {"definition": None} for option in sent["options"]]
    wordings = {
        digest(sent | {"instructions": instructions, "options": options}): None
        for instructions in (sent["instructions"], None)
        for options in (sent["options"], undefined)
    }
    return {
        "k" + digest([case.id, digest([asked, case.evidence])])[:12]: index
        for index, case in enumerate(cases)
        for asked in wordings
    }
