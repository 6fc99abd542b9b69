import signal
import subprocess
import sys

import pytest

import exact
from exact.formats.files import read_text, write_text, writing


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(path := tmp_path / "a", "old")
    with pytest.raises(ZeroDivisionError), writing(path) as stream:
        stream.write(b"new")
        raise ZeroDivisionError
    assert (read_text(path), list(tmp_path.iterdir())) == ("old", [path])


def test_ctrl_c_leaves_no_draft_even_where_it_would_kill(tmp_path):
    code = f"""
import signal
from exact.formats.files import writing
signal.signal(signal.SIGINT, signal.SIG_DFL)
with writing({str(tmp_path / "a")!r}):
    signal.raise_signal(signal.SIGINT)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == -signal.SIGINT
    assert not list(tmp_path.iterdir())


def test_other_encodings_are_named(tmp_path):
    (path := tmp_path / "a.csv").write_text("1,0", encoding="utf-16")
    with pytest.raises(exact.InputError, match="save it as UTF-8"):
        exact.read_chain(path)
