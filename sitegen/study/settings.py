"""The models behind study.toml."""

import datetime
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from sitegen.study.size_limits import MAX_EVALUATORS, MAX_ID_LENGTH, MAX_OPTIONS
from sitegen.tables.cells import is_unknown

FORMAT = 1
Name = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)]
Price = Annotated[float, Field(ge=0, le=1e9)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Pair = Annotated[list[Name], Field(min_length=2, max_length=2)]
# How labelled cases were picked from real work: by chance, or by someone.
Sampling = Literal["random", "chosen"]
WEB_ADDRESS = r"^https?://[^\s/?#]+(/[^\s?#]*)?$"
WebAddress = Annotated[str, Field(pattern=WEB_ADDRESS)]
# It is published inside a command, so it can hold no password and nothing that a shell acts on.
GeneratorAddress = Annotated[str, Field(pattern=r"^(git\+)?https://[\w.-]+(:\d+)?/[\w./@%+~-]*$")]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


class Invalid(ValueError):
    """What a validator raises: the fault, and what to do about it."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


def _require_distinct(names: Iterable[str], what: str, remedy: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise Invalid(f"two {what} are called {repeated[0]!r}", remedy)


class Option(Section):
    name: Name
    label: str | None = None
    outcome: Name | None = None
    definition: str | None = None


class Question(Section):
    type: Literal["choice", "noul", "score"] = "choice"
    instructions: str | None = None
    positive: str | None = None
    negative: str | None = None
    abstain: str | None = None
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    # The number that a saved `score` gives the lowest level. None is for a study that does not say.
    scores_from: Annotated[int, Field(ge=0, le=1)] | None = None
    options: list[Option]

    @model_validator(mode="before")
    @classmethod
    def _default_noul_options(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("type") == "noul" and not data.get("options"):
            return {**data, "options": [{"name": "yes"}, {"name": "no"}]}
        return data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        most = {"choice": MAX_OPTIONS, "noul": 2, "score": 10}[self.type]
        if not 2 <= len(self.options) <= most:
            span = "2" if most == 2 else f"2 to {most}"
            raise Invalid(
                f"a {self.type} takes {span} options, not {len(self.options)}",
                f"list {span} under [[question.options]], or change type",
            )
        _require_distinct(self.names, "options", "rename one of them, or remove it")
        roles = {"positive": self.positive, "negative": self.negative, "abstain": self.abstain}
        for role, outcome in roles.items():
            if outcome is not None and outcome not in self.outcomes:
                raise Invalid(
                    f"{role} is {outcome!r}, which is none of the outcomes: "
                    + ", ".join(self.outcomes),
                    f"set {role} to one of those, spelt exactly the same",
                )
        remedy = "give each a different outcome, or remove one"
        _require_distinct(filter(None, roles.values()), "of positive, negative and abstain", remedy)
        return self

    @property
    def first_score(self) -> int:
        """The number that a saved `score` gives the lowest level: 0 or 1."""
        return self.scores_from or 0

    @cached_property
    def names(self) -> list[str]:
        return [option.name for option in self.options]

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def outcome_of(self) -> dict[str, str]:
        return {option.name: option.outcome or option.name for option in self.options}

    @cached_property
    def outcomes(self) -> list[str]:
        return list(dict.fromkeys(self.outcome_of.values()))

    @cached_property
    def as_sent(self) -> dict[str, Any]:
        """All that an evaluator may see of the question."""
        return {
            "type": self.type,
            "instructions": self.instructions,
            "options": [{"name": o.name, "definition": o.definition} for o in self.options],
        }


class PublicEvaluator(Section):
    """What the site may show of an evaluator."""

    id: Name
    name: str | None = None
    model: str | None = None
    runner: str | None = None
    description: str | None = None
    usd_per_million_input: Price | None = None
    usd_per_million_output: Price | None = None
    date: datetime.date | None = None
    # Asks the `openai` adapter for a distribution, which the site then marks as derived.
    probabilities_from: Literal["logprobs"] | None = None
    incomplete: bool = False

    @property
    def title(self) -> str:
        return self.name or self.id


class Evaluator(PublicEvaluator):
    """Adds the recorder's settings, which are never published."""

    adapter: Literal["command", "typesafe", "openai", "claude", "codex"] | None = None
    command: Annotated[list[str], Field(min_length=1)] | None = None
    base_url: WebAddress | None = None
    api_key_env: Name | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)
    headers: dict[str, str] = Field(default_factory=dict)
    # For each further header, the environment variable that holds its value.
    headers_env: dict[str, Name] = Field(default_factory=dict)
    # Its own words, which each run that uses them publishes. Criteria are by the corpus's words.
    instructions: Annotated[str, Field(min_length=1)] | None = None
    criteria: dict[str, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    reason_chars: Annotated[int, Field(ge=40, le=1000)] | None = None
    concurrency: Annotated[int, Field(ge=1, le=64)] | None = None
    timeout_seconds: Annotated[float, Field(gt=0)] | None = None


class Switch(Section):
    candidate: Name
    incumbent: Name
    by: Name | None = None
    target_accuracy: Fraction | None = None
    max_recall_drop: Fraction = 0.05
    min_speedup: Annotated[float, Field(gt=0)] = 1.5
    # Not a Fraction, since a confidence may be on any scale.
    threshold: float | None = None

    @model_validator(mode="after")
    def _two_evaluators(self) -> Self:
        if self.candidate == self.incumbent:
            raise Invalid(
                "candidate and incumbent are the same evaluator",
                "set candidate to the new evaluator's id, and incumbent to that of the one in use",
            )
        return self


class Variant(Section):
    """A way to alter a case that should change nothing. Others' variants may have no recipe."""

    name: Annotated[str, Field(min_length=1, max_length=100)]
    description: str | None = None
    prepend: Annotated[str, Field(min_length=1)] | None = None
    append: Annotated[str, Field(min_length=1)] | None = None
    # The evidence field that gets the text. None is for evidence that is plain text.
    to: Name | None = None
    exchange: Pair | None = None
    # The options that name the first and the second of the exchanged fields.
    options: Pair | None = None

    @model_validator(mode="after")
    def _one_recipe(self) -> Self:
        adds = self.prepend or self.append
        if is_unknown(self.name) or self.name != " ".join(self.name.split()):
            raise Invalid(f"a variant cannot be called {self.name!r}", "use a word, such as boast")
        if adds and (self.exchange or self.options):
            raise Invalid("this variant both adds text and exchanges", "make it two variants")
        if self.to and not adds:
            raise Invalid("this variant has no text to add", "give it prepend or append")
        if self.exchange and not self.options:
            remedy = 'name the option for each field, in the same order: options = ["A", "B"]'
            raise Invalid("this exchange has no options", remedy)
        _require_distinct(self.exchange or (), "exchanged fields", "name two that differ")
        _require_distinct(self.options or (), "exchanged options", "name two that differ")
        return self

    @property
    def has_recipe(self) -> bool:
        return bool(self.prepend or self.append or self.exchange)


class Claim(Section):
    figure: Name
    measured_by: Name
    stake: Name
    measured_on: Name
    source: Name


class Audit(Section):
    allow_path_tokens: list[str] = Field(default_factory=list)
    # The ids of cases whose evidence may hold something shaped like a credential.
    allow_credentials_in: list[str] = Field(default_factory=list)


class Settings(Section):
    format: Literal[1] = 1
    title: Name = "Decisions, under inspection"
    description: str | None = None
    base_url: WebAddress | None = None
    credit: str | None = None
    # The gap in accuracy under which the author reads a result as noise. It decides nothing.
    noise_gap: Fraction | None = None
    generator_url: GeneratorAddress | None = None
    sample: Sampling = "chosen"
    publish: Literal["everything", "figures"] = "everything"
    question: Question
    evaluators: Annotated[list[Evaluator], Field(max_length=MAX_EVALUATORS)] = Field(
        default_factory=list
    )
    variants: list[Variant] = Field(default_factory=list)
    switch: Switch | None = None
    claims: list[Claim] = Field(default_factory=list)
    audit: Audit = Field(default_factory=Audit)

    @field_validator("evaluators")
    @classmethod
    def _distinct_ids(cls, evaluators: list[Evaluator]) -> list[Evaluator]:
        _require_distinct(
            (evaluator.id for evaluator in evaluators), "evaluators", "give each its own id"
        )
        return evaluators

    @field_validator("variants")
    @classmethod
    def _fitting_variants(cls, variants: list[Variant], info: ValidationInfo) -> list[Variant]:
        _require_distinct((each.name for each in variants), "variants", "give each its own name")
        if (question := info.data.get("question")) is None:
            return variants
        for each in variants:
            if each.options and question.type == "score":
                raise Invalid(f"{each.name!r} exchanges a score's levels", "ask it as a choice")
            if unknown := set(each.options or ()) - set(question.names):
                raise Invalid(
                    f"the variant {each.name!r} names {min(unknown)!r}, which is not an option",
                    "use two of " + ", ".join(question.names[:12]),
                )
        return variants
