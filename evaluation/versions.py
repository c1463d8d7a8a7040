"""The versions of the libraries that results depend on."""

import functools
from importlib import metadata


@functools.cache
def versions() -> dict[str, str]:
    return {
        name: metadata.version(name) for name in ("driftbandits", "gymnasium", "numpy", "numba")
    }
