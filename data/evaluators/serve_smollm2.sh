#!/bin/sh
# Serve SmolLM2 on loopback for the `openai` adapter. README.md says how to make the GGUF file.
set -eu

folder=${1:?usage: serve_smollm2.sh MODEL_FOLDER [135M|360M] [PORT]}
# One name picks both the file and the alias, so replies cannot credit the other size.
name=SmolLM2-${2:-135M}-Instruct

# Sampling is spelled out so that a new llama.cpp default cannot change it; the seed is random.
# No prompt cache and one slot: a repeated case must cost what its first pass did.
# Flash attention reads prompts more than twice as fast. One thread, because two that wait for
# each other run several times slower whenever anything else wants a core.
exec llama-server \
    --model "$folder/$name-Q8_0.gguf" --alias "HuggingFaceTB/$name" \
    --host 127.0.0.1 --port "${3:-9931}" --offline --no-ui \
    --temp 0.8 --top-k 40 --top-p 0.95 --min-p 0.05 --seed -1 \
    --no-cache-prompt --cache-ram 0 --parallel 1 \
    --flash-attn on --ubatch-size 1024 --ctx-size 4096 --n-predict 256 --threads 1
