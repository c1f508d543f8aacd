"""How many emails and home paths will the cases publish? Their text is never altered."""

from sitegen.errors import Problem, plural
from sitegen.redaction import emails_in, home_paths_in
from sitegen.study import labels_file
from sitegen.study.evidence import leaves
from sitegen.study.model import Case, Study
from sitegen.study.text_fields import text_fields


def personal_details(study: Study) -> list[Problem]:
    """One notice for the cases and one for the labellers' names, where they have any."""
    if study.settings.publish != "everything":
        return []
    emails: set[str] = set()
    paths: set[str] = set()
    holders = []
    for case in study.cases:
        values = [getattr(case, field) for field in text_fields(Case)]
        text = "\n".join(str(leaf) for _, leaf in leaves(values))
        own_emails, own_paths = emails_in(text), home_paths_in(text)
        if own_emails or own_paths:
            emails.update(own_emails)
            paths.update(own_paths)
            holders.append(case)
    remedy = 'if that is private, put publish = "figures" at the top of study.toml'
    notices = []
    if holders:
        counts = {"email address": len(emails), "home path": len(paths)}
        what = " and ".join(plural(count, noun) for noun, count in counts.items() if count)
        where = "this case" if len(holders) == 1 else f"{len(holders):,} cases, starting here"
        message = f"the site publishes {what}, in {where}"
        notices.append(Problem(study.cases_file, holders[0].line, message, remedy))
    if named := emails_in("\n".join(study.labellers)):
        message = f"the site publishes {plural(len(named), 'email address')}, as labellers' names"
        notices.append(Problem(labels_file.NAME, None, message, remedy))
    return notices
