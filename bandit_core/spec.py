"""Names with parameters, written as text: `discounted-ucb(discount=0.99)`."""

import ast
from typing import Any


def parse(text: str) -> tuple[str, dict[str, Any]]:
    """Split `name(key=value, ...)`. Values are Python literals; no code is ever evaluated."""
    name, bracket, rest = text.strip().partition("(")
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
    return name.strip(), parameters


def spell(name: str, parameters: dict[str, Any]) -> str:
    """The inverse of `parse`."""
    listed = ", ".join(f"{key}={value!r}" for key, value in parameters.items())
    return f"{name}({listed})" if parameters else name
