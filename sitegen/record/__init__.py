"""Puts cases to evaluators and saves their answers. The only code that may use a network."""
