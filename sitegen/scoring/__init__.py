"""Pure functions from answers to figures. No files, no HTML."""
