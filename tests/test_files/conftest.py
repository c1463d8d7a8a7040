import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a new file, and returns its path."""

    def save(text, name="t.csv"):
        path = tmp_path / str(len(list(tmp_path.iterdir()))) / name
        path.parent.mkdir()
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save
