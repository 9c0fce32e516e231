"""Choropleth maps, drawn as filled scatter traces so that Plotly downloads no geometry."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from balassa.core.assets import DATA_DIRECTORY
from balassa.report import plots, theme
from balassa.report.chart import Chart, Figure, Trace
from balassa.report.charts.incomes import fetch_gdp_ranking
from balassa.report.charts.rankings import fetch_eci_ranking
from balassa.report.scope import Scope

MAP_NOTE = "Grey has no value, and dots are small countries. Borders: Natural Earth."
_MISSING_COLOUR = "#D5D9DE"


@cache
def _load_shapes() -> dict[str, dict[str, Any]]:
    text = (DATA_DIRECTORY / "map" / "countries.json").read_text(encoding="utf-8")
    return {
        code: {key: np.array(values, float) for key, values in shape.items()}
        for code, shape in json.loads(text).items()
    }


def plot_choropleth(rows: pd.DataFrame, values: Any, labels: Iterable[str], scale: Trace) -> Figure:
    """Colour each row's location by its value on `scale`, and show its label on hover."""
    hover_texts = map("{}\n{}".format, rows.location_name, labels, strict=True)
    colours = theme.interpolate_colours(values, scale)
    styles = dict(zip(rows.location, zip(colours, hover_texts, strict=True), strict=True))
    traces, points = [], []
    for code, shape in _load_shapes().items():
        colour, hover_text = styles.get(code, (_MISSING_COLOUR, None))
        if len(shape["x"]):
            subject = {"kind": "location", "code": code, "centre": shape["middle"]}
            polygon = {
                "x": shape["x"],
                "y": shape["y"],
                "mode": "lines",
                "line": {"color": "#FFFFFF", "width": 0.5, "simplify": False},
                "fill": "toself",
                "fillcolor": colour,
                "hoveron": "fills",
                "text": hover_text,
                "hoverinfo": "text" if hover_text else "skip",
                "subjects": subject if hover_text else None,
            }
            traces.append(polygon)
        elif hover_text:
            points.append((code, *shape["middle"], colour, hover_text))
    small_states = pd.DataFrame(points, columns=["location", "x", "y", "colour", "hover_text"])
    outline = {"color": theme.DARK_GREY, "width": 0.6}
    markers = {
        "x": small_states.x,
        "y": small_states.y,
        "mode": "markers",
        "marker": {"color": small_states.colour, "size": 7, "line": outline},
        "hovertext": small_states.hover_text,
        "hoverinfo": "text",
        **plots.link_entities(small_states, "location"),
    }
    return plots.create_figure(
        [*traces, markers, theme.create_colour_bar_trace(scale)],
        height=540,
        showlegend=False,
        hoverdistance=5,
        margin={"l": 0, "r": 0, "t": 12, "b": 60},
        xaxis=plots.HIDDEN_AXIS | {"range": [-1150, 1370]},
        yaxis=plots.HIDDEN_AXIS | {"range": [-540, 670], "scaleanchor": "x"},
        meta={"zoomable": True, "aspectRatio": 0.48},
    )


def draw_eci_map(scope: Scope) -> Chart:
    title, table = f"Economic complexity around the world, {scope.year}", fetch_eci_ranking(scope)
    rows = table.rows
    if rows.empty or not scope.terms.has_countries:
        return Chart(title, "")
    labels = map("ECI {:z.2f}, rank {}".format, rows.eci, rows.eci_rank, strict=True)
    figure = plot_choropleth(rows, rows.eci, labels, theme.create_colour_scale("ECI"))
    return Chart(title, f"Blue is more complex. {MAP_NOTE}", figure, table, is_wide=True)


def draw_gdp_map(scope: Scope) -> Chart:
    title, table = f"GDP per head around the world, {scope.gdp_year}", fetch_gdp_ranking(scope)
    if not scope.gdp_terms.has_countries:
        return Chart(title, "")
    log_gdp, ticks = np.log10(table.rows.gdp), np.arange(-2, 12)
    scale = theme.create_colour_scale(
        "GDP per head (log scale)",
        theme.SEQUENTIAL,
        log_gdp.min() - 0.01,
        log_gdp.max(),
        tickvals=ticks,
        ticktext=[f"{10.0**tick:,.10g}" for tick in ticks],
    )
    labels = map("{:,.0f}, rank {}".format, table.rows.gdp, table.rows.gdp_rank, strict=True)
    figure = plot_choropleth(table.rows, log_gdp, labels, scale)
    return Chart(title, f"Darker is richer. {MAP_NOTE}", figure, table, is_wide=True)
