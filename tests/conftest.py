import os
from pathlib import Path

# Set before any test runs, so that workers and child processes compile each kernel once between them.
os.environ.setdefault("SIMCLI_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "kernels"))
# Tables would wrap at this width, which parallel workers inherit from readline.
os.environ.pop("COLUMNS", None)

import pytest

pytest.register_assert_rewrite("tests.support")


@pytest.fixture(autouse=True)
def first_call(monkeypatch):
    """A process's later calls take other routes, which must not depend on the tests that ran before."""
    monkeypatch.setattr("simcli.scoring.workload.Process.has_called", False)
