"""Classes whose methods run as machine code, from Python or from inside a compiled loop."""

from agents.compiled.functions import jit, specialize
from agents.compiled.struct import Bools, Floats, Ints, Struct, compiled, inlined

__all__ = ["Bools", "Floats", "Ints", "Struct", "compiled", "inlined", "jit", "specialize"]
