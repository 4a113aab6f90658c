import pytest

from leakworth.cli import main


@pytest.fixture
def leakworth(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, expect=0):
        code = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert code == expect, printed
        return printed.out or printed.err

    return run
