"""Parts named by literals, so that a whole problem can be written as text."""

import difflib
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Part = TypeVar("Part")


def build(what: str, named: Any, kinds: Mapping[str, Callable[..., Part]], *context: Any) -> Part:
    """Build a part from `"kind"` or `{"kind": "kind", "parameter": value, ...}`."""
    parameters = dict(named) if isinstance(named, Mapping) else {"kind": named}
    kind = kinds[choice(what, parameters.pop("kind", None), kinds)]
    known = list(inspect.signature(kind).parameters)[len(context) :]
    for name in parameters:
        choice(f"parameter of this {what}", name, known)
    return kind(*context, **parameters)


def choice(what: str, name: Any, known: Any) -> str:
    """The name, if it is one of the known ones."""
    if isinstance(name, str) and name in known:
        return name
    nearest = difflib.get_close_matches(str(name).lower(), known, n=1)
    hint = (
        f"did you mean {nearest[0]}?" if nearest else f"choose from: {', '.join(known) or 'none'}"
    )
    raise ValueError(f"unknown {what} {name!r}; {hint}")
