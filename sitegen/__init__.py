"""Turn a frozen corpus and saved answers into a static site."""
