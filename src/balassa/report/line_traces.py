"""Line traces for annual time series."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from balassa.report.chart import Trace
from balassa.report.theme import GREY, PALETTE

BACKGROUND_STYLE = {
    "line": {"color": "#DDE1E6", "width": 0.8},
    "showlegend": False,
    "hoverinfo": "skip",
}
_MAX_BACKGROUND_LINES = 250


def create_line(values: pd.Series[float], name: str, number_format: str, **trace: Any) -> Trace:
    """`values` is indexed by year. A missing year is a gap, and an isolated year a marker."""
    years = values.index.to_numpy(int)
    first_year = int(years.min()) if len(years) else 0
    annual_values = np.full(years.max(initial=first_year) - first_year + 1, np.nan)
    annual_values[years - first_year] = values.to_numpy(float, na_value=np.nan)
    has_value = np.r_[False, ~np.isnan(annual_values), False]
    is_isolated = has_value[1:-1] & ~has_value[:-2] & ~has_value[2:]
    line = {
        "x0": first_year,
        "dx": 1,
        "y": annual_values,
        "name": name,
        "mode": "lines",
        "hovertemplate": f"%{{fullData.name}}<br>%{{x}}: %{{y:{number_format}}}<extra></extra>",
    }
    if is_isolated.any():
        line |= {"mode": "lines+markers", "marker": {"size": 6 * is_isolated, "opacity": 1}}
    return line | trace


def create_location_lines(
    rows: pd.DataFrame, column: str, legend: Mapping[str, str], number_format: str
) -> list[Trace]:
    """Return a line for each location: coloured if `legend` maps its code to a label, else grey.

    Grey lines have no hover label, which would often name a neighbouring line, and are hidden if
    there are too many. Any line can still be highlighted.
    """
    values = rows.pivot(index="year", columns="location", values=column)
    names = dict(zip(rows.location, rows.location_name, strict=True))
    background = BACKGROUND_STYLE | {"visible": len(names) <= _MAX_BACKGROUND_LINES}
    styles = {code: background for code in names if code not in legend}
    for code, colour in zip(legend, cycle(PALETTE), strict=False):
        styles[code] = {"line": {"color": colour, "width": 2.5}, "showlegend": True}
    lines = []
    for code in filter(names.__contains__, styles):
        label = legend.get(code, names[code])
        line = create_line(values[code], label, number_format, **styles[code])
        template = line["hovertemplate"]
        line["subjects"] = {"kind": "location", "code": code, "hovertemplate": template}
        lines.append(line if code in legend else line | {"hovertemplate": None})
    return lines


def create_member_lines(rows: pd.DataFrame, column: str, colours: Mapping[str, str]) -> list[Trace]:
    """Return a thin, translucent line for each location. `colours` is keyed by location code."""
    lines = create_location_lines(rows, column, {}, ",.4~r")
    for line in lines:
        colour = colours.get(line["subjects"]["code"], GREY)
        line |= {"line": {"color": colour, "width": 0.7}, "opacity": 0.25}
    return lines
