"""One evaluator's figures."""
