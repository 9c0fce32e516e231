"""Converts columns between lists, NumPy and Arrow, without importing pandas."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
lazy import pyarrow as pa

_ARROW_MIN_ROWS = 100_000


def make_scannable(columns: Mapping[str, Any]) -> object:
    """Return an object that `Connection.register` accepts. NaN and None become NULL."""
    arrays = {name: _convert_to_array(values) for name, values in columns.items()}
    # Arrow is scanned faster, but pa.array imports pandas, which costs as much as it saves.
    if "pandas" in sys.modules and all(
        len(array) >= _ARROW_MIN_ROWS and array.dtype.kind in "if" for array in arrays.values()
    ):
        return pa.table({name: pa.array(array, from_pandas=True) for name, array in arrays.items()})
    return arrays


def concatenate_columns(tables: Sequence[Mapping[str, Any]]) -> dict[str, NDArray[Any]]:
    """Concatenate the rows of `tables`, which have the same column names."""
    return {
        name: np.concatenate([_convert_to_array(table[name]) for table in tables])
        for name in tables[0]
    }


def convert_to_arrow(values: NDArray[Any] | Sequence[str]) -> pa.Array:
    """Return numbers, booleans or strings as an Arrow array. `pa.array` would import pandas."""
    if isinstance(values, np.ndarray):
        data = np.packbits(values, bitorder="little") if values.dtype == bool else values
        buffers = [None, pa.py_buffer(np.ascontiguousarray(data))]
        return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
    encoded = [text.encode(errors="replace") for text in values]
    offsets = pa.py_buffer(np.cumsum([0, *map(len, encoded)], dtype=np.int32))
    return pa.StringArray.from_buffers(len(encoded), offsets, pa.py_buffer(b"".join(encoded)))


def convert_to_numpy(
    values: pa.Array | pa.ChunkedArray | list[pa.Array], dtype: DTypeLike
) -> NDArray[Any]:
    """Return a copy of `values`, cast to `dtype`. Only floats may have nulls, which become NaN."""
    chunks = [values] if isinstance(values, pa.Array) else getattr(values, "chunks", values)
    result, start = np.empty(sum(map(len, chunks)), dtype), 0
    for chunk in filter(len, chunks):
        chunk = chunk.cast(pa.from_numpy_dtype(result.dtype), safe=False)
        if chunk.null_count:
            chunk = chunk.fill_null(convert_to_arrow(np.array([np.nan]))[0])
        result[start : start + len(chunk)] = np.from_dlpack(chunk)
        start += len(chunk)
    return result


def _convert_to_array(values: Any) -> NDArray[Any]:
    return values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
