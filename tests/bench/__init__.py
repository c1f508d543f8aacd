"""The benchmark, run as `python -m tests.bench`. It holds no tests, and needs Linux."""
