"""Keeps keys, people and machines out of what is published. It knows nothing of a study."""

from sitegen.redaction.credentials import credential_in, credential_line, without_credentials
from sitegen.redaction.environment import Privacy
from sitegen.redaction.text import (
    emails_in,
    home_paths_in,
    public_name,
    redact,
    redact_error,
    redact_output,
)

__all__ = [
    "Privacy",
    "credential_in",
    "credential_line",
    "emails_in",
    "home_paths_in",
    "public_name",
    "redact",
    "redact_error",
    "redact_output",
    "without_credentials",
]
