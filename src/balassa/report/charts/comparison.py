"""Charts that compare several locations."""

from balassa.core.database import read_sql
from balassa.report.chart import Chart
from balassa.report.charts.reasons import NO_AMOUNTS, explain_missing_eci
from balassa.report.plots import plot_entity_bars
from balassa.report.scope import Scope
from balassa.report.theme import GREY


def draw_compared_indicators(scope: Scope) -> Chart:
    caption = f"Complexity is that of {scope.year}. " if scope.dataset else ""
    caption += f"GDP per head is that of {scope.gdp_year}. " if scope.series else ""
    caption += "A dash means that there is no value."
    table = scope.fetch_table(read_sql("compared_indicators"))
    return Chart("The main figures", caption, None, table, is_wide=True, table_position="below")


def draw_compared_sectors(scope: Scope) -> Chart:
    title, colours = f"Their baskets by sector, {scope.year}", scope.sector_colours
    if not scope.has_amounts or not colours:
        return Chart(title, "" if scope.has_amounts else NO_AMOUNTS)
    table = scope.fetch_table(read_sql("compared_sectors"))
    locations = table.rows.drop_duplicates("location").reset_index()
    figure = plot_entity_bars(locations, "location", "share", "Share of its basket", ".0%")
    figure["data"] = [
        {
            **figure["data"][0],
            "x": rows.set_index("location").share.reindex(locations.location),
            "name": sector,
            "marker": {"color": colours.get(str(sector), GREY)},
            "hovertemplate": "%{hovertext}<br>%{fullData.name}: %{x:.1%}<extra></extra>",
        }
        for sector, rows in table.rows.groupby(table.rows.sector.fillna("No sector"))
    ]
    height = 120 + 44 * len(locations)
    figure["layout"] |= {"barmode": "stack", "height": height, "legend": {"traceorder": "normal"}}
    caption = "Each bar is a whole basket, whatever its size."
    return Chart(title, caption, figure, table, is_wide=True)


def draw_compared_products(scope: Scope) -> Chart:
    title = f"What sets each apart, {scope.year}"
    covered_codes = scope.fetch_frame(
        """select location from location_years
        where dataset = $dataset and year = $year and location in $compared"""
    ).location.tolist()
    if absent := [name for code, name in scope.compared_names.items() if code not in covered_codes]:
        return Chart(title, f"The dataset has no rows for {' or '.join(absent)} in {scope.year}.")
    table = scope.fetch_table(read_sql("compared_products"))
    if table.rows.pci.isna().all() or len(scope.compared) < 2:
        return Chart(title, explain_missing_eci(scope))
    caption = (
        f"The {scope.terms.products} in which just one of them specializes, the most complex first."
    )
    return Chart(title, caption, None, table, is_wide=True, table_position="below")
