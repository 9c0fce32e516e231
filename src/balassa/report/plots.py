"""Builders for figures, axes and annotations that several charts use."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from balassa.report.chart import Figure, Trace
from balassa.report.labels import truncate_label, wrap_labels
from balassa.report.theme import BLUE, ORANGE

HIDDEN_AXIS = {"visible": False}


def create_figure(
    traces: Sequence[Trace], x_title: str = "", y_title: str = "", **layout: Any
) -> Figure:
    """`layout["meta"]` holds options for charts.js.

    They are `zoomable`, `aspectRatio`, `isBarChart`, `scalesMarkers` (with the chart's width) and
    `backgroundStyle` (which all other lines take when one is highlighted).
    """
    for axis, title in (("xaxis", x_title), ("yaxis", y_title)):
        layout[axis] = {"title": {"text": title}, **layout.get(axis, {})}
    return {"data": list(traces), "layout": {"height": 380, **layout}}


def plot_time_series(traces: Sequence[Trace], years: Any, y_title: str, **layout: Any) -> Figure:
    return create_figure(traces, "", y_title, xaxis=create_integer_axis(years), **layout)


def plot_bars(
    labels: pd.Series[str], values: pd.Series[float], x_title: str, number_format: str, **trace: Any
) -> Figure:
    """Plot horizontal bars from the top down. A missing label marks omitted rows."""
    labels = labels.fillna("⋮")
    # Numeric positions keep duplicate labels apart, and labels that look like numbers in order.
    positions = list(range(len(labels)))
    bars = {
        "type": "bar",
        "x": values,
        "y": positions,
        "orientation": "h",
        "marker": {"color": np.where(values.astype(float) < 0, ORANGE, BLUE)},
        "hovertext": wrap_labels(labels),
        "hovertemplate": f"%{{hovertext}}<br>%{{x:{number_format}}}<extra></extra>",
        **trace,
    }
    ticks = {"tickvals": positions, "ticktext": list(map(truncate_label, labels))}
    return create_figure(
        [bars],
        x_title,
        height=80 + 21 * len(labels),
        xaxis={"tickformat": ".3~%" if number_format.endswith("%") else None, "tickangle": 0},
        margin={"b": 44},
        yaxis=ticks | {"range": [len(labels) - 0.4, -0.6], "showgrid": False, "zeroline": False},
        meta={"isBarChart": True},
    )


def plot_entity_bars(
    rows: pd.DataFrame, kind: str, column: str, x_title: str, number_format: str, **trace: Any
) -> Figure:
    """Plot `column` as a bar for each row, labelled with and linked to its entity of `kind`."""
    trace |= link_entities(rows, kind)
    return plot_bars(rows[f"{kind}_name"], rows[column], x_title, number_format, **trace)


def link_entities(rows: pd.DataFrame, kind: str) -> Trace:
    """Return the trace attribute that maps points to entities, for links and highlighting."""
    return {"subjects": {"kind": kind, "codes": rows[kind]}}


def strip_other_prefix(rows: pd.DataFrame) -> pd.DataFrame:
    """Make the second entity of a pairwise relation, in the `other_*` columns, the subject."""
    return rows.rename(columns=lambda name: name.removeprefix("other_"))


def select_extremes(rows: pd.DataFrame, head_count: int, tail_count: int) -> pd.DataFrame:
    """Return the first and last rows, with an empty row in place of those omitted."""
    if len(rows) <= head_count + tail_count + 1:
        return rows
    indexes = [*range(head_count), -1, *range(len(rows) - tail_count, len(rows))]
    return rows.reset_index(drop=True).reindex(indexes)


def abridge_ranking(rows: pd.DataFrame, rank_column: str) -> pd.DataFrame:
    """Return the top and bottom locations, with the rank prefixed to each name."""
    labels = rows[rank_column].astype(str) + ". " + rows.location_name
    return select_extremes(rows.assign(location_name=labels), 15, 8)


def create_point_labels(
    xs: Iterable[float], ys: Iterable[float], names: Iterable[str], x_fractions: Any, **style: Any
) -> list[dict[str, Any]]:
    """Return an annotation above each point. charts.js hides those that overlap an earlier one.

    `x_fractions` are the points' horizontal positions in the chart, from 0 to 1.
    """
    return [
        {
            "x": x,
            "y": y,
            "text": truncate_label(name, 30),
            "name": "label",
            "showarrow": False,
            "xanchor": "left" if fraction < 0.25 else "right" if fraction > 0.75 else "center",
            "yanchor": "bottom",
            "yshift": 7,
            "borderpad": 0,
            "bgcolor": "rgba(255, 255, 255, 0.78)",
            **style,
        }
        for x, y, name, fraction in zip(xs, ys, names, x_fractions, strict=True)
    ]


def create_integer_axis(values: Any) -> dict[str, Any]:
    return {"tickformat": "d", "dtick": 1 if np.ptp(np.asarray(values)) < 8 else None}


def create_rank_axis(max_rank: int) -> dict[str, Any]:
    step = next(step for step in (1, 5, 10, 25, 50, 100, 500, max_rank) if max_rank <= 8 * step)
    return {
        "range": [max_rank + 0.03 * max_rank + 0.3, 0.7 - 0.03 * max_rank],
        "zeroline": False,
        "tickvals": sorted({1, *range(step, max_rank + 1, step)}),
    }


def create_log_axis(values: Any) -> dict[str, Any]:
    """Label ticks in full, where Plotly would print only the digits 2 and 5."""
    decades = np.log10(np.max(values) / np.min(values))
    steps = (1,) if decades > 4 else (1, 3) if decades > 2 else (1, 2, 5) if decades > 0.8 else ()
    ticks = [step * 10.0**power for power in range(-6, 16) for step in steps]
    return {"type": "log", "tickvals": ticks or None, "tickformat": ",~r"}
