"""FLAN-T5 as a `command` evaluator: a distribution over the options, from one forward pass."""

import json
import string
import sys
import time
from typing import Any

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

MODEL = "google/flan-t5-base"
REVISION = "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
# Two threads that wait for each other run several times slower whenever anything else wants a core.
THREADS = 1
# T5's relative positions accept any length, but attention's cost grows with its square.
MAX_TOKENS = 2048
# T5's vocabulary lacks these characters, and would read them all as one unknown token.
SPELLED_OUT = str.maketrans(
    {
        "{": " begin ",
        "}": " end ",
        "<": " less ",
        "`": " tick ",
        "\\": " backslash ",
        "^": " caret ",
        "~": " tilde ",
    }
)


def build_prompt(question: dict[str, Any], evidence: dict[str, Any]) -> str:
    """Lay the request out as a lettered multiple-choice question, a form FLAN was tuned on."""
    code = [
        f"File {span['path']}, from line {span['start_line']}:\n{span['text']}"
        for span in evidence["spans"]
    ]
    options = [
        f"({string.ascii_uppercase[index]}) {option['name']}: {option['definition']}"
        for index, option in enumerate(question["options"])
    ]
    parts = [*code, question["instructions"], "OPTIONS:", *options, "Answer with one letter."]
    return "\n".join(parts).translate(SPELLED_OUT)


class Scorer:
    """The model, loaded once. Nothing is kept from one request to the next."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
        self.model = T5ForConditionalGeneration.from_pretrained(
            MODEL, revision=REVISION, dtype=torch.float32
        ).eval()

    @torch.inference_mode()
    def answer(self, question: dict[str, Any], evidence: dict[str, Any]) -> dict[str, Any]:
        names = [option["name"] for option in question["options"]]
        prompt = self.tokenizer(build_prompt(question, evidence), verbose=False).input_ids
        if len(prompt) > MAX_TOKENS:
            return {"error": f"The prompt has {len(prompt)} tokens; the limit is {MAX_TOKENS}"}
        # Letters are one token each. Scoring the names would favour the shortest of them.
        letters = [f"▁{letter}" for letter in string.ascii_uppercase[: len(names)]]
        letter_ids = self.tokenizer.convert_tokens_to_ids(letters)

        started = time.perf_counter()
        logits = self.model(
            input_ids=torch.tensor([prompt]),
            decoder_input_ids=torch.tensor([[self.model.config.decoder_start_token_id]]),
            use_cache=False,
        ).logits[0, 0]
        elapsed = time.perf_counter() - started

        shares = dict(zip(names, logits[letter_ids].softmax(0).tolist(), strict=True))
        return {
            "answer": max(shares, key=shares.__getitem__),
            "probabilities": {name: round(share, 4) for name, share in shares.items()},
            "model": f"{MODEL}@{REVISION[:7]}",
            "model_ms": round(elapsed * 1000, 1),
            "input_tokens": len(prompt),
            "output_tokens": 1,
        }


def main() -> None:
    # Stdout carries the protocol, so whatever a library prints goes to stderr.
    replies, sys.stdout = sys.stdout, sys.stderr
    torch.set_num_threads(THREADS)
    scorer = Scorer()
    for line in sys.stdin.buffer:
        try:
            request = json.loads(line)
            reply = scorer.answer(request["question"], request["evidence"])
        except (LookupError, TypeError, ValueError, RuntimeError) as error:
            # The type alone: a message may hold a local path, and errors are published.
            reply = {"error": f"Could not score the request ({type(error).__name__})"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
