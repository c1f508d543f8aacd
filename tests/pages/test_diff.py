"""Diffs as files, hunks and lines."""

import difflib
import random

import pytest

from sitegen.pages.case.diff import files_of

LINES = ["pear\n", "\n", "-- sql\n", "++ i\n", "@@ at\n", "- point\n", "\\ x\n", " fig\r\n", "- \n"]
GIT = """\
Sort the fruit

diff --git a/old name.py b/new name.py
similarity index 90%
rename from old name.py
rename to new name.py
--- a/old name.py\t
+++ b/new name.py\t
@@ -7 +7 @@ def f():
-a
\\ No newline at end of file
+b
diff --git a/fig.png b/fig.png
new file mode 100644
Binary files /dev/null and b/fig.png differ
diff --git a/gone b/gone
deleted file mode 100644
--- a/gone
+++ /dev/null
@@ -1,2 +0,0 @@
-a
-b
Binary files a/one and b/two differ
diff --git a/run b/run
old mode 100644
new mode 100755
diff -ruN a/made b/made
--- /dev/null
+++ b/made
@@ -0,0 +1 @@
+a
-- \n2.39.5
"""


def outline(text):
    return [(f.path, f.status, f.count("added"), f.count("removed")) for f in files_of(text)]


def test_each_kind_of_change_is_named():
    assert outline(GIT) == [
        ("", [], 0, 0),
        ("new name.py", ["renamed from old name.py"], 1, 1),
        ("fig.png", ["new file", "binary"], 0, 0),
        ("gone", ["deleted"], 0, 2),
        ("two", ["binary"], 0, 0),
        ("run", ["mode changed"], 0, 0),
        ("made", ["new file"], 1, 0),
    ]


def test_lines_have_their_numbers_in_the_files_that_difflib_compared():
    pick = random.Random(1)
    for _ in range(400):
        pairs = {name: [pick.choices(LINES, k=pick.randint(0, 9)) for _ in "ab"] for name in "xyz"}
        around = pick.randint(0, 3)
        lines = (difflib.unified_diff(*pair, name, name, n=around) for name, pair in pairs.items())
        text = "".join(line for each in lines for line in each)
        files = files_of(text)
        assert [f.path for f in files] == [name for name, (a, b) in pairs.items() if a != b], text
        for file in files:
            before, after = pairs[file.path]
            assert file.count("added") - file.count("removed") == len(after) - len(before), text
            for line in (each for each in file.lines if each.kind not in ("header", "hunk")):
                assert line.kind == "added" or before[line.old - 1] == line.text[1:]
                assert line.kind == "removed" or after[line.new - 1] == line.text[1:]


def test_a_damaged_diff_loses_no_character():
    pick = random.Random(2)
    for _ in range(400):
        text = "".join(pick.choices(GIT.splitlines(keepends=True), k=12))[: pick.randint(1, 300)]
        assert "".join(line.text for f in files_of(text) for line in f.lines) in ("", text)


@pytest.mark.parametrize("hunk", ["@@ -1 +1 @@", "@@ -1,90 +1,90 @@", "@@ -1,0 +1,0 @@", "@@ … @@"])
def test_wrong_counts_change_nothing(hunk):
    text = "".join(f"--- {n}\n+++ {n}\n{hunk}\n a\n\n--- b\n+c\n+d\n" for n in "xy")
    assert outline(text) == [("x", [], 2, 1), ("y", [], 2, 1)]


def test_lines_after_a_gap_have_no_numbers():
    (file,) = files_of("@@ -5,9 +5,9 @@\n a\n...\n+b\n")
    assert [(line.kind, line.new) for line in file.lines[1:]] == [
        ("context", 5),
        ("other", None),
        ("added", None),
    ]


@pytest.mark.parametrize("text", ["", "No changes.", "- pears\n- figs\n", "Buy:\n+ figs\n--- me\n"])
def test_other_text_is_no_diff(text):
    assert files_of(text) == []
