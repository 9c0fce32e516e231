"""Reads `YearInputs` from a data frame, through the SQL that a warehouse runs."""

from typing import Any

import numpy as np
lazy import pandas as pd

from balassa.config.settings import DEFAULT_MIN_SHARE, DatasetSettings
from balassa.core.assets import read_reference_rows
from balassa.core.errors import UsageError
from balassa.measures.inputs.relation_pipeline import build_relations
from balassa.measures.inputs.year_inputs import YearInputs
from balassa.measures.inputs.year_reader import RELATIONS, read_year_inputs

_DATASET, _YEAR = "frame", 0
# These settings need other data, or the product catalog.
_WAREHOUSE_SETTINGS = (
    "min_population",
    "min_product_share",
    "without_products",
    "reference",
    "to_revision",
    "digits",
)


def read_frame_inputs(frame: pd.DataFrame, settings: DatasetSettings) -> YearInputs:
    """Return the inputs of one year from the columns `location`, `product` and `value`.

    The columns `location_name` and `is_country` are optional. Labels are not resolved or cleaned,
    so the lists in `settings` must hold the frame's own.
    """
    _validate_arguments(frame, settings)
    location_ids, locations = pd.factorize(frame["location"], sort=True)
    product_ids, products = pd.factorize(frame["product"], sort=True)
    cells = {"observation_id": location_ids, "product_id": product_ids, "value": frame["value"]}
    attributes = frame.filter(["location_name", "is_country"]).groupby(location_ids).first()
    observations = {"observation_id": range(len(locations)), "load_id": 1, "year": _YEAR}
    observations |= {"location": locations, "location_name": locations, "is_country": False}
    observations |= {"value": np.bincount(location_ids, frame["value"]), **attributes}
    tables: dict[str, Any] = {
        "loads": [{"load_id": 1, "kind": "trade", "name": _DATASET, "is_demo": False}],
        "datasets": [{"dataset": _DATASET, **vars(settings)}],
        "observations": observations,
        "cells": cells,
        "products": {"dataset": _DATASET, "product_id": range(len(products)), "product": products},
        "former_states": read_reference_rows("former_states.csv"),
        "small_territories": read_reference_rows("small_territories.csv"),
    }
    frames = dict.fromkeys(("removed_products", "filtered_totals", "reference_products"))
    frames |= {name: pd.DataFrame(table) for name, table in tables.items()}
    parameters = {"dataset": _DATASET, "years": [_YEAR], "default_min_share": DEFAULT_MIN_SHARE}
    with build_relations(RELATIONS, frames, **parameters) as database:
        return next(read_year_inputs(database, _DATASET, [_YEAR]))


def _validate_arguments(frame: pd.DataFrame, settings: DatasetSettings) -> None:
    for name, value in vars(settings).items():
        if (value and name in _WAREHOUSE_SETTINGS) or (name, value) == ("presence", "rpop"):
            raise UsageError(f"{name}={value!r} needs a warehouse.", code="warehouse_required")
    labels = frame[["location", "product"]]
    has_value = frame["value"].between(0, np.inf, inclusive="left")
    is_invalid = labels.duplicated() | labels.isna().any(axis=1) | ~has_value.fillna(False)
    if frame.empty or is_invalid.any():
        raise UsageError(
            "frame needs rows with a distinct location and product, and a finite value of 0 or "
            f"more. It has {len(frame):,} rows, of which {is_invalid.sum():,} are invalid.",
            code="invalid_frame",
        )
