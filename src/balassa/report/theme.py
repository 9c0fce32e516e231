"""Colours, colour scales and the Plotly template that all charts share."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from balassa.report.chart import Trace

# The Okabe-Ito palette, which stays distinct under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#7A5195")
BLUE, ORANGE = PALETTE[:2]
GREY, MID_GREY, DARK_GREY, TEXT_COLOUR = "#CDD3DA", "#A9B2BC", "#7B8794", "#1F2933"
DIVERGING = ("#B5541B", "#EBA765", "#F8F0CF", "#66B2C4", "#0B4F7C")
SEQUENTIAL = ("#F1F5DC", "#A5D6B8", "#41A8C0", "#2262A8", "#12235C")
_ATLAS_SECTOR_COLOURS = {
    "Agriculture": "#E9C33B",
    "Textiles": "#5FBF7F",
    "Stone": "#D9B48F",
    "Minerals": "#B98A68",
    "Metals": "#E57F77",
    "Chemicals": "#C77BD6",
    "Vehicles": "#9C8FEA",
    "Machinery": "#6AA6E4",
    "Electronics": "#5FD0D3",
    "Services": "#D9709F",
}
_AXIS = {
    "gridcolor": "#ECEEF1",
    "zerolinecolor": "#9AA5B1",
    "automargin": True,
    "ticks": "",
    "ticklabelstandoff": 4,
    "title": {"standoff": 8, "font": {"size": 12}},
}
_FONT = {"color": TEXT_COLOUR}
LAYOUT_TEMPLATE = {
    "font": {"family": "system-ui, Liberation Sans, sans-serif", "size": 12, **_FONT},
    "colorway": PALETTE,
    "plot_bgcolor": "white",
    "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
    "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": "white", "font": _FONT, "align": "left", "namelength": -1},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


def assign_sector_colours(sectors: pd.Series[str]) -> dict[str, str]:
    """`sectors` must be all of a dataset's, so that each has the same colour in every chart."""
    names = sorted(sectors.dropna().unique())
    unused = [colour for name, colour in _ATLAS_SECTOR_COLOURS.items() if name not in names]
    fallbacks = cycle(unused[::2] + unused[1::2] or PALETTE)
    fixed = _ATLAS_SECTOR_COLOURS | {name: MID_GREY for name in names if name.startswith("Other")}
    return {name: fixed.get(name) or next(fallbacks) for name in names}


def create_colour_scale(
    title: str, colours: Sequence[str] = DIVERGING, low: float = -2, high: float = 2, **bar: Any
) -> Trace:
    """Return marker attributes with a colour bar below the chart. The defaults suit z-scores."""
    return {
        "colorscale": [[step / (len(colours) - 1), colour] for step, colour in enumerate(colours)],
        "cmin": low,
        "cmax": high,
        "showscale": True,
        "colorbar": {
            "title": {"text": title, "side": "top"},
            "orientation": "h",
            "thickness": 10,
            "lenmode": "pixels",
            "len": 280,
            "y": 0,
            "yanchor": "top",
            "outlinewidth": 0,
            **bar,
        },
    }


def interpolate_colours(values: Any, scale: Trace) -> list[str]:
    """Map `values` to colours on `scale`, and NaN to grey, for traces that accept no scale."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for _, colour in scale["colorscale"]])
    positions = np.linspace(scale["cmin"], scale["cmax"], len(stops))
    rows = np.column_stack([np.interp(values, positions, channel) for channel in stops.T])
    return [GREY if np.isnan(rgb[0]) else f"#{bytes(rgb.astype(np.uint8)).hex()}" for rgb in rows]


def create_colour_bar_trace(scale: Trace) -> Trace:
    """Return a trace without points that shows only the colour bar of `scale`."""
    empty = {"x": [None], "y": [None], "showlegend": False, "hoverinfo": "skip"}
    return {**empty, "mode": "markers", "marker": {"color": [0], **scale}}
