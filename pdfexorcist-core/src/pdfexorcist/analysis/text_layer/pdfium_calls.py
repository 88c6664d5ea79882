"""Vectorised PDFium calls: one function over many characters or objects, with no Python loop.

Handles are integer addresses here, so that they can be compared and stored in arrays.
"""

import ctypes
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from pdfexorcist.model.box_arrays import Array


def get_address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


@cache
def get_raw_function(name: str) -> Any:
    """Return the PDFium function `name`, retyped to take and return handles as addresses.

    Its parameters must be handles, pointers or integers. Integers are passed as `c_void_p` too,
    which ctypes converts twice as fast as `c_int`.
    """
    function = getattr(pdfium, name)
    return_type = ctypes.c_size_t if hasattr(function.restype, "contents") else function.restype
    parameter_types = [ctypes.c_void_p] * len(function.argtypes)
    return ctypes.PYFUNCTYPE(return_type, *parameter_types)(get_address(function))


def iterate_row_addresses(array: Array) -> range:
    """Return a pointer to each row of the C-contiguous `array`, which must outlive their use."""
    start = array.ctypes.data
    return range(start, start + array.nbytes, array.itemsize * array.shape[1])


def collect_return_values(name: str, *arguments: Iterable[Any], dtype: type = np.int64) -> Array:
    """Call the PDFium function `name` as `map` would, and return its results."""
    return np.fromiter(map(get_raw_function(name), *arguments, strict=False), dtype)


def collect_out_parameters(
    name: str, count: int, *arguments: Iterable[Any], fields: int, dtype: type = np.float32
) -> Array:
    """Call the PDFium function `name` `count` times, and return a (count, fields) array.

    The parameters after `arguments` are out parameters: either one struct of `fields` members,
    or `fields` scalars. The row of a failed call is zero.
    """
    function = get_raw_function(name)
    output: Array = np.zeros((count, fields), dtype)
    start, stride = output.ctypes.data, output.itemsize * fields
    pointers = [
        range(start + field * output.itemsize, start + output.nbytes, stride)
        for field in range(len(function.argtypes) - len(arguments))
    ]
    list(map(function, *arguments, *pointers, strict=False))
    return output
