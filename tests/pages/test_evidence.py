"""Criteria, diffs and conversations on a case page."""

import json
import random

import pytest
from bs4 import BeautifulSoup

import sitegen
from sitegen.pages.case.evidence import blocks
from sitegen.pages.environment import macros
from sitegen.study.evidence import as_prose
from tests.shapes import HOSTILE
from tests.support import Built, make_study

ASK, DONE = {"role": "user", "content": "List\nthem"}, {"role": "assistant", "content": "Done"}
COMMANDS = {"1": "ls", "2": "pwd"}
# The results arrive in the other order.
OUTPUTS = {"2": "/srv", "1": "a\nb"}
RESULTS = [{"role": "tool", "tool_call_id": n, "content": text} for n, text in OUTPUTS.items()]


def calls(shape):
    return [shape(n, {"cmd": command}) for n, command in COMMANDS.items()]


def openai(n, given):
    return {"id": n, "type": "function", "function": {"name": "sh", "arguments": json.dumps(given)}}


def inspect(n, given):
    return {"id": n, "function": "sh", "arguments": given}


def anthropic(n, given):
    return {"type": "tool_use", "id": n, "name": "sh", "input": given}


def responses(n, given):
    return {"type": "function_call", "call_id": n, "name": "sh", "arguments": json.dumps(given)}


VENDORS = {
    "openai": [{"role": "assistant", "content": None, "tool_calls": calls(openai)}, *RESULTS],
    "inspect": [
        {"role": "assistant", "content": "", "tool_calls": calls(inspect)},
        *(result | {"function": "sh"} for result in RESULTS),
    ],
    "anthropic": [
        {"role": "assistant", "content": calls(anthropic)},
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": n, "content": [{"type": "text", "text": t}]}
                for n, t in OUTPUTS.items()
            ],
        },
    ],
    "responses": [
        *calls(responses),
        *({"type": "function_call_output", "call_id": n, "output": t} for n, t in OUTPUTS.items()),
    ],
}


def shown(**evidence):
    return BeautifulSoup(
        "".join(map(macros("evidence.html").block, blocks(evidence))), "html.parser"
    )


def outline(messages):
    return [tag.get_text("|", strip=True) for tag in shown(messages=messages).select("h3, figure")]


@pytest.mark.parametrize("saved", [list, json.dumps])
@pytest.mark.parametrize("vendor", VENDORS)
def test_each_vendors_run_reads_the_same_with_results_under_their_calls(vendor, saved):
    assert outline(saved([ASK, *VENDORS[vendor], DONE])) == [
        *("user", "List\nthem", "assistant"),
        *("sh|cmd|ls", "Result|a\nb", "sh|cmd|pwd", "Result|/srv", "Done"),
    ]
    prose = as_prose({"messages": saved(VENDORS[vendor])})
    assert "calls sh (1)" in prose and "(1)\na\nb" in prose


def test_a_result_stays_where_it_was_if_its_call_is_unclear_or_someone_spoke_first():
    unnamed = {"role": "tool", "function": "sh", "content": "out"}
    one, two = ({"role": "assistant", "tool_calls": calls(inspect)[:n]} for n in (1, 2))
    assert outline([one, unnamed])[1:] == ["sh|cmd|ls", "Result|out"]
    assert outline([two, unnamed])[-2:] == ["tool", "Result|sh|out"]
    assert outline([one, ASK, RESULTS[1]])[-3:] == ["List\nthem", "tool", "Result|1|a\nb"]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}], "refusal": None},
        {
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": "Hm", "signature": "x"}],
        },
        {"role": "assistant", "content": [{"type": "reasoning", "reasoning": "Hm"}]},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]},
    ],
)
def test_thinking_is_marked(message):
    assert outline([message]) == ["assistant", "Thinking|Hm"]


@pytest.mark.parametrize("log", ["line\n" * 17, "x" * 50_000, "\nline <b>\n" * 5_000], ids=len)
def test_long_output_is_folded_and_whole(log):
    page = shown(messages=[{"role": "tool", "content": log}])
    assert "".join(code.text for code in page("code")) == log
    assert sum(len(code.text) for code in page.select("figure > pre")) <= 640


@pytest.mark.parametrize("end", ["", "\n"])
def test_long_output_is_one_fold_between_its_first_and_last_lines(end):
    rows = [f"crate {n} is in good order\n" for n in range(3_000)]
    page = shown(messages=[{"role": "tool", "content": "".join(rows) + f"FATAL{end}"}])
    seen = [pre.text for pre in page.select("figure > pre")]
    assert seen == ["".join(rows[:5]), "".join(rows[-4:]) + f"FATAL{end}"]
    assert [each.text for each in page("summary")] == ["2,991 more lines"]


def test_output_of_any_shape_is_whole_and_its_end_is_in_view():
    pick = random.Random(1)
    logs = [pick.randbytes(90_000).hex()]
    for _ in range(300):
        widths = pick.choices([0, 1, 30, 319, 320, 900], k=pick.choice([2, 3, 17, 18, 30]))
        logs.append("\n".join("x" * width for width in widths) + pick.choice(["!", "!\n"]))
    for log in logs:
        made = list(blocks({"messages": [{"role": "tool", "content": log}]}))
        assert "".join(x or "" for b in made for x in (b.code, b.folded, b.ending)) == log
        assert (made[-1].ending or made[-1].code).endswith(log[-2:].lstrip("\n"))
        assert [block.caption for block in made if block.caption] == ["Result"]


def test_an_error_with_a_message_is_not_called_empty():
    silent = {"role": "tool", "content": ""}
    assert outline([silent])[1] == "Result|empty"
    assert outline([silent | {"error": {"message": "Late"}}])[1] == "Error|message|Late"


@pytest.mark.parametrize("saved", [dict, json.dumps])
@pytest.mark.parametrize("system", ["Be brief", [{"type": "text", "text": "Be brief"}]])
def test_a_whole_request_is_a_conversation_and_loses_nothing(saved, system):
    request = {"system": system, "messages": [DONE]}
    assert outline(saved(request)) == ["system", "Be brief", "assistant", "Done"]
    assert outline(saved(request | {"model": "owl"}))[:2] == ["request", "model|owl"]


def test_text_that_opens_as_a_diff_is_one_under_any_name():
    diff = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
    assert [block.kind for block in blocks(diff)] == ["diff"]
    assert [block.caption for block in blocks({"patch": diff})] == ["patch", "f"]
    for text in ("+ cheap\n- slow\n", f"Review this:\n{diff}", "diff -u is a command"):
        assert [block.text for block in blocks(text)] == [text]


@pytest.mark.parametrize(
    ("body", "marked"), [("-a\n+a\r\n", ["+a\r\n"]), (" a\r\n-b\r\n+c\r\n", []), ("-a\r\n+b", [])]
)
def test_a_line_ending_is_marked_where_a_file_has_both_kinds(body, marked):
    page = shown(diff=f"--- a/f\n+++ b/f\n@@ -1 +1 @@\n{body}")
    assert [mark.parent.text for mark in page("mark", title="CRLF")] == marked


@pytest.mark.parametrize(
    ("quoted", "name"),
    [
        (r"caf\303\251 menu", "café menu"),
        (r"a\\303 \"b\"", r'a\303 "b"'),
        (r"\351\033", r"\xe9\033"),
        (r"\342\200\256x", r"\342\200\256x"),
    ],
)
def test_a_path_that_git_quoted_is_spelt_out(quoted, name):
    old, new = f'"a/{quoted}"', f'"b/{quoted}"'
    git = f"diff --git {old} {new}\n"
    for diff in (git, f"--- {old}\t\n+++ {new}\t\n", f"Binary files {old} and {new} differ\n"):
        assert [block.caption for block in blocks({"diff": diff})] == [name]
    [moved] = blocks({"diff": f'{git}rename from "{quoted}"\nrename to "{quoted}"\n'})
    assert (moved.caption, moved.detail) == (name, f"renamed from {name}")


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ('{"a": 1.10}', "a|1.10"),
        ('{"a": 1, "a": 2}', '{"a": 1, "a": 2}'),
        ('{"a": "b', '{"a": "b'),
        ('{"a": "\\ud800"}', '{"a": "\\ud800"}'),
        ('{"a":' + "[" * 190 + "1" + "]" * 190 + "}", "a|1"),
    ],
    ids=range(5),
)
def test_arguments_are_never_respelt(arguments, text):
    call = {"function": {"name": "f", "arguments": arguments}}
    assert outline([{"role": "assistant", "tool_calls": [call]}])[1] == f"f|{text}"


def test_an_image_is_named_and_never_loaded():
    urls = ["https://example.org/pear.png", "data:image/png;base64," + "QUJD" * 99]
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    page = shown(messages=[{"role": "user", "content": parts}])
    assert urls[0] in page.text and "data:image/png;base64,… (418 characters" in page.text
    assert not page.select("[src], [href]")


def test_whatever_a_message_holds_is_shown_as_inert_text():
    pick, said = random.Random(1), []
    keys = ["content", "tool_calls", "function", "name", "arguments", "input", "id", "text", "odd"]
    keys += ["output", "summary", "thinking", "function_call", "error"]
    types = ["text", "thinking", "tool_use", "tool_result", "image", "function_call", "reasoning"]

    def value(depth):
        if not depth or pick.random() < 0.3:
            said.append(
                f"word{len(said)}{pick.choice(HOSTILE[:3:2])}" + "." * pick.choice([1, 300])
            )
            return said[-1]
        if pick.random() < 0.3:
            return [value(depth - 1) for _ in range(pick.randint(0, 2))]
        return fields(depth) | pick.choice([{}, {"type": pick.choice(types)}])

    def fields(depth):
        return {key: value(depth - 1) for key in pick.sample(keys, pick.randint(0, 3))}

    for _ in range(300):
        said.clear()
        roles = pick.choices(["user", "assistant", "tool", "system", ""], k=2)
        messages = [*({"role": role} | fields(4) for role in roles), value(3)]
        page = shown(messages=messages)
        text = page.text
        assert [word for word in said if word not in text] == [], messages
        assert not page.select("script, [onload]")


@pytest.mark.parametrize("body", ["-<a>\r\n+b\n", "+" + "x" * 45_000, "+a\n" * 9_000], ids=len)
def test_a_diff_is_shown_exactly(body):
    diff = f"--- a/f\n+++ b/f\n@@ -1 +1 @@\n{body}"
    for page in (shown(diff=diff), shown(spans=[{"path": "fix.PATCH", "text": diff}])):
        assert "".join(code.text for code in page("code")) == diff
        assert "".join(line.text for line in page.select("del, ins")) == body


def test_empty_fields_are_folded_and_a_zero_is_not_empty():
    page = shown(reply="", diff=None, messages=[], weight=0, ripe=False)
    assert page.details.get_text("|") == "3 empty fields|reply, diff, messages"
    assert [term.text for term in page("dt")] == ["weight", "ripe"]


def test_text_that_is_no_diff_or_conversation_is_plain():
    page = shown(diff="Nothing\nchanged", messages="[1,\n2]")
    assert [p.text for p in page("p")] == ["Nothing\nchanged", "[1,\n2]"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, pick = tmp_path_factory.mktemp("evidence"), random.Random(1)
    log = [{"role": "user", "content": pick.randbytes(5_000).hex()} for _ in range(25)]
    evidence = {
        "short": {"criterion": "It is ripe.", "text": "Soft."},
        "long": {"criterion": "It is\nripe. " * 40, "messages": log},
    }
    label = {"expected": "PASS", "note": "Secret", "tags": {"Secret": "Secret"}}
    cases = [{"id": id_, "evidence": each} | label for id_, each in evidence.items()]
    rows = [
        {"case": id_, "pass": n, "answer": "PASS", "probabilities": {"PASS": p, "FAIL": 1 - p}}
        for id_, odds in (("short", (0.75, 0.75)), ("long", (0.75, 1)))
        for n, p in enumerate(odds, 1)
    ]
    question = {"type": "choice", "options": [{"name": "PASS"}, {"name": "FAIL"}]}
    sitegen.build(make_study(folder / "study", cases, {"ash": rows}, question), folder / "site")
    return Built(folder / "study", folder / "site")


def test_a_criterion_heads_its_page_and_a_long_one_is_also_given_whole(built):
    page = built.page("case/short.html")
    assert page.h1.text == "It is ripe." and page.main.text.count("It is ripe.") == 1
    assert "It is ripe." in page.title.text
    assert "It is ripe." in page.find("meta", property="og:description")["content"]
    assert built.page("case/long.html").select_one("figure p").text == "It is\nripe. " * 40


def test_what_a_blind_reviewer_may_see_holds_no_label_or_answer(built):
    text = " ".join(tag.text for tag in built.page("case/short.html").select(".blind"))
    assert all(words in text for words in ("short", "It is ripe.", "Soft."))
    assert not any(words in text for words in ("Secret", "Expected", "ash", "match"))


def test_a_continued_page_says_so_where_its_evidence_ends(built):
    first, last = built.page("case/long.html"), built.page("case/long.2.html")
    assert first("figure")[-1].find_next_sibling().a["href"] == "../case/long.2.html#evidence"
    assert "continues" in first.main.find_all(True, recursive=False)[-1].text
    assert "continues" not in last.main.text


def test_like_passes_share_a_column_and_none_is_called_after_the_answer_pass(built):
    heads = [built.page(f"case/{id_}.html").select(".odds thead th") for id_ in ("short", "long")]
    assert [[th.text for th in each[1:]] for each in heads] == [
        ["The same in all 2 repeats"],
        ["Repeat 1", "Repeat 2"],
    ]
    assert built.page("case/short.html").find(id="ash-pass-2")
