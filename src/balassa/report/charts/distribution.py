"""Charts of the cross-country distribution of income over time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from balassa.core.database import read_sql
from balassa.core.formatting import format_count
from balassa.queries.cache import Table
from balassa.report import plots, theme
from balassa.report.chart import Chart
from balassa.report.labels import format_gdp_title
from balassa.report.line_traces import create_line
from balassa.report.scope import Scope

_LAGS = (1, 5, 10, 20)
_DASHES = ("solid", "dash", "dot", "dashdot")


def _fetch_sample_sizes(scope: Scope) -> pd.Series[int]:
    """Return the number of countries in each year that has enough of them to be plotted."""
    sizes: pd.Series[int] = scope.fetch_frame(
        "select year, count(*) as size from gdp where series = $series group by year order by year"
    ).set_index("year")["size"]
    # Maddison's series starts with centuries of few countries, broken by a few benchmark years.
    is_sparse = 3 * sizes < sizes.max()
    early_sparse_years = sizes.index[is_sparse & (sizes.index < sizes.idxmax())]
    return sizes[~is_sparse & (sizes.index >= max(early_sparse_years, default=0))]


def _fetch_moments(scope: Scope) -> Table:
    return scope.fetch_table(
        """select year, countries, mean, median, std, skewness, kurtosis from gdp_moments
        where series = $series order by year"""
    )


def _fetch_inequality(scope: Scope) -> Table:
    return scope.fetch_table(read_sql("inequality_history"))


def _label_samples(scope: Scope, column: str) -> tuple[dict[str, str], str]:
    """Return the legend for `column`, with the balanced panel if that differs, and a note on it."""
    locations = scope.gdp_terms.locations
    legend = {column: f"All {locations}"}
    balanced_count = int(_fetch_inequality(scope).rows.balanced_countries.fillna(0).max())
    if _fetch_sample_sizes(scope).nunique() == 1 or balanced_count < 2:
        return legend, ""
    legend[f"balanced_{column}"] = f"The same {balanced_count} throughout"
    return legend, f" Where the two samples part, {locations} joined or left."


def _draw_statistics(
    scope: Scope,
    table: Table,
    title: str,
    caption: str,
    y_title: str,
    legend: Mapping[str, str],
    number_format: str = ".2f",
) -> Chart:
    """Draw a line for each column in `legend` that has values."""
    rows = table.rows.set_index("year").reindex(_fetch_sample_sizes(scope).index)
    lines = [
        create_line(rows[column], legend[column], number_format, line={"dash": dash, "color": hue})
        for column, dash, hue in zip(legend, _DASHES, theme.PALETTE, strict=False)
        if rows[column].notna().any()
    ]
    if not lines:
        reason = f"The series has too few years or {scope.gdp_terms.locations} for this."
        return Chart(title, reason)
    figure = plots.plot_time_series(lines, rows.index, y_title, yaxis={"tickformat": ",~r"})
    return Chart(title, caption, figure, table)


def draw_gdp_level(scope: Scope) -> Chart:
    return _draw_statistics(
        scope,
        _fetch_moments(scope),
        "Level and spread of income",
        f"A mean far above the median shows a few rich {scope.gdp_terms.locations} above many "
        "poor.",
        format_gdp_title(scope.gdp_measure),
        {"mean": "Mean", "median": "Median", "std": "Standard deviation"},
        ",.0f",
    )


def draw_gdp_shape(scope: Scope) -> Chart:
    return _draw_statistics(
        scope,
        _fetch_moments(scope),
        "Shape of the distribution",
        "Both are 0 for a bell curve. The higher they are, the longer the tail of the rich.",
        "Coefficient (no unit)",
        {"skewness": "Skewness", "kurtosis": "Excess kurtosis"},
    )


def draw_gdp_entropy(scope: Scope) -> Chart:
    return _draw_statistics(
        scope,
        _fetch_inequality(scope),
        "Entropy of the histograms",
        "0 means that all share one income band, and 1 that they fill all 50 evenly.",
        "Entropy (0 to 1)",
        {"entropy": "Absolute bands", "relative_entropy": "Bands relative to the richest"},
    )


def draw_gdp_convergence(scope: Scope) -> Chart:
    legend, note = _label_samples(scope, "sigma")
    return _draw_statistics(
        scope,
        _fetch_inequality(scope),
        "Are incomes converging?",
        f"A falling line means that the ratios between incomes shrink.{note}",
        "Standard deviation of log GDP per head",
        legend,
    )


def draw_gini(scope: Scope) -> Chart:
    legend, note = _label_samples(scope, "gini")
    return _draw_statistics(
        scope,
        _fetch_inequality(scope),
        f"Inequality between {scope.gdp_terms.locations}",
        "0 means equal incomes, and 1 that one has all. Inequality within "
        f"{scope.gdp_terms.locations} is not counted.{note}",
        "Gini coefficient (0 to 1)",
        legend | {"weighted_gini": "Weighted by population, where known"},
        ".3f",
    )


def draw_sample_size(scope: Scope) -> Chart:
    label = scope.gdp_terms.locations.capitalize()
    title = f"{label} with a value"
    if _fetch_sample_sizes(scope).nunique() == 1:
        return Chart(title, "")
    caption = "Each statistic above is taken over these, so a step here can move it."
    table = _fetch_moments(scope)
    return _draw_statistics(scope, table, title, caption, label, {"countries": label}, "d")


def draw_rank_correlation(scope: Scope) -> Chart:
    return _draw_statistics(
        scope,
        scope.fetch_table(read_sql("rank_correlation_history")),
        f"How firmly {scope.gdp_terms.locations} keep their places",
        "Each year's income ranking against an earlier one. At 1, nobody has changed places.",
        "Spearman's rank correlation",
        {f"spearman_{lag}": f"{format_count(lag, 'year')} before" for lag in _LAGS},
        ".3f",
    )


def draw_gdp_histogram(scope: Scope) -> Chart:
    title = f"Income across {scope.gdp_terms.locations}"
    return _draw_histograms(scope, "absolute", title, format_gdp_title(scope.gdp_measure), ",.0f")


def draw_relative_gdp_histogram(scope: Scope) -> Chart:
    y_title = "GDP per head, as a share of the year's highest"
    return _draw_histograms(scope, "relative", "Income relative to the richest", y_title, ".0%")


def _draw_histograms(scope: Scope, scale: str, title: str, y_title: str, y_format: str) -> Chart:
    table = scope.fetch_table(
        """select year, bin, lower_bound, upper_bound, share from gdp_histogram
        where series = $series and scale = $scale order by year, bin""",
        scale=scale,
    )
    sizes, locations = _fetch_sample_sizes(scope), scope.gdp_terms.locations
    bins = table.rows.assign(midpoint=(table.rows.lower_bound + table.rows.upper_bound) / 2)
    shares = bins.pivot(index="midpoint", columns="year", values="share")[sizes.index]
    shares = shares.reindex(columns=range(sizes.index[0], sizes.index[-1] + 1))
    # The colour scale is logarithmic, because the lowest bin holds most countries.
    ticks = np.array([0.01, 0.03, 0.1, 0.3, 1])
    heatmap = {
        "type": "heatmap",
        "x": shares.columns,
        "y": shares.index,
        "z": np.log10(shares.where(shares > 0).to_numpy()).round(3),
        "customdata": shares.fillna(0).round(4).to_numpy(),
        "zmax": 0,
        "zmin": np.log10(0.5 / sizes.max()),
        "colorscale": theme.create_colour_scale("", theme.SEQUENTIAL)["colorscale"],
        "colorbar": {
            "tickvals": np.log10(ticks),
            "ticktext": [f"{tick:.0%}" for tick in ticks],
            "thickness": 10,
            "outlinewidth": 0,
        },
        "hoverongaps": False,
        "hovertemplate": f"%{{x}}, around %{{y:{y_format}}}<br>%{{customdata:.1%}} of {locations}"
        "<extra></extra>",
    }
    figure = plots.plot_time_series([heatmap], sizes.index, y_title, yaxis={"tickformat": y_format})
    caption = (
        "Each column is one year's histogram. The darker a cell, the larger the share of "
        f"{locations} in that band of income; white bands are empty."
    )
    return Chart(title, caption, figure, table)


def draw_lorenz_curves(scope: Scope) -> Chart:
    years, locations = _fetch_sample_sizes(scope).index, scope.gdp_terms.locations
    table = scope.fetch_table(
        """select year, location, location_name, country_share, income_share from gdp_lorenz
        where series = $series and year in $years order by year, country_share, location""",
        years=sorted({int(years[0]), int(years[len(years) // 2]), scope.gdp_year or 0}),
    )
    curves = [
        {
            "x": [0, *curve.country_share],
            "y": [0, *curve.income_share],
            "mode": "lines",
            "line": {"color": colour, "dash": dash},
            "name": f"{year} ({len(curve)} {locations})",
            "hovertext": ["none", *curve.location_name],
            "hovertemplate": f"Up to %{{hovertext}}<br>%{{x:.0%}} of {locations}, "
            "%{y:.1%} of income<extra></extra>",
        }
        for (year, curve), colour, dash in zip(
            table.rows.groupby("year"), theme.PALETTE, ("dot", "dash", "solid"), strict=False
        )
    ]
    equality = {"x": [0, 1], "y": [0, 1], "mode": "lines", "name": "Equality", "hoverinfo": "skip"}
    figure = plots.create_figure(
        [*curves, equality | {"line": {"color": theme.GREY}}],
        f"Share of {locations}, poorest first",
        "Share of the sum of GDP per head",
        xaxis={"tickformat": ".0%"},
        yaxis={"tickformat": ".0%"},
    )
    caption = "The further a curve sags below the diagonal, the more unequal the incomes."
    return Chart("Lorenz curves", caption, figure, table)
