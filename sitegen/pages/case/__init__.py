"""The case page, and its evidence: code, diffs and conversations."""
