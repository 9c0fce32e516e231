"""Charts of the ECI and PCI rankings, and of their history."""

import pandas as pd

from balassa.core.database import read_sql
from balassa.queries.cache import Table
from balassa.report import plots, theme
from balassa.report.chart import Chart
from balassa.report.charts.reasons import explain_missing_eci, explain_missing_history
from balassa.report.labels import truncate_label
from balassa.report.line_traces import BACKGROUND_STYLE, create_line, create_location_lines
from balassa.report.scope import Scope

ECI_AXIS_TITLE = "ECI (standard deviations from the mean)"
_RANK_AXIS_TITLE = "Rank (1 is the most complex)"
_CHANGE_SPAN_YEARS = 10


def fetch_product_counts(scope: Scope) -> pd.Series[int]:
    """Return the number of products that have a PCI, by year."""
    sql = "select year, count(pci) as size from pci where dataset = $dataset group by year"
    return scope.fetch_frame(sql).set_index("year")["size"]


def describe_product_counts(scope: Scope) -> str:
    """Warn if the product count varies, as in early WTO years, since that also changes ECI."""
    counts = fetch_product_counts(scope)
    minimum, maximum = counts[counts > 0].min(), counts.max()
    if minimum >= 0.9 * maximum:
        return ""
    return (
        f" The years have from {minimum:,} to {maximum:,} {scope.terms.products}, which also moves "
        "the scores."
    )


def fetch_eci_ranking(scope: Scope) -> Table:
    return scope.fetch_table(read_sql("eci_ranking"))


def draw_eci_ranking(scope: Scope) -> Chart:
    title, table = f"Economic complexity ranking, {scope.year}", fetch_eci_ranking(scope)
    if table.rows.empty:
        return Chart(title, explain_missing_eci(scope))
    shown, terms = plots.abridge_ranking(table.rows, "eci_rank"), scope.terms
    caption = (
        f"The ranking has {terms.format_location_count(len(table.rows))}. The Economic Complexity "
        f"Index (ECI) is high for those that specialize in the same {terms.products} as other "
        "complex ones. Diversity "
    ) + (
        f"sums RCA / (1 + RCA) over the {terms.products}."
        if scope.is_smooth
        else f"counts the {terms.products} in which each specializes."
    )
    errors = None
    if shown.eci_lower.notna().any():
        caption += " Whiskers are 95% intervals."
        above, below = shown.eci_upper - shown.eci, shown.eci - shown.eci_lower
        errors = {"array": above, "arrayminus": below, "thickness": 1, "width": 2}
    figure = plots.plot_entity_bars(shown, "location", "eci", ECI_AXIS_TITLE, ".2f", error_x=errors)
    return Chart(title, caption, figure, table, is_wide=True, table_position="beside")


def draw_unranked_locations(scope: Scope) -> Chart:
    title, table = f"Not ranked, {scope.year}", scope.fetch_table(read_sql("unranked_locations"))
    if table.rows.empty or fetch_eci_ranking(scope).rows.empty:
        return Chart(title, "")
    caption = (
        f"The index is estimated without {scope.terms.format_location_count(len(table.rows))}. "
        "A projected ECI is on the same scale, but may rest on very little."
    )
    return Chart(title, caption, None, table, is_wide=True, table_position="below")


def draw_product_ranking(scope: Scope) -> Chart:
    terms = scope.terms
    title = f"The most and least complex {terms.products}, {scope.year}"
    scores = scope.fetch_table(
        """select pci_rank, product, product_name, pci from pci
        where dataset = $dataset and year = $year and pci is not null order by pci_rank, product"""
    )
    table = scope.join_sectors(scores, "pci_rank, product", classified_only=True)
    if table.rows.empty:
        return Chart(title, explain_missing_eci(scope))
    shown = plots.select_extremes(table.rows, 12, 11)
    figure = plots.plot_entity_bars(shown, "product", "pci", "PCI (standard deviations)", ".2f")
    caption = (
        f"{terms.select_term('The Product Complexity Index', 'Complexity')} (PCI) is high for "
        f"{terms.products} found mostly in complex {terms.locations}. The ranking has "
        f"{terms.format_product_count(len(table.rows))}, the unclassified aside."
    )
    return Chart(title, caption, figure, table, is_wide=True, table_position="beside")


def draw_eci_history(scope: Scope) -> Chart:
    return _draw_history(scope, "eci")


def draw_rank_history(scope: Scope) -> Chart:
    return _draw_history(scope, "eci_rank")


def _draw_history(scope: Scope, column: str) -> Chart:
    """Draw `column` for the compared locations, or for all, with the notable ones in colour."""
    is_rank, locations = column == "eci_rank", scope.terms.locations
    title = f"{'Ranks' if is_rank else 'Economic complexity'} over the years"
    location_filter = " and location in $compared" if scope.compared else ""
    table = scope.fetch_table(
        f"""select year, location, location_name, eci_rank, eci from eci
        where dataset = $dataset and eci is not null{location_filter}
        order by year, eci_rank, location"""
    )
    rows = table.rows
    if rows.year.nunique() < 2:
        subject = "They are" if scope.compared else f"The {locations} are"
        return Chart(title, explain_missing_history(scope, f"{subject} ranked in under two years."))
    legend = scope.compared_names or _label_notable_locations(scope, rows, column)
    reference = scope.dataset_info["reference"]
    peers = f"“{reference}”" if reference and not is_rank else f"ranked {locations}"
    caption = "" if scope.compared else "The leaders and the largest movers are in colour. "
    caption += (
        f"{'A rank' if is_rank else 'ECI'} is relative to each year's {peers}, so a line can fall "
        f"because others have risen or joined.{describe_product_counts(scope)}"
    )
    figure = plots.plot_time_series(
        create_location_lines(rows, column, legend, "d" if is_rank else ".2f"),
        rows.year,
        _RANK_AXIS_TITLE if is_rank else ECI_AXIS_TITLE,
        height=460,
        showlegend=True,
        meta=None if scope.compared else {"backgroundStyle": BACKGROUND_STYLE},
        yaxis=plots.create_rank_axis(int(rows.eci_rank.max())) if is_rank else {},
    )
    if scope.compared:
        return Chart(title, caption, figure, table)
    return Chart(title, caption, figure, table, is_wide=True, search="location")


def _label_notable_locations(scope: Scope, rows: pd.DataFrame, column: str) -> dict[str, str]:
    """Return legend labels, by code, for the top three and the largest rise and fall."""
    names, years = dict(zip(rows.location, rows.location_name, strict=True)), rows.year.unique()
    end = min(years, key=lambda year: abs(year - (scope.year or 0)))
    start = min(year for year in years if year >= end - _CHANGE_SPAN_YEARS)
    before, after = (rows[rows.year == year].set_index("location")[column] for year in (start, end))
    legend = {code: names[code] for code in after.index[:3]}
    gains = (after.astype(float) - before).dropna().round(9) * (-1 if column == "eci_rank" else 1)
    for direction, changes in (("rise", gains[gains > 0]), ("fall", -gains[gains < 0])):
        if len(changes):
            name = truncate_label(names[changes.idxmax()], 22)
            extent = "joint largest" if (changes == changes.max()).sum() > 1 else "largest"
            legend[changes.idxmax()] = f"{name} ({extent} {direction}, {start}–{end})"
    return legend


def draw_location_rank(scope: Scope) -> Chart:
    title, table = "Its rank over the years", scope.fetch_table(read_sql("location_rank_history"))
    rows = table.rows.set_index("year")
    if rows.eci_rank.count() < 2:
        return Chart(title, explain_missing_history(scope, "It is ranked in under two years."))
    dotted = {"color": theme.DARK_GREY, "dash": "dot"}
    lines = [
        create_line(rows.eci_rank, "Its rank by ECI", "d", line={"width": 3}),
        create_line(rows.ranked, "Number ranked", "d", line=dotted),
    ]
    y_axis = plots.create_rank_axis(int(rows.ranked.max()))
    figure = plots.plot_time_series(lines, rows.index, _RANK_AXIS_TITLE, yaxis=y_axis)
    caption = (
        f"Higher is more complex. The dotted line is the number of ranked {scope.terms.locations}."
    )
    return Chart(title, caption + describe_product_counts(scope), figure, table)
