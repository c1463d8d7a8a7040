"""Vectors in compiled code give what NumPy gives."""

import numpy as np
import pytest
from numba.core.errors import TypingError

from agents.compiled import jit
from agents.compiled.vectors import binary_parts, load, root, store, total


@jit
def mixed(first, second, out):
    a, b = load(first, 11), load(second, 11)
    value = (a < b) * min(a, 0.5) + max(b, a) / (3 - b)
    value *= 2
    store(out, value)
    return total(value)


def test_arithmetic_is_entry_by_entry_and_stays_within_the_length():
    (a, b), out = np.random.default_rng(0).random((2, 12)), np.full(12, -1.0)
    expected = 2 * ((a < b) * np.minimum(a, 0.5) + np.maximum(b, a) / (3 - b))[:11]
    assert mixed(a, b, out) == pytest.approx(expected.sum(), rel=1e-14)
    assert out.tolist() == [*expected, -1]


@jit
def taken_apart(values, out):
    exponents, fractions = binary_parts(load(values, 5))
    store(out[0], exponents)
    store(out[1], fractions)
    store(out[2], root(load(values, 5)))


def test_roots_and_binary_parts():
    values, out = np.array([1, 1.5, 0.7, 1e-300, 3e200]), np.zeros((3, 5))
    taken_apart(values, out)
    assert out[0].tolist() == np.round(np.log2(values)).tolist()
    assert (2 ** out[0] * out[1]).tolist() == values.tolist()
    assert out[2].tolist() == np.sqrt(values).tolist()


@pytest.mark.parametrize("row", [np.zeros(24)[::2], np.zeros(12, np.float32)])
def test_a_row_with_another_layout_is_refused(row):
    with pytest.raises(TypingError):
        mixed(row, row, row)
