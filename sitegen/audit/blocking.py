"""Everything that stops a build."""

from sitegen.audit import integrity
from sitegen.audit.credentials import credentials
from sitegen.audit.leaks import leaks
from sitegen.errors import Problem
from sitegen.study import settings_file
from sitegen.study.memo import Memo
from sitegen.study.model import Study
from sitegen.study.policy import policy_problems


def blocking_problems(study: Study, memo: Memo | None = None) -> list[Problem]:
    return [
        *integrity.size_problems(study),
        *integrity.switch_problems(study),
        *policy_problems(study),
        *integrity.lock_problems(study),
        *integrity.stale_answers(study),
        *leaks(study),
        *credentials(study, memo),
        *_misplaced_publish(study),
    ]


def _misplaced_publish(study: Study) -> list[Problem]:
    """A line added at the end of study.toml joins its last table, and some take any name."""
    tables = (table for each in study.settings.evaluators for table in dict(each).values())
    if not any(isinstance(table, dict) and table.get("publish") == "figures" for table in tables):
        return []
    message = "publish is among an evaluator's settings, where it withholds nothing"
    return [Problem(settings_file.NAME, None, message, "move it to the top of the file")]
