import json
import os
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from exact.jit import Kernel
from exactwalk.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXACTWALK_EXAMPLES", 30)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=["interpreted", "compiled"])
def both_ways(request, monkeypatch):
    """Run a test with every sized job interpreted, and again with every one compiled."""
    monkeypatch.setattr(Kernel, "_is_small", lambda _, steps: request.param == "interpreted" and steps < float("inf"))


@pytest.fixture
def run(capsys):
    """Run the command line in this process. The result has `status`, `out`, `err` and `json()`."""

    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return command


@pytest.fixture
def saved(tmp_path):
    """Save text under a name, and give its path."""

    def save(name, content):
        path = tmp_path / name
        path.write_text(content, encoding="utf-8", newline="")
        return path

    return save
