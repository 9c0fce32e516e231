"""Reads and compares whole warehouses. Relations come from the catalog, so new ones are covered."""

import duckdb
import numpy as np
import pandas as pd

# These record the history of writes, and not the results.
METADATA_RELATIONS = {"loads", "load_reasons", "versions"}


def read_relations(path, schemas=("main",)):
    with duckdb.connect(path, read_only=True) as connection:
        names = connection.execute(
            """select table_schema || '.' || table_name from information_schema.tables
            where table_schema in $schemas order by all""",
            {"schemas": list(schemas)},
        ).fetchall()
        return {
            name.removeprefix("main."): connection.sql(f"from {name}").df() for (name,) in names
        }


def read_results(path):
    """All that depends only on the rows and the settings."""
    return {
        name: rows.drop(columns=[c for c in rows if c.endswith("version") or c == "load_id"])
        for name, rows in read_relations(path).items()
        if name not in METADATA_RELATIONS
    }


def find_differences(actual, expected):
    """The names of the relations that differ by more than rounding, each with its columns."""
    assert actual.keys() == expected.keys()
    differing = {
        name: _list_differing_columns(actual[name], rows) for name, rows in expected.items()
    }
    return {name: columns for name, columns in differing.items() if columns}


def _list_differing_columns(actual, expected):
    if len(actual) != len(expected):
        return [f"{len(actual)} rows, not {len(expected)}"]
    actual, expected = _sort_rows(actual[expected.columns]), _sort_rows(expected)
    return [name for name in expected if not _is_equal(actual[name], expected[name])]


def _sort_rows(rows):
    floats = rows.select_dtypes("float")
    keys = rows.drop(columns=list(floats)).join(floats.round(6))
    return rows.loc[keys.sort_values(list(keys)).index].reset_index(drop=True)


def _is_equal(actual, expected):
    if pd.api.types.is_float_dtype(expected):
        return np.allclose(actual.astype(float), expected, rtol=1e-7, atol=1e-7, equal_nan=True)
    return bool(((actual == expected).fillna(False) | (actual.isna() & expected.isna())).all())
