"""Classes whose methods run as machine code, from Python or from inside a compiled loop."""

from agents.compiled.fields import Bools, Constant, Floats, Ints, Scratch
from agents.compiled.functions import jit, specialize
from agents.compiled.struct import Struct, compiled, inlined

__all__ = [
    "Bools",
    "Constant",
    "Floats",
    "Ints",
    "Scratch",
    "Struct",
    "compiled",
    "inlined",
    "jit",
    "specialize",
]
