# Publishes the study or suite in this repository. In the repository's settings, first:
#   1. under Pages, set the source to GitHub Actions;
#   2. under Actions variables, set SITEGEN_SOURCE to git+https://github.com/OWNER/REPOSITORY@COMMIT,
#      the repository that you installed sitegen from. (The PyPI package of that name is unrelated.)
#
# THE SITE IS PUBLIC, even from a private repository, unless GitHub Enterprise Cloud restricts it.
# To keep the cases' text off it, put publish = "figures" at the top of each study.toml.
# Pages takes up to 1 GB, and stops a deployment after 10 minutes, which 50,000 files may need.
# If you add a schedule: in a public repository, GitHub stops it after 60 days without activity.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - id: pages
        uses: actions/configure-pages@v6
      - name: Build the site
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
          SITEGEN_SOURCE: ${{ vars.SITEGEN_SOURCE }}
        run: |
          pip install "${SITEGEN_SOURCE:?Set this Actions variable; see the top of this workflow.}"
          sitegen build . --out "$RUNNER_TEMP/site" --base-url "$BASE_URL"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site
      - id: deployment
        uses: actions/deploy-pages@v5
