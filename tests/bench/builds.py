"""Builds: against Inspect's bundle, at scale, and of wide studies."""

import shutil
from dataclasses import dataclass
from statistics import median

from tests.bench import inputs
from tests.bench.measure import SITEGEN, gzipped, peak_bytes, seconds, size
from tests.bench.report import show, table
from tests.bench.studies import Shape, shadow
from tests.support import make_suite

WIDE = {
    "12 evaluators": Shape(100, evaluators=12),
    "100 passes": Shape(100, passes=100),
    "77 options": Shape(100, options=77),
    "All three": Shape(100, evaluators=12, passes=100, options=77),
    "A 1 MB case": Shape(100, first_case_bytes=10**6),
    "Conversations": Shape(100, evidence="conversation"),
    "Diffs": Shape(100, evidence="diff"),
}
FIRST_RUN = "a machine's first build"
COLUMNS = ["Time", "Range", "Peak memory", "Site", "Largest page", "Case page"]


@dataclass
class Build:
    times: list[float]
    memory: int
    site: int
    pages: dict[str, int]

    @property
    def time(self):
        return median(self.times)

    @property
    def case_page(self):
        return median(size for name, size in self.pages.items() if "case/" in name)

    def costs(self):
        spread = f"{min(self.times):.2f} to {show(max(self.times), 's')}"
        return [show(self.time, "s"), spread, show(self.memory, "MB"), show(self.site, "MB")]

    def cells(self):
        largest = max(self.pages, key=self.pages.get)
        page = f"{show(self.pages[largest], 'kB')} ({largest})"
        return [*self.costs(), page, show(self.case_page, "kB")]


def timed(command):
    """Of a command that takes a fresh output folder last."""
    with inputs.scratch() as out:
        return seconds(*command, out)


def _without_compiled_templates():
    """Words to put before a command, to give it an empty temporary folder."""
    return "sh", "-c", 'export TMPDIR=$(mktemp -d); "$@" && rm -r "$TMPDIR"', "sh"


def _measure(repeats, *commands):
    builds = []
    for command in commands:
        with inputs.scratch() as out:
            memory = peak_bytes(*command, out)
            pages = {str(p.relative_to(out)): len(gzipped(p)) for p in out.rglob("*.html")}
            builds.append(Build([], memory, size(out), pages))
    for _ in range(repeats):
        for command, build in zip(commands, builds, strict=True):
            build.times.append(timed(command))
    return builds


def standard(plan):
    rows, times = [], {}
    for cases in plan.sizes(100, 1_000, 10_000, *[100_000] * plan.huge):
        shape = Shape(cases)
        command, peers = inputs.build(inputs.study(shape)), {}
        if plan.against:
            peers[plan.against] = *inputs.revision(plan.against), *command
        if cases <= 1_000:
            peers[FIRST_RUN] = *_without_compiled_templates(), *command
            peers["Inspect"] = inputs.bundle(shape, plan.inspect_venv)
        # Short runs vary most, and cost least.
        repeats = plan.repeats * 2 if cases <= 1_000 else plan.repeats if cases <= 10_000 else 1
        ours, *others = _measure(repeats, command, *peers.values())
        times[cases] = ours.time
        rows.append([f"{cases:,}", "sitegen", *ours.cells()])
        for tool, peer in zip(peers, others, strict=True):
            time, memory, site = (
                show(getattr(ours, name) / getattr(peer, name), "×")
                for name in ("time", "memory", "site")
            )
            rows.append(["", tool, *peer.costs(), "", ""])
            rows.append(["", f"sitegen ÷ {tool}", time, "", memory, site, "", ""])
            yield (tool, cases), ours.time / peer.time
        if 1_000 in times:
            yield ("growth", cases), ours.time / times[1_000]
        yield from (((name, cases), getattr(ours, name)) for name in ("time", "memory", "site"))
        yield "any page", max(ours.pages.values())
        yield "case page", ours.case_page
    note = (
        "`sitegen build` and `inspect view bundle` on the same answers (1.4 kB cases, 3 "
        "evaluators, 5 passes), in turn, each a fresh process with a fresh folder. Memory is the "
        "process tree's summed PSS, sampled every 20 ms in a first, untimed run. Pages are "
        "gzipped, and the case page is the median one."
    )
    table("Builds", note, ["Cases", "Tool", *COLUMNS], rows)


def wide(plan):
    folders = {name: inputs.study(shape) for name, shape in WIDE.items()}
    rows = []
    with inputs.scratch() as published:
        if source := inputs.triage():
            seconds(SITEGEN, "import", "triage", source, published)
            folders["The published study"] = published
        for name, folder in folders.items():
            [build] = _measure(plan.repeats, inputs.build(folder))
            rows.append([name, *build.cells()])
            yield "any page", max(build.pages.values())
    note = "`sitegen build`. Each made-up study has 100 cases, and is standard but for its name."
    table("Other studies", note, ["Study", *COLUMNS], rows)


def mixed(plan):
    rows = []
    for cases in plan.sizes(100, 10_000):
        for more, name in enumerate(("A shadow study", "With weights, groups and a variant")):
            [build] = _measure(plan.repeats, inputs.build(inputs.study(shadow(cases, bool(more)))))
            rows.append([name, f"{cases:,}", *build.cells()])
            yield "any page", max(build.pages.values())
    for cases in plan.sizes(100, 1_000):
        shapes = {"code": Shape(cases), "shadow": shadow(cases), "diffs": WIDE["Diffs"]}
        with inputs.scratch() as suite:
            for name, shape in shapes.items():
                shutil.copytree(inputs.study(shape), suite / name)
            [build] = _measure(plan.repeats, inputs.build(make_suite(suite, *shapes)))
        total = sum(shape.cases for shape in shapes.values())
        rows.append(["A suite of three", f"{total:,}", *build.cells()])
    note = (
        "`sitegen build`. The shadow study mixes code, conversations and diffs, under `[switch] "
        "by`. A fifth of its cases have a label and 5 passes, and the rest no label and one pass."
    )
    table("Shadow studies and suites", note, ["Study", "Cases", *COLUMNS], rows)


def runs(plan):
    [cases], builds = plan.sizes(1_000), {}
    for count in (1, 4) if plan.small else (1, 26, 52, 104):
        study = inputs.study(Shape(cases, runs=count))
        [builds[count]] = _measure(plan.repeats, inputs.build(study))
        yield "any page", max(builds[count].pages.values())
        yield ("runs", count), builds[count].site / builds[1].site
    note = f"`sitegen build`, with weekly runs of one evaluator on {cases:,} standard cases."
    table("Runs", note, ["Runs", *COLUMNS], [[str(n), *b.cells()] for n, b in builds.items()])
