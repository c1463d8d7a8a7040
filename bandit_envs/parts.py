"""Parts named by literals, so that a whole problem can be written as text."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from bandit_core.checks import choice
from bandit_core.signatures import takes

Part = TypeVar("Part")


def build(
    what: str, named: object, kinds: Mapping[str, Callable[..., Part]], *context: object
) -> Part:
    """Build a part from `"kind"` or `{"kind": "kind", "parameter": value, ...}`."""
    parameters = dict(named) if isinstance(named, Mapping) else {"kind": named}
    kind = kinds[choice(what, parameters.pop("kind", None), kinds)]
    for name in parameters:
        choice(f"parameter of this {what}", name, list(takes(kind))[len(context) :])
    return kind(*context, **parameters)
