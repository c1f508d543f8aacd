"""Advice on wording that fast graders are known to handle badly. Never fatal."""

from collections.abc import Iterator

from pydantic_core import to_json

from sitegen.errors import Problem, quote
from sitegen.study import settings_file
from sitegen.study.features import CLAIMS_SUCCESS, features, skills_in
from sitegen.study.model import Study

# TypeSafe's limit for the evidence and one question. Its tokeniser is not public.
_REQUEST_TOKENS = 32_000
_BYTES_PER_TOKEN = 4


def wording_advice(study: Study) -> Iterator[Problem]:
    question = study.question
    asked = " ".join([question.instructions or "", *(o.definition or "" for o in question.options)])
    for skill, words in skills_in(asked).items():
        if skill != "negation":  # which few questions can do without
            yield Problem(
                settings_file.NAME,
                None,
                f"the question asks for {skill} ({quote(words)}), which fast graders do badly",
                "compute it in code, and put the result in the evidence",
            )
    for case in study.cases:
        tokens = len(to_json([question.as_sent, case.evidence])) // _BYTES_PER_TOKEN
        if tokens > _REQUEST_TOKENS:
            yield Problem(
                study.cases_file,
                case.line,
                f"case {quote(case.id)} is about {tokens:,} tokens, over TypeSafe's usual request "
                f"limit of {_REQUEST_TOKENS:,}",
                "keep the part of the evidence that decides the case",
            )
        if claim := features(question, case.evidence).get(CLAIMS_SUCCESS):
            yield Problem(
                study.cases_file,
                case.line,
                f"case {quote(case.id)} tells the grader what to conclude ({quote(claim)})",
                "remove those words, unless resisting them is what the case tests",
            )
