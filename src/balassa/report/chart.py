"""The chart data type, and the conversion of its figure to JSON."""

import html
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from balassa.queries.cache import Table
from balassa.queries.entities import Entity

# Plotly's `data` and `layout` as dicts: validation in its own classes is slower than the queries.
type Figure = dict[str, Any]
type Trace = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    """If `table` is None, `caption` says why there is no chart; if that is empty, none applies.

    Text in `figure` is escaped later, except hover templates, which must contain no user data.
    `search` adds a box that highlights entities of that kind. `groups` lists entities by heading.
    """

    title: str
    caption: str
    figure: Figure | None = None
    table: Table | None = None
    is_wide: bool = False
    table_position: Literal["hidden", "beside", "below"] = "hidden"
    search: Literal["location", "product"] | None = None
    groups: dict[str, list[Entity]] = field(default_factory=dict)


def convert_to_json(value: Any, *, escape: bool = True) -> Any:
    """Return `value` as JSON types, with NaN as None and without keys whose value is None.

    Plotly interprets HTML in any text, so `escape` escapes all strings but the hover templates.
    """
    if isinstance(value, dict):
        return {
            key: convert_to_json(item, escape=escape and key not in ("hovertemplate", "subjects"))
            for key, item in value.items()
            if item is not None
        }
    if isinstance(value, pd.Series | pd.Index | np.ndarray):
        array = np.asarray(value if value.dtype == float else value.astype(object))
        is_valid = np.isfinite(array) if value.dtype == float else pd.notna(array)
        items = np.where(is_valid, array, np.array(None)).tolist()
        return convert_to_json(items) if escape and value.dtype.kind not in "fiub" else items
    if isinstance(value, list | tuple):
        return [convert_to_json(item, escape=escape) for item in value]
    if isinstance(value, str):
        return html.escape(value, quote=False).replace("\n", "<br>") if escape else value
    return value.item() if isinstance(value, np.generic) else value
