"""Times a page in Chromium, and what a reader waits for in the list of cases."""

import json
import shutil
import sys
from contextlib import contextmanager
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from tests.bench import inputs
from tests.bench.report import show, table
from tests.bench.server import serving
from tests.bench.studies import CANDIDATE, Shape, case_id, marker

SLOW_LINK = {"offline": False, "latency": 150}
SLOW_LINK |= {"downloadThroughput": 1.6e6 / 8, "uploadThroughput": 1.6e6 / 8}
TYPED = "invoice denied"

# Called within a frame. A message posted there arrives once the frame is painted.
AFTER_PAINT = """const afterPaint = (then) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = () => then(performance.now());
  channel.port2.postMessage(0);
};"""
# innerText leaves out hidden text but forces a layout, so textContent goes first.
_READABLE = (
    "(text) => { window.timing = new Promise((resolve, reject) => {"
    + AFTER_PAINT
    + """
  setTimeout(() => reject(new Error(`${text} never appeared`)), 120000);
  const look = () => {
    const body = document.body;
    if (body?.textContent.includes(text) && body.innerText.includes(text)) afterPaint(resolve);
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
})}"""
)
_FILTERED = (
    "() => { window.timing = new Promise((resolve, reject) => {"
    + AFTER_PAINT
    + r"""
  setTimeout(() => reject(new Error("the list was never filtered")), 30000);
  let start;
  for (const type of ["keydown", "input"])
    addEventListener(type, (event) => (start ??= event.timeStamp), { capture: true, once: true });
  const status = document.getElementById("status");
  new MutationObserver((_, observer) => {
    if (!/\d of \d/.test(status.textContent)) return;
    observer.disconnect();
    requestAnimationFrame(() => afterPaint((now) => resolve(now - start)));
  }).observe(status, { childList: true, characterData: true, subtree: true });
})}"""
)


def chromium():
    return shutil.which("chromium") or sys.exit("Install Chromium, and put `chromium` on PATH.")


@contextmanager
def cold_page(server):
    """In a new browser that reaches only `server`, which is also its proxy and forwards nothing.

    Playwright's own interception would add a delay to every request.
    """
    flags = [f"--proxy-server={server.host}", f"--proxy-bypass-list=<-loopback>;{server.host}"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium(), args=flags) as browser,
    ):
        page = browser.new_page()
        # The browser's own start is no part of any page's time.
        page.wait_for_timeout(1000)
        yield page


def readable(server, address, text):
    """Seconds until `text` is painted, with the bytes and the responses begun by then."""
    with cold_page(server) as page:
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", SLOW_LINK)
        session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        page.add_init_script(f"({_READABLE})({json.dumps(text)})")
        server.sent.clear()
        page.goto(f"http://{server.host}/{address}", wait_until="commit")
        return page.evaluate("timing") / 1000, sum(server.sent), len(server.sent)


def _first_row(server, address):
    """A list's count, and the excerpt in its first row, read without any throttling."""
    with cold_page(server) as page:
        page.goto(f"http://{server.host}/{address}")
        page.wait_for_selector("[aria-busy]", state="detached")
        return [page.text_content(f"#{each}") for each in ("status", "list tbody th small")]


def lists(plan):
    [cases] = plan.sizes(10_000)
    queries = {
        "figure": {"evaluator": CANDIDATE, "expected": "sound", "result": "wrong"},
        "figure's set": {"set": f"probability.{CANDIDATE}.0.7", "evaluator": CANDIDATE},
        "common words": {"q": TYPED},
        "rare word": {"q": marker(cases // 2)},
        "two common words, quoted": {"q": '"loaded the"'},
        "common phrase": {"q": '"may outlive its invoice"'},
        "phrase with parts of words at its ends": {"q": '"ay outlive its invoice, so look aga"'},
        "rare phrase": {"q": f'"{marker(cases // 2)} import {{ Request, Response }} from"'},
        "dotted name": {"q": "req.params.id"},
        "word and bracket": {"q": "stringify("},
        "punctuation alone": {"q": "=>"},
        "line of common code": {"q": '"async (req: Request, res: Response) => { const invoice"'},
    }
    rows = []
    with serving(inputs.site(Shape(cases))) as server:

        def timed(address, text):
            runs = [readable(server, address, text) for _ in range(plan.repeats)]
            return list(map(median, zip(*runs, strict=True)))

        case, *_ = timed(f"case/{case_id(cases // 2)}.html", marker(cases // 2))
        for name, query in queries.items():
            address = f"cases.html?{urlencode(query)}"
            count, row = _first_row(server, address)
            (time, sent, _), (whole, *_) = timed(address, count), timed(address, row)
            cells = [show(time, "s"), show(time / case, "×"), show(sent, "kB")]
            rows.append([name.capitalize(), *cells, show(whole, "s")])
            yield ("search" if "q" in query else "figure", cases), time / case
    note = (
        f"{cases:,} cases, as for a linked case, which took {show(case, 's')}. From the start of "
        "navigation until the count is painted. The first screen of rows comes with it, and their "
        "excerpts follow."
    )
    header = ["List", "Count", "Of a linked case's time", "Bytes", "First row with its excerpt"]
    table("A linked list on a slow link", note, header, rows)


def _filtered(page, action, argument):
    page.wait_for_timeout(200)
    page.evaluate(_FILTERED)
    action(argument)
    return page.evaluate("timing") / 1000


def filters(plan):
    [cases] = plan.sizes(10_000)
    first, later, menu = [], [], []
    with serving(inputs.site(Shape(cases))) as server:
        for _ in range(plan.repeats):
            with cold_page(server) as page:
                page.goto(f"http://{server.host}/cases.html")
                page.click("input[name=q]")
                times = [_filtered(page, page.keyboard.type, key) for key in TYPED]
                first.append(times[0])
                later += times[1:]
                _filtered(page, page.locator("input[name=q]").fill, "")
                for name, value in (("evaluator", CANDIDATE), ("result", "wrong")):
                    choose = page.locator(f"select[name={name}]").select_option
                    menu.append(_filtered(page, choose, value))
    actions = {"First keystroke": first, "Later keystrokes": later, "A change of menu": menu}
    rows = [[name, show(median(t), "ms"), show(max(t), "ms")] for name, t in actions.items()]
    yield ("first key", cases), median(first)
    yield ("later keys", cases), median(later)
    note = (
        f"{cases:,} cases on loopback, unthrottled, from the event until the filtered list is "
        f"painted. “{TYPED}” is typed with 200 ms pauses. Each word loads parts of the index."
    )
    table("Filters", note, ["Action", "Median", "Slowest"], rows)
