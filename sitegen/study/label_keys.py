"""Keys, which tie a label to the evidence and the options that its labeller saw."""

from sitegen.study.model import Case, digest
from sitegen.study.settings import Question

# The length of the part for the case.
CASE_PART = 13


def case_part(case: Case) -> str:
    """The letter keeps a spreadsheet from taking it for a number."""
    return "k" + digest([case.id, case.evidence])[:12]


def options_part(question: Question) -> str:
    return digest(sorted(question.names))[:4]


def case_key(question: Question, case: Case) -> str:
    return case_part(case) + options_part(question)
