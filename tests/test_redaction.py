import json
import random
import re
from pathlib import Path

import pytest

from sitegen import redaction
from sitegen.redaction import credential_in, public_name, redact, redact_error


@pytest.mark.parametrize(
    ("message", "public"),
    [
        ("sent Authorization: Basic cGF0OnBhc3M= twice", "sent [key] twice"),
        ("401 for key madeupKEY0123456789abcdef.", "401 for [key]."),
        ("Limit for org-madeUP0123456789abcdefgh met", "Limit for [key] met"),
        ("at 10.1.2.3:8443 or 10.1.2.4.", "at [address] or [address]."),
        ("zoo.example:443, gpu-box:8443, localhost:80", "[address], [address], [address]"),
        ("Pool(host='zoo.example') fd00::12", "Pool(host='[address]') [address]"),
        (r"in C:\Users\Pat Doe\my dir\g.py and /home/pat doe/g.py now", "in [path] and [path] now"),
        (r"no C:\Users\Pat Doe", "no [path]"),
        (r"no C:\data\my notes.txt here", "no [path] here"),
        (r"no 'C:\data\my own notes' or \\box\share\a", "no '[path]' or [path]"),
    ],
)
def test_an_error_loses_what_is_private(message, public):
    assert redact_error(message) == public


def test_a_key_in_an_address_goes_from_a_rationale():
    text = "Calls https://zoo.example/v1?api_key=hunter2abcdefghijklmnop&token=from_the_user"
    assert redact(text) == "Calls https://zoo.example/v1?[key]&token=from_the_user"


def test_a_terminals_colours_go_and_hide_nothing():
    text = "\x1b]0;title\x07\x1b[1m/home/pat/a\x1b[0m and \x1b[31mghp_" + "a1B2" * 9
    assert redact(text) == redact_error(text) == "[path] and [key]"


def test_an_ordinary_error_stays():
    message = "At 10:30:15 owl3:8b v1.2.3 lost 3:1 in app.py:42, std::bad_alloc: key not found"
    assert redact_error(message) == message


def test_ordinary_output_stays_whole():
    text = "GET /api/users reaches http://10.0.0.1:80\n  at least once. token: expired, "
    text = (text + "pk_customer_id, key customer_address_line_1, bearer instruments. ") * 9
    assert redact(text) == text


# Joined here, so that no scanner takes one for real.
NOISE = "Zq7Lm2Xc9Vb4Nn8Kd3Jf6Hg1Ts5Rw0PyAeUi"
TOKENS = [
    *(start + NOISE for start in ("sk" + "-", "sk" + "-ant-api03-", "gh" + "p_", "r8" + "_")),
    "github" + "_pat_" + NOISE[:22] + "_" + NOISE,
    "xox" + "b-1234567890-1234567890123-" + NOISE[:24],
    "hf" + "_" + "abcDEFghiJKLmnoPQRstuVWXyzabcDEFgh",
    "AK" + "IA" + "QWERTYUIOPASDFGH",
    "AI" + "za" + NOISE[:35],
    "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiJwYXQifQ." + NOISE,
    "-----BEGIN " + f"PRIVATE KEY-----\n{NOISE}\n{NOISE}==\n-----END " + "PRIVATE KEY-----",
]
PRIVATE = [
    *TOKENS,
    "pat.doe+x@zoo.example",
    "postgres://pat:" + "hunter2@db:5432/zoo",
    "pat:" + "hunter2@db.internal",
    "/home/pat/zoo/g.py",
    "/Users/Pat Doe/zoo/g.py",
    "/mnt/c/Users/pat/g.py",
    r"C:\Users\pat\g.py",
]
ORDINARY = [
    "unexpected token: identifier",
    "gpt-4o:2024 and gpt-4o:2024-08-06, owl@20240620, lodash@4.17.21, logo@2x.png, npm:a@1.2",
    "It reads src/a.ts, pages/home/index.ts and the task-0123456789abcdef0123 sk-learn-pipeline.",
    "@Get() lacks a Bearer token; ts_config_loader_missing",
    "It fails\n  at line 3 (the loop)\n  at least twice",
]


@pytest.mark.parametrize("private", PRIVATE, ids=range(len(PRIVATE)))
@pytest.mark.parametrize("clean", [redact, redact_error])
def test_what_is_private_goes_whole(private, clean):
    marks = ("[key]", "[email]", "[address]", "[path]")
    assert clean(f"Saw {private} there") in [f"Saw {mark} there" for mark in marks]
    escaped = clean(json.dumps(f"Saw\n{private}\n"))
    assert "pat" not in escaped.lower().replace("[path]", "") and private[-8:] not in escaped


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == redact_error(text) == text
    assert credential_in(text) is None


def test_a_rationale_keeps_the_paths_that_it_quotes():
    text = "Reads /etc/passwd, ../../etc/shadow, /api/home/x and https://zoo.example/home/x."
    assert redact(text) == text


@pytest.mark.parametrize(
    "trace",
    [
        'Traceback (most recent call last):\n  File "/srv/g.py", line 3, in f\n    f()\nOSError: x',
        'Traceback (most recent call last): File "/srv/g.py", line 3, in f f() OSError: x',
        "OSError: x\n    at f (/srv/g.js:3:1)\n    at /srv/g.js:9:1",
        "OSError: x\n\tat srv.G.f(G.java:3)",
    ],
)
def test_a_traceback_leaves_its_message(trace):
    assert redact(trace) == "OSError: x"
    assert redact(json.dumps(trace)) == '"OSError: x"'


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("/home/pat/models/owl.gguf", "owl.gguf"),
        (r"C:\Users\Pat Doe\owl", "owl"),
        ("vllm//home/pat/owl/", "owl"),
        ("/home/pat", "[path]"),
        ("exec: python /srv/g.py --fast", "g.py"),
        ("https://zoo.example/v1?key=1", "HTTP provider"),
        *((name, name) for name in ("zoo/owl-2@7bcac57", "gpt-4o:2024", "Owl 2 / high")),
    ],
)
def test_a_name_that_is_a_place_keeps_its_last_part(name, public):
    assert public_name(name) == public


def test_well_formed_credentials_are_told_from_placeholders():
    assert all(credential_in(json.dumps(f"key =\n{token}")) for token in TOKENS)
    assert credential_in(PRIVATE[len(TOKENS) + 1]) == "an address with a password"
    for text in ("sk-...", "db://user:password@host", "db://app:${PW}@host", "pat@zoo.example"):
        assert credential_in(text) is None


def test_redacting_twice_changes_nothing():
    chance = random.Random(1)
    pieces = [
        *PRIVATE,
        *ORDINARY,
        *" \n\t/\\@:.'\"-_",
        "token",
        "Traceback (most recent call last)",
    ]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(1, 7)))
        for clean in (redact, redact_error, public_name):
            assert clean(once := clean(text)) == once


def test_redaction_imports_no_other_package():
    sources = [path.read_text("utf-8") for path in Path(redaction.__file__).parent.glob("*.py")]
    assert set(re.findall(r"(?:from|import) sitegen\.(\w+)", "".join(sources))) == {"redaction"}
