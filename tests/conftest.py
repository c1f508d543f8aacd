import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The published study and other tools' sample files, which this repository does not hold."""
    folder = os.environ.get("SITEGEN_SHARED")
    if not folder:
        pytest.skip("set SITEGEN_SHARED to the folder that holds published/ and samples/")
    return Path(folder).resolve()
