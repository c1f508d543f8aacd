"""Another tool's files to a study. Importers read and return; the caller writes and prints.

A reader (`table`, `inspect`, `promptfoo`, `triage`) turns files into a `Source`: rows whose columns
are named after a study's fields wherever the tool settles their meaning. One mapping does the rest:

    columns     which column holds each field, from the flags and those names
    entries     each row as a case and its answers
    evaluators  whose each answer is, and in which pass
    question    the type and options, and what probabilities and scores stand for
    answers     each output as an option, or as unanswered
    assemble    runs those steps, and gives the study; `add` joins it to one that exists

Where the meaning is in doubt a step raises `Stop`, with the flags that `suggest` finds.
Afterwards `unread` offers flags for the other columns. Both go by the `samples` of values.
"""
