"""A build never loses a file that is not its own, and never leaves a page half written."""

import errno
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

import sitegen
from sitegen.charts.engine import engine
from sitegen.output import ahead, build, folder
from tests.shapes import shaped_study
from tests.support import files_in, run

# Kills the build at its Nth rename, file opened for writing, or deletion.
KILLED_BUILD = """
import os, signal, sys, sitegen
study, out, event, countdown = *sys.argv[1:4], int(sys.argv[4])
def hook(name, arguments):
    global countdown
    if name == event and str(arguments[0]).startswith(out):
        countdown -= 1
        if not countdown:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
sitegen.build(study, out)
"""


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """Two versions of a study, each with its site. The second has fewer cases."""
    folder = tmp_path_factory.mktemp("versions")
    for name, cases in (("old", 8), ("new", 5)):
        study = shaped_study(folder / name, cases=cases, evaluators=1, title=name)
        sitegen.build(study, folder / f"{name}-site")
    return folder


@pytest.fixture
def out(versions, tmp_path):
    return shutil.copytree(versions / "old-site", tmp_path / "out")


def command(*arguments, **environment):
    line = [sys.executable, "-m", "sitegen", *map(str, arguments)]
    return subprocess.Popen(line, env=os.environ | environment, stdout=subprocess.DEVNULL)


def test_a_rebuild_drops_stale_pages_and_keeps_other_files(versions, out):
    theirs = {"CNAME": b"example.org", ".git/HEAD": b"main", "case/mine.html": b"mine"}
    (out / ".git").mkdir()
    for name, data in theirs.items():
        (out / name).write_bytes(data)
    inode = out.stat().st_ino
    sitegen.build(versions / "new", out)
    assert files_in(out) == files_in(versions / "new-site") | theirs
    assert out.stat().st_ino == inode


def test_builds_give_the_same_bytes_in_any_process_and_in_parallel(tmp_path, monkeypatch):
    study = shaped_study(tmp_path / "study", cases=120, passes=2, base_url="https://example.org/")
    process = command("build", study, "--out", tmp_path / "a", PYTHONHASHSEED="1", TZ="Asia/Tokyo")
    monkeypatch.setattr(build, "_PARALLEL_FROM_ANSWERS", 0)
    monkeypatch.setattr(ahead, "_FROM_CASES", 0)
    sitegen.build(study, tmp_path / "b")
    assert process.wait() == 0
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")


def test_a_broken_study_leaves_the_last_site(versions, out, tmp_path):
    study = shutil.copytree(versions / "new", tmp_path / "study")
    (study / "results/torn.jsonl").write_text('{"case": "cra')
    result = run("build", study, "--out", out)
    assert result.exit_code == 1 and "results/torn.jsonl:1" in result.output
    assert files_in(out) == files_in(versions / "old-site")


@pytest.mark.parametrize("room", [0, 9, 20])
def test_a_full_disk_leaves_the_last_site(versions, out, monkeypatch, room):
    write, written = folder.Stage.write, []

    def until_full(stage, name, data):
        written.append(name)
        if len(written) > room:
            write(stage, name, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(stage, name, data)

    monkeypatch.setattr(folder.Stage, "write", until_full)
    result = run("build", versions / "new", "--out", out)
    assert result.exit_code == 1 and "No space left" in result.output
    assert files_in(out) == files_in(versions / "old-site")


@pytest.mark.parametrize(
    ("event", "count", "first"),
    [
        ("open", 6, True),
        ("os.rename", 1, False),
        ("os.rename", 9, True),
        ("os.rename", 16, False),
        ("os.remove", 2, False),
    ],
)
def test_a_killed_build_leaves_whole_pages_and_the_next_repairs(versions, out, event, count, first):
    if first:
        shutil.rmtree(out)
    arguments = [sys.executable, "-c", KILLED_BUILD, versions / "new", out, event, str(count)]
    # Reading its output to the end also waits for its workers, which must not outlive it.
    killed = subprocess.run(arguments, capture_output=True, timeout=120)
    assert killed.returncode == -signal.SIGKILL
    old, new = files_in(versions / "old-site"), files_in(versions / "new-site")
    for name, data in files_in(out).items():
        assert name.startswith(".sitegen") or data in (old.get(name), new.get(name))
    sitegen.build(versions / "new", out)
    assert files_in(out) == new


def test_two_builds_at_once_leave_one_whole_site(versions, tmp_path):
    builds = [command("build", versions / name, "--out", tmp_path) for name in ("old", "new")]
    assert [build.wait() for build in builds] == [0, 0]
    assert files_in(tmp_path) in [files_in(versions / f"{name}-site") for name in ("old", "new")]


def test_a_folder_of_other_files_is_refused(versions, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = run("build", versions / "new", "--out", tmp_path)
    assert result.exit_code == 1 and "did not make" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_a_new_page_never_replaces_another_file(versions, tmp_path):
    out = shutil.copytree(versions / "new-site", tmp_path / "out")
    (out / "case/crate-7.html").write_text("mine")
    before = files_in(out)
    assert "crate-7.html is not sitegen's" in run("build", versions / "old", "--out", out).output
    assert files_in(out) == before


@pytest.mark.parametrize("entry", ["../precious", "case/../../precious", ".git/HEAD", "/precious"])
def test_a_tampered_manifest_deletes_nothing(versions, out, entry):
    (out.parent / "precious").write_text("mine")
    with (out / folder.MANIFEST).open("a") as manifest:
        manifest.write(f"{entry}\n")
    assert "is damaged" in run("build", versions / "new", "--out", out).output
    assert (out.parent / "precious").exists()


def test_a_linked_folder_in_the_site_is_not_followed(versions, out):
    (out / "case").rename(out.parent / "elsewhere")
    (out / "case").symlink_to(out.parent / "elsewhere")
    assert "plain folder" in run("build", versions / "new", "--out", out).output
    assert files_in(out.parent / "elsewhere") == files_in(versions / "old-site/case")


@pytest.mark.parametrize("target", ["study", "study/site", ".", "alias/site"])
def test_an_output_folder_that_overlaps_the_study_is_refused(versions, tmp_path, target):
    study = shutil.copytree(versions / "new", tmp_path / "study")
    (tmp_path / "alias").symlink_to(study)
    result = run("build", study, "--out", tmp_path / target)
    assert result.exit_code == 1 and "overlaps" in result.output
    assert files_in(study) == files_in(versions / "new")


@pytest.mark.parametrize("stage", [0, 1])
def test_a_dead_chart_engine_leaves_the_last_site_and_the_next_build_works(versions, out, stage):
    engine()._processes[stage].kill()
    result = run("build", versions / "new", "--out", out)
    assert result.exit_code == 1 and "The chart engine stopped" in result.output
    assert files_in(out) == files_in(versions / "old-site")
    assert run("build", versions / "new", "--out", out).exit_code == 0


def test_a_roundabout_path_or_a_loop_gets_no_further(versions, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    for target in ("nowhere/..", "loop"):
        assert run("build", versions / "new", "--out", tmp_path / target).exit_code == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["loop", "notes.txt"]


def test_a_folder_in_a_page_s_place_stops_the_build_before_any_change(versions, out):
    (out / "index.html").unlink()
    (out / "index.html").mkdir()
    before = files_in(out)
    assert "index.html is not sitegen's" in run("build", versions / "new", "--out", out).output
    assert files_in(out) == before


@pytest.mark.parametrize("unlabelled", [2, 0], ids=["another queue", "no queue"])
@pytest.mark.parametrize("hashed", [True, False], ids=["hashed", "built before hashes"])
def test_a_filled_in_queue_outlives_every_build(tmp_path, unlabelled, hashed):
    out, shape = tmp_path / "out", {"cases": 4, "evaluators": 0}
    sitegen.build(study := shaped_study(tmp_path / "study", unlabelled=3, **shape), out)
    (out / "data/queue-kept-1.csv").write_bytes(b"an earlier one")
    (out / "data/queue.csv").write_bytes(b"case;label\r\ncrate-0;fresh\r\n")
    if not hashed:
        names = re.sub(r"\t.*", "", (out / folder.MANIFEST).read_text())
        (out / folder.MANIFEST).write_text(names)
    shaped_study(study, unlabelled=unlabelled, **shape)
    assert f"kept as {out / 'data/queue-kept-2.csv'}" in run("build", study, "--out", out).output
    shaped_study(study, unlabelled=1, **shape)
    assert sitegen.build(study, out).kept == []
    assert {path.name: path.read_bytes() for path in out.glob("data/queue-*")} == {
        "queue-kept-1.csv": b"an earlier one",
        "queue-kept-2.csv": b"case;label\r\ncrate-0;fresh\r\n",
    }
