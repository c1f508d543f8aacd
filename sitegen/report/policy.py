"""A policy in words."""

from collections.abc import Iterator

from sitegen.report.formats import as_saved, listed, plural
from sitegen.report.names import Names, humanise
from sitegen.study.model import Study
from sitegen.study.pinning import version_of
from sitegen.study.policy import Keep, Policy
from sitegen.study.runs import SavedRun


def kind_title(by: str | None, kind: str | None) -> str:
    return (humanise(kind) or "No kind") if by and kind is not None else "All cases"


def approval(study: Study) -> str:
    policy = study.policy
    assert policy
    run = f"its run {policy.run}" if policy.run else "its undated answers"
    labels = plural(policy.labels, "label")
    return f"Approved: {policy.candidate} as version {policy.model}, on {run} and {labels}."


def rules(study: Study) -> dict[str | None, tuple[str, str]]:
    """By approved kind, its title and its rule. Under None, those of any other kind."""
    policy = study.policy
    assert policy
    found: dict[str | None, tuple[str, str]] = {
        kind: (kind_title(policy.by, kind), _rule(study, policy, keep))
        for kind, keep in policy.kinds.items()
    }
    rest = {None: ("Any other kind", f"Ask {policy.fallback}.")}
    return found | rest if policy.by else found


def _rule(study: Study, policy: Policy, keep: Keep) -> str:
    when = "it gives one"
    if keep.band:
        yes = Names(study.question).option[study.question.names[0]]
        when = f"its probability of “{yes}” is outside {' to '.join(map(as_saved, keep.band))}"
    elif keep.within is not None:
        when = f"its unrounded score is within {as_saved(keep.within)} of that level"
    elif keep.at_least is not None:
        when = f"its {policy.signal} is {as_saved(keep.at_least)} or more"
    return f"Use {policy.candidate}’s answer if {when}. Otherwise ask {policy.fallback}."


def unapproved(study: Study, policy: Policy, run: SavedRun) -> Iterator[str]:
    """That a run which passes is still not what the policy pins."""
    approved, model = study.run_of(policy.candidate, policy.run), version_of(run)
    changes = [f"version {model}" if model else "an unstated version"] * (model != policy.model)
    changes += ["other wording"] * bool(approved and approved.wording != run.wording)
    if changes and run.answers and run is not approved:
        yield f"This run used {listed(changes)}, which nobody has approved."
