"""Whether one grader can replace another, and whether a new version has fallen behind."""
