"""The literals that name the parts of a problem."""

from collections.abc import Mapping, Sequence

Part = str | Mapping[str, object]
"""A kind's name, or a dict that also has its parameters."""
Named = Part | float | Sequence["Named"]
"""What `drift` and `noise` take: a part, a short form in numbers, or a list of those."""
