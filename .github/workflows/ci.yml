name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Debian, for its Chromium package.
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The published study, by Roberto Zuniga, whose figures the tests check.
      - uses: actions/checkout@v7
        with:
          repository: Robertzu43/system-one-security-triage
          path: build/upstream
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: |
          git config --global --add safe.directory '*'
          SITEGEN_PUBLISHED="$PWD/build/upstream" bash .ci/run
