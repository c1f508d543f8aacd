"""An entailment model as a `command` evaluator: does the evidence entail the criterion?"""

import argparse
import json
import sys
import time
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODELS = {
    "bart": ("facebook/bart-large-mnli", "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce"),
    "deberta": ("cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"),
}
# The model's label for each option of the shipped questions.
LABELS = {
    "met": "entailment",
    "not_met": "contradiction",
    "not_shown": "neutral",
    "supported": "entailment",
    "contradicted": "contradiction",
    "not_stated": "neutral",
}
# Two threads that wait for each other run several times slower whenever anything else wants a core.
THREADS = 1


def turn_lines(message: dict[str, Any]) -> list[str]:
    """Write one chat message, in OpenAI's shape, as a line for its text and one for each call."""
    speaker = "Tool result" if message["role"] == "tool" else message["role"].capitalize()
    lines = [f"{speaker}: {message['content']}"] if message.get("content") else []
    for call in message.get("tool_calls") or []:
        lines.append(f"{speaker} calls {call['function']['name']}: {call['function']['arguments']}")
    return lines


def premise(evidence: dict[str, Any]) -> str:
    """Write every field but the criterion as plain text, in the case's own order."""
    lines = []
    for name, value in evidence.items():
        if name == "messages":
            lines += [line for message in value for line in turn_lines(message)]
        elif name != "criterion":
            lines.append(f"{name.capitalize()}: {value}")
    return "\n".join(lines)


class Grader:
    """The model, loaded once. Nothing is kept from one request to the next."""

    def __init__(self, name: str, revision: str) -> None:
        self.version = f"{name}@{revision[:7]}"
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        self.model = AutoModelForSequenceClassification.from_pretrained(
            name, revision=revision, dtype=torch.bfloat16
        ).eval()

    @torch.inference_mode()
    def answer(self, evidence: dict[str, Any], options: list[str]) -> dict[str, Any]:
        """Give the answer fields for one case, or an error if the model cannot read all of it."""
        started = time.perf_counter()
        pair = self.tokenizer(
            premise(evidence), evidence["criterion"], truncation=False, return_tensors="pt"
        )
        tokens, limit = pair.input_ids.shape[1], self.model.config.max_position_embeddings
        if tokens > limit:
            return {"error": f"The case has {tokens} tokens; the model's limit is {limit}"}
        scores = self.model(**pair).logits[0].float().softmax(0).tolist()
        elapsed = time.perf_counter() - started

        # The two models give their labels in different orders.
        position = self.model.config.label2id
        shares = {option: scores[position[LABELS[option]]] for option in options}
        return {
            "answer": max(shares, key=shares.__getitem__),
            "probabilities": {option: round(share, 4) for option, share in shares.items()},
            "model": self.version,
            "model_ms": round(elapsed * 1000, 1),
            "input_tokens": tokens,
            "output_tokens": 0,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", choices=MODELS, default="bart")
    model = MODELS[parser.parse_args().model]
    # Stdout carries the protocol, so whatever a library prints goes to stderr.
    replies, sys.stdout = sys.stdout, sys.stderr
    torch.set_num_threads(THREADS)
    grader = Grader(*model)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            options = [option["name"] for option in request["question"]["options"]]
            reply = grader.answer(request["evidence"], options)
        except (LookupError, TypeError, ValueError, RuntimeError) as error:
            # The type alone: a message may hold a local path, and errors are published.
            reply = {"error": f"Could not grade the request ({type(error).__name__})"}
        print(json.dumps({"id": request["id"], **reply}), file=replies, flush=True)


if __name__ == "__main__":
    main()
