"""Charts of one product: its exporters, its neighbours, its likely entrants and its PCI."""

import numpy as np

from balassa.core.database import read_sql
from balassa.queries.cache import Table
from balassa.report import plots, theme
from balassa.report.chart import Chart
from balassa.report.charts.maps import MAP_NOTE, plot_choropleth
from balassa.report.charts.rankings import describe_product_counts
from balassa.report.charts.reasons import explain_missing_eci, explain_missing_history
from balassa.report.charts.shortlist import describe_entry_backtest
from balassa.report.line_traces import create_line
from balassa.report.scope import Scope

_MAX_BARS = 15
_MAX_EXPORTERS = 23


def fetch_exporters(scope: Scope) -> Table:
    amounts = "value as exports, value / sum(value) over () as share, " * scope.has_amounts
    return scope.fetch_table(
        f"""select location, rca.location_name, {amounts}rca, is_present
        from rca left join exports using (dataset, year, location, product)
        where dataset = $dataset and year = $year and product = $product
        order by {"value" if scope.has_amounts else "rca"} desc, location"""
    )


def draw_product_exporters(scope: Scope) -> Chart:
    title = f"Who {scope.terms.select_term('exports', 'has')} it, {scope.year}"
    table = fetch_exporters(scope)
    shown = table.rows.head(_MAX_EXPORTERS)
    if shown.empty:
        return Chart(title, f"The dataset has no rows for it in {scope.year}.")
    axis = ("share", "Share of the total", ".1%") if scope.has_amounts else ("rca", "RCA", ".2f")
    marker = {"color": np.where(shown.is_present, theme.BLUE, theme.MID_GREY)}
    figure = plots.plot_entity_bars(shown, "location", *axis, marker=marker)
    caption = (
        "Those in blue specialize in it. Revealed comparative advantage (RCA) is its share of a "
        f"{scope.terms.location}'s basket, over its share of everyone's."
    )
    return Chart(title, caption, figure, table, is_wide=True, table_position="beside")


def draw_product_map(scope: Scope) -> Chart:
    title, table = f"Who specializes in it, {scope.year}", fetch_exporters(scope)
    rows = table.rows
    if rows.empty or not scope.terms.has_countries:
        return Chart(title, "")
    ticks = {"tickvals": [-1, 0, 1], "ticktext": ["0.1 or less", "1", "10 or more"]}
    scale = theme.create_colour_scale("RCA (log scale)", theme.SEQUENTIAL, -1, 1, **ticks)
    figure = plot_choropleth(rows, np.log10(rows.rca), map("RCA {:.2f}".format, rows.rca), scale)
    return Chart(title, f"Darker is more specialized. {MAP_NOTE}", figure, table, is_wide=True)


def fetch_neighbours(scope: Scope) -> Table:
    return scope.fetch_table(
        """select other_product, other_product_name, proximity from proximity
        where dataset = $dataset and year = $year and product = $product and proximity > 0
        order by round(proximity, 9) desc, other_product"""
    )


def draw_product_neighbours(scope: Scope) -> Chart:
    title, table = f"Its neighbours, {scope.year}", fetch_neighbours(scope)
    if table.rows.empty:
        reason = f"Its proximity to every other {scope.terms.product} is 0 or undefined."
        return Chart(title, explain_missing_eci(scope) or reason)
    shown = plots.strip_other_prefix(table.rows.head(_MAX_BARS))
    figure = plots.plot_entity_bars(shown, "product", "proximity", "Proximity (0 to 1)", ".2f")
    caption = (
        "Proximity is the summed product of two presence weights, over the larger of their sums."
        if scope.is_smooth
        else "At a proximity of 0.5, at least half of those that specialize in either "
        f"{scope.terms.product} also do in the other."
    )
    return Chart(title, caption, figure, table)


def draw_product_entrants(scope: Scope) -> Chart:
    title, terms = f"Who may be next, {scope.year}", scope.terms
    table = scope.fetch_table(read_sql("product_entrants"))
    shown = table.rows.head(_MAX_BARS)
    if shown.empty:
        reason = "It has no PCI in this year."
        if scope.year in _fetch_pci_history(scope).rows.year.tolist():
            reason = f"No ranked {terms.location} lacks it."
        return Chart(title, explain_missing_eci(scope) or reason)
    caption = f"Ranked {terms.locations} that do not yet specialize in it, "
    if shown.entry_probability.notna().any():
        axis = ("entry_probability", "Chance of specializing five years on", ".0%")
        caption += f"by their chance of entry; {describe_entry_backtest(scope)}."
    else:
        axis = ("rca", "RCA now", ".2f")
        caption += (
            "by how near their RCA has come. This is no forecast, and has not been tested on this "
            "data: `balassa build --forecast` makes one from a long panel."
        )
    return Chart(title, caption, plots.plot_entity_bars(shown, "location", *axis), table)


def _fetch_pci_history(scope: Scope) -> Table:
    return scope.fetch_table(
        """select year, pci, pci_rank from pci
        where dataset = $dataset and product = $product and pci is not null order by year"""
    )


def draw_pci_history(scope: Scope) -> Chart:
    title, table = "Its complexity over the years", _fetch_pci_history(scope)
    if len(table.rows) < 2:
        return Chart(title, explain_missing_history(scope, "It has a PCI in under two years."))
    pci = table.rows.set_index("year").pci
    line = create_line(pci, "PCI", ".2f", line={"width": 3})
    figure = plots.plot_time_series([line], pci.index, "PCI (standard deviations)", height=300)
    caption = f"PCI is relative to each year's {scope.terms.products}."
    return Chart(title, caption + describe_product_counts(scope), figure, table)
