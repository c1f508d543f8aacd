"""Inspect AI logs: each log is an evaluator, and each epoch a pass.

With --grader, a scorer is the evaluator instead, and each reply that it graded a case.
"""

from collections.abc import Callable, Iterator

from sitegen.errors import Problem, SitegenError, StudyError, quote
from sitegen.importers.common import listed, marked, meaning, natural
from sitegen.importers.inspect_log import Log, read_logs
from sitegen.importers.inspect_sample import Sample
from sitegen.importers.request import Request
from sitegen.importers.source import LEFT_OUT, Source, as_evidence, as_shown, chat, holds
from sitegen.redaction import public_name
from sitegen.study.size_limits import MAX_OPTIONS
from sitegen.tables.cells import text_of
from sitegen.tables.read import Row

_TOOL = "[Inspect AI](https://inspect.aisi.org.uk)"
_Rows = Callable[[Log, Sample], Iterator[Row]]


def read(request: Request) -> Source:
    notes: list[str] = []
    logs = read_logs(request, notes)
    samples = [sample for log in logs for sample in log.samples]
    usual = sorted({name for sample in samples for name in sample.graders})
    source = Source.of_tool(_TOOL, request, [name for s in samples for name in s.scores], usual)
    source.title, source.notes = public_name(logs[0].task).rpartition("/")[2], notes
    source.repeats = "anywhere"  # a log names its model and its graders
    rows_of = (_of_graders if request.graders else _of_models)(logs, samples, request, source)
    for log in logs:
        # An archive lists samples as they finished.
        ordered = sorted(log.samples, key=lambda sample: (sample.epoch, natural(sample.id)))
        rows = [(s.line or 1, row | _columns(s)) for s in ordered for row in rows_of(log, s)]
        source.add(log.name, rows, log.created)
    return source


def _columns(sample: Sample) -> Row:
    """What every row has, most of it only for flags to name."""
    return {
        "case": sample.id,
        "target": ", ".join(sample.targets),
        "input": as_evidence(chat(sample.given)),
        "output": sample.reply,
        "metadata": sample.metadata,
        "scores": {name: score.data for name, score in sample.scores.items()},
        **({"error": sample.left_out} if sample.left_out else {}),
    }


def _of_models(logs: list[Log], samples: list[Sample], request: Request, source: Source) -> _Rows:
    first = {sample.id: sample for sample in reversed(samples)}
    scorer, ids = _scorer(samples, request, source.notes), _name_models(logs, source)
    choices = _Choices(samples, first, source)

    def rows(log: Log, sample: Sample) -> Iterator[Row]:
        letters, error = choices.letters(sample), sample.error
        targets = {letters.get(each.strip().upper(), each) for each in sample.targets}
        if len(targets) > 1 and "expected" not in request.columns:
            message = f"sample {quote(sample.id)} has several targets: {listed(sample.targets, 3)}"
            remedy = "name one label for each sample, with --column expected=NAME"
            raise StudyError(Problem(log.name, None, message, remedy))
        if error and not (sample.left_out or error.startswith(LEFT_OUT)):
            source.notes.append("Inspect drops errors from its accuracy. Here they count as wrong.")
        if why := _unscored(sample, scorer):
            error = why
        score = None if request.extract else sample.scores.get(scorer)
        answer = score.text("answer") if score and score.get("answer") is not None else sample.reply
        prompt = _prompt(sample, first[sample.id], source.notes)
        yield sample.spent | {
            "evaluator": ids[log.name],
            "pass": sample.epoch,
            "expected": next(iter(sample.targets), ""),
            "evidence": as_evidence(chat(prompt) | choices.shown(sample)),
            "answer": "" if error else answer,
            "raw": None if answer or error else sample.reply,
            "error": error,
            "model": None if error else sample.output.text("model"),
            "probabilities": sample.output.get("metadata.probabilities"),
            "letters": letters,
        }

    return rows


def _name_models(logs: list[Log], source: Source) -> dict[str, str]:
    """Each log's evaluator, by the log's name."""
    models, ids = [public_name(log.model) for log in logs], {}
    for index, (model, log) in enumerate(zip(models, logs, strict=True)):
        id_, short = model, model.rpartition("/")[2]
        if models.count(model) > 1:
            id_ = f"{model} (run {models[: index + 1].count(model)})"
            source.notes.append(f"Each run of {quote(model)} is an evaluator, oldest first.")
        unique = sum(each.endswith(short) for each in models) == 1 and short != id_
        ids[log.name], source.evaluators[id_] = id_, {"name": short if unique else None}
    return ids


def _prompt(sample: Sample, first: Sample, notes: list[str]) -> list[Row]:
    """A case has one evidence: its first prompt, however other logs and epochs worded it."""
    texts = first.inserted([first.sent])
    same = sample.given == first.given and texts.items() <= sample.metadata.items()
    if same and sample.sent != first.sent:
        notes.append("Prompts differ between logs or epochs. Each case shows its first.")
    return first.sent if same else sample.sent  # another case under the same id is refused later


def _scorer(samples: list[Sample], request: Request, notes: list[str]) -> str:
    """The one whose recorded answers are taken."""
    scores = [sample.scores for sample in samples if sample.scores]
    names = sorted({name for each in scores for name in each})
    if request.scorer not in (None, *names):
        raise SitegenError(f"--scorer is {quote(request.scorer)}. These logs have {listed(names)}.")
    answers = {n: tuple(n in each and each[n].text("answer") for each in scores) for n in names}
    recording = [name for name in names if any(answers[name])]
    told = request.scorer or request.extract or "answer" in request.columns
    if len(names) > 1 and recording and not told:
        if len({answers[name] for name in recording}) > 1:
            message = f"The scorers {listed(recording)} record different answers."
            raise SitegenError(f"{message} Name one with --scorer NAME.")
        notes.append(f"Took the answers that the scorer {quote(recording[0])} recorded.")
    return request.scorer or next(iter(recording or names), "")


def _lettered(texts: list[str]) -> dict[str, str]:
    return {chr(ord("A") + n) if n < 26 else str(n - 25): text for n, text in enumerate(texts)}


class _Choices:
    """A letter is a position in one sample's own choices, which may be shuffled."""

    def __init__(self, samples: list[Sample], first: dict[str, Sample], source: Source) -> None:
        lists = list({tuple(sample.choices) for sample in samples if sample.choices})
        texts = sorted({text for each in lists for text in each}, key=natural)
        widest = max((sample.choices for sample in samples), key=len)
        # In an exam each question has its own choices, and only the letters are common.
        self._exam, self._first = len(texts) > min(1.5 * len(widest), MAX_OPTIONS), first
        source.options = widest if len(lists) == 1 else texts
        source.spell = lambda row, text: row.get("letters", {}).get(text.strip().upper(), text)
        if self._exam:
            source.options = list(_lettered(widest))
            source.notes.append("Samples have their own choices, so the options are the letters.")

    def letters(self, sample: Sample) -> dict[str, str]:
        """The option that each letter, or in an exam each choice's text, means in this sample."""
        if not self._exam:
            return _lettered(sample.choices)
        usual = {text: letter for letter, text in self.shown(sample)["choices"].items()}
        spelt = {text.strip().upper(): letter for text, letter in usual.items()}
        return spelt | {letter: usual[text] for letter, text in _lettered(sample.choices).items()}

    def shown(self, sample: Sample) -> Row:
        first, own = self._first[sample.id].choices, sample.choices
        # A sample with other choices than its case's is another case, and must not merge.
        texts = first if sorted(first) == sorted(own) else own
        return {"choices": _lettered(texts)} if self._exam else {}


def _of_graders(logs: list[Log], samples: list[Sample], request: Request, source: Source) -> _Rows:
    names = request.graders
    verdicts = {meaning(text_of(each.get("value"))) for s in samples for each in s.scores.values()}
    targets = {meaning(target) for sample in samples for target in sample.targets}
    target_is_label = targets <= verdicts | {"yes", "no"}
    asked = [(sample, prompts) for sample in samples if (prompts := sample.asked(*names))]
    # A reference or a short word may be in one prompt by chance, and then may be the label.
    with_reference = not target_is_label and all(holds(p, "\n".join(s.targets)) for s, p in asked)
    others = [prompts for _, prompts in asked[:1] + asked[-1:]]
    judges = {name: {log.name: _judge(log, name) for log in logs} for name in names}

    def rows(log: Log, sample: Sample) -> Iterator[Row]:
        """The evidence is the question, reference and reply, and whatever else the prompt holds."""
        prompts, history = sample.asked(*names), '"include_history": true' in log.scorers
        shown = chat(sample.sent if history else sample.given, "question")
        if with_reference and any(sample.targets):
            shown["reference"] = "\n".join(sample.targets)
        if sample.reply:
            shown["reply"] = sample.reply
        for name, text in sample.inserted(prompts).items():
            of_template = len(text) < 20 and all(holds(other, text) for other in others)
            if not of_template and text not in shown.values():
                shown.setdefault(name, text)
        evidence = as_shown(shown, prompts, "reply") if prompts or not asked else None
        case = {"expected": ", ".join(sample.targets), "evidence": evidence}
        for name in names if sample.scores or sample.reply else ():
            judge, several = judges[name][log.name], len(set(judges[name].values()) - {""}) > 1
            id_ = f"{name} ({judge})" if judge and several else name
            yield case | {"evaluator": id_, "model": judge} | _verdict(sample, name)

    return rows


def _judge(log: Log, scorer: str) -> str:
    models = {model for sample in log.samples for model in sample.phases[scorer].models}
    return ", ".join(sorted({marked(model) for model in models if model}))


def _unscored(sample: Sample, scorer: str) -> str:
    """Why the sample gives no answer, if Inspect blames neither the model nor its grader."""
    reason = sample.scores[scorer].text("reason") if scorer in sample.scores else ""
    why = {"excluded": "The score was excluded.", "scoring_failed": "The scorer could not run."}
    return f"{LEFT_OUT} {why[reason]}" if reason in why else ""


def _verdict(sample: Sample, scorer: str) -> Row:
    if not (score := sample.scores.get(scorer)):
        return {"answer": "", "error": f"{LEFT_OUT} The scorer gave no score."}
    if why := _unscored(sample, scorer):
        return {"answer": "", "error": why}
    # Once a person has edited the score, its history starts with the scorer's own.
    own = next(iter(score.each("history")), score)
    why = own.text("explanation")
    # Older versions score an unreadable reply as incorrect.
    answer = "" if why.startswith("Grade not found") else text_of(own.get("value"))
    return {"answer": answer, "rationale" if answer else "raw": why} | sample.phases[scorer].spent
