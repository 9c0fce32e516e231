"""Charts of GDP per capita: its ranking, its history and its relation to ECI."""

from typing import Any

import numpy as np
import pandas as pd

from balassa.core.database import read_sql
from balassa.queries.cache import Table
from balassa.report import plots, theme
from balassa.report.chart import Chart, Figure, Trace
from balassa.report.charts.rankings import ECI_AXIS_TITLE
from balassa.report.charts.reasons import explain_missing_gdp
from balassa.report.labels import format_gdp_title
from balassa.report.line_traces import create_location_lines
from balassa.report.scope import Scope

# Maddison's series starts in the year 1, which would compress the recent years.
_MAX_HISTORY_YEARS = 75


def plot_gdp_paths(scope: Scope, lines: list[Trace], rows: pd.DataFrame, **layout: Any) -> Figure:
    """Plot `lines` on a log axis. The columns year and gdp of `rows` determine the ticks."""
    y_title = format_gdp_title(scope.gdp_measure, suffix="(log scale)")
    y_axis = plots.create_log_axis(rows.gdp)
    return plots.plot_time_series(lines, rows.year, y_title, yaxis=y_axis, **layout)


def fetch_gdp_ranking(scope: Scope) -> Table:
    return scope.fetch_table(
        """select gdp_rank, location, location_name, value as gdp from gdp
        where series = $series and year = $gdp_year order by gdp_rank, location"""
    )


def draw_gdp_ranking(scope: Scope) -> Chart:
    title, table = f"Ranking by income, {scope.gdp_year}", fetch_gdp_ranking(scope)
    shown = plots.abridge_ranking(table.rows, "gdp_rank")
    x_title = format_gdp_title(scope.gdp_measure)
    figure = plots.plot_entity_bars(shown, "location", "gdp", x_title, ",.0f")
    caption = f"This year has a value for {scope.gdp_terms.format_location_count(len(table.rows))}."
    return Chart(title, caption, figure, table, is_wide=True, table_position="beside")


def draw_gdp_history(scope: Scope) -> Chart:
    legend = scope.compared_names or {str(scope.location): str(scope.location_name)}
    table = scope.fetch_table(
        """select year, location, location_name, value as gdp, gdp_rank from gdp
        where series = $series and location in $locations and year >= $first_year
        order by year, location""",
        locations=list(legend),
        first_year=min(max(scope.gdp_years) - _MAX_HISTORY_YEARS, scope.gdp_year or 0),
    )
    lines = create_location_lines(table.rows, "gdp", legend, ",.0f")
    figure = plot_gdp_paths(scope, lines, table.rows, showlegend=bool(scope.compared))
    caption = "On a log scale, equal slopes are equal rates of growth."
    if absent := [name for code, name in legend.items() if code not in set(table.rows.location)]:
        caption += f" The series has no GDP for {' or '.join(absent)}."
    return Chart("Income over the years", caption, figure, table, is_wide=bool(scope.compared))


def draw_eci_against_income(scope: Scope) -> Chart:
    title, locations = "Complexity against income", scope.terms.locations
    if not scope.series:
        return Chart(title, explain_missing_gdp(scope))
    table = scope.fetch_table(read_sql("income_regression"))
    rows = table.rows
    if rows.empty:
        reason = (
            f"No year up to {scope.year} has both GDP in “{scope.series}” and an up-to-date ECI "
            f"for three {locations}."
        )
        return Chart(title, reason if scope.dataset else "")
    caption = (
        f"Each dot is one of {len(rows):,} {locations}. Those below the line are poorer than "
        "their complexity suggests."
    )
    if pd.notna(rows.r_squared[0]):
        caption += f" The line explains {rows.r_squared[0]:.0%} of the variance in log income."
    if (year := rows.year[0]) != scope.year:
        caption += f" {year} is the last year up to {scope.year} that has both measures."
    title, figure = f"{title}, {year}", _plot_regression(scope, rows)
    return Chart(title, caption, figure, table, is_wide=not scope.location, search="location")


def _plot_regression(scope: Scope, rows: pd.DataFrame) -> Figure:
    """Label the scope's locations, and the extremes of the residual and of ECI."""
    is_subject = rows.location.isin([scope.location, *scope.compared_names])
    extremes = [rows.residual.idxmin(), rows.residual.idxmax(), 0, len(rows) - 1]
    labelled = rows.loc[list(dict.fromkeys([*rows.index[is_subject], *extremes]))]
    x_fractions = (labelled.eci - rows.eci.min()) / np.ptp(rows.eci)
    fit = {"x": rows.eci, "y": rows.fitted_gdp, "mode": "lines", "hoverinfo": "skip"}
    points = {
        "x": rows.eci,
        "y": rows.gdp,
        "mode": "markers",
        "marker": {
            "color": np.where(is_subject, theme.ORANGE, theme.BLUE),
            "size": 8 + 6 * is_subject,
            "opacity": np.where(is_subject, 1, 0.6),
        },
        "hovertext": rows.location_name,
        "hovertemplate": "%{hovertext}<br>ECI %{x:.2f}, GDP per head %{y:,.0f}<extra></extra>",
        **plots.link_entities(rows, "location"),
    }
    return plots.create_figure(
        [fit | {"line": {"color": theme.DARK_GREY, "width": 1.5}}, points],
        ECI_AXIS_TITLE,
        format_gdp_title(scope.gdp_measure, suffix="(log scale)"),
        height=440,
        showlegend=False,
        yaxis=plots.create_log_axis(rows.gdp),
        annotations=plots.create_point_labels(
            labelled.eci, np.log10(labelled.gdp), labelled.location_name, x_fractions
        ),
        meta={"zoomable": True},
    )
