import pytest

from driftbandits.cli import main


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Run `driftbandits ...` in a scratch folder; returns the exit status and the output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code or 0, "".join(capsys.readouterr())

    return run
