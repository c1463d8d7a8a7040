"""Names with parameters, written as text: `discounted-ucb(discount=0.99)`."""

import ast
import re
from typing import Any

FILE = re.compile(r".*?\.py:\w+")
"""The start of `file.py:Class(...)`, whose folders may have brackets in their names."""
QUOTED = re.compile(r"""(\w+\s*=\s*)?(?<!\w)(['"])(.*?)\2(?=\s*[,:)\]}])""")
PATH = re.compile(r"""(file|model)\s*=.*|.*?['"]([A-Za-z]:\\.*|.*\.\w{1,8}['"])""")


def parse(text: str) -> tuple[str, dict[str, Any]]:
    """Split `name(key=value, ...)`. Values are Python literals; no code is ever evaluated."""
    file = FILE.match(text)
    start = file.end() if file and not re.search(r"\(\s*\w+\s*=", file[0]) else 0
    name, bracket, rest = text[start:].partition("(")
    name, rest = (text[:start] + name).strip(), QUOTED.sub(as_typed, rest.rstrip())
    if not bracket:
        return name, {}
    try:
        call = ast.parse(f"f({rest}", mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r}: {error.msg}") from None
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
        raise ValueError(f"cannot read {text!r}: write it as name(key=value, ...)")
    parameters: dict[str, Any] = {}
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg in parameters:
            raise ValueError(f"cannot read {text!r}: give each parameter once, as key=value")
        try:
            parameters[keyword.arg] = ast.literal_eval(keyword.value)
        except (ValueError, TypeError):
            raise ValueError(
                f"cannot read {text!r}: {keyword.arg} must be a literal, such as 0.5, True, "
                "[1, 2] or 'text' in quotes"
            ) from None
    return name, parameters


def as_typed(quoted: re.Match[str]) -> str:
    r"""Keep a Windows path such as 'data\rates.csv' from being read as Python's escapes.

    One whose backslashes are all doubled is already written as Python would write it.
    """
    key, mark, content = quoted.groups("")
    single = "\\" in content.replace("\\\\", "").replace("\\" + mark, "")
    return key + repr(content) if single and PATH.fullmatch(quoted[0]) else quoted[0]


def spell(name: str, parameters: dict[str, Any]) -> str:
    """The inverse of `parse`."""
    listed = ", ".join(f"{key}={value!r}" for key, value in parameters.items())
    return f"{name}({listed})" if parameters else name
