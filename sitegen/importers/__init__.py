"""Another tool's files to a study. Importers read and return; the caller writes and prints.

A reader (`table`, `inspect`, `promptfoo`, `triage`) turns files into a `Source`: rows whose columns
are named after a study's fields wherever the tool settles their meaning. One mapping does the rest:

    plan        which rows are read and, by `columns`, which column holds each field
    entries     each row as a case and its answers
    evaluators  whose each answer is
    passes      which repeated rows may be pooled
    question    the type and options, and what probabilities and scores stand for
    answers     each output as an option, or as unanswered
    assemble    runs those steps, and gives the study; `add` joins it to one that exists

Nothing is guessed. A step that is in doubt raises `Stop`, and `survey` shows the columns.
"""
