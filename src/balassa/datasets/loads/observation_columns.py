"""Builds a load's rows of `_store.observations`: one for each location and year."""

from typing import Any

import numpy as np

from balassa.core.database import Database
from balassa.ingest.tidy import SeriesRows, TradeRows
from balassa.numerics.arrays import FloatArray, IntArray


def build_observation_columns(
    database: Database, rows: TradeRows | SeriesRows, indexes: IntArray | slice, values: FloatArray
) -> dict[str, Any]:
    """Return the columns of new observations with `values`, keyed as the `indexes` of `rows` are.

    A location label that is already stored in another letter case takes the stored spelling.
    """
    query = "select distinct location from _store.observations where not is_country"
    spellings = {label.casefold(): label for label in database.fetch_column(query)}
    codes, names = [], []
    for location in rows.locations:
        code = location.code
        codes.append(code if location.is_country else spellings.get(code.casefold(), code))
        names.append(codes[-1] if location.name == code else location.name)
    is_country = np.array([location.is_country for location in rows.locations])
    statuses = np.array([location.status for location in rows.locations], dtype=object)
    first_id = database.get_next_id("observations", "observation_id")
    location_indexes = rows.location[indexes]
    return {
        "observation_id": first_id + np.arange(len(values), dtype=np.int32),
        "year": rows.year[indexes],
        "location": np.array(codes, dtype=object)[location_indexes],
        "location_name": np.array(names, dtype=object)[location_indexes],
        "is_country": is_country[location_indexes],
        "location_status": statuses[location_indexes],
        "value": values,
    }
