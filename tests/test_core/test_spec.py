import pytest

from bandit_core import spec

PATHS = [r"C:\Users\new\x.csv", r"data\rates.csv", r"\\server\share\a.csv.gz", r"C:\a (1), b\t.zip"]


@pytest.mark.parametrize("path", [*PATHS, "C:\\logs\\", r"runs\best"])
@pytest.mark.parametrize("mark", "'\"")
def test_a_windows_path_means_what_it_says(path, mark):
    expected = "ForEx-v0", {"file": path, "every": 2}
    assert spec.parse(f"ForEx-v0(file={mark}{path}{mark}, every=2)") == expected
    assert spec.parse(spec.spell(*expected)) == expected


@pytest.mark.parametrize("path", PATHS)
def test_a_path_is_known_under_any_name_and_as_a_raw_string(path):
    assert spec.parse(f"a(table='{path}', more=[r'{path}'])")[1] == {"table": path, "more": [path]}


@pytest.mark.parametrize("text", ["\t", "a\nb", 'it\'s "x", y', "a\\b"])
def test_other_text_keeps_its_escapes(text):
    assert spec.parse(spec.spell("a", {"sep": text}))[1] == {"sep": text}


def test_a_folder_may_have_brackets_in_its_name():
    name = r"C:\Program Files (x86)\mine.py:Agent"
    assert spec.parse(f"{name}(rate=1)") == (name, {"rate": 1})
    assert spec.parse(name) == (name, {})
    assert spec.parse("grid(agent='mine.py:Agent')") == ("grid", {"agent": "mine.py:Agent"})
