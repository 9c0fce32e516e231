"""Charts that decompose the change in one location's ECI."""

import pandas as pd

from balassa.queries.cache import Table
from balassa.report import plots
from balassa.report.chart import Chart
from balassa.report.charts.rankings import fetch_product_counts
from balassa.report.charts.reasons import explain_missing_eci, explain_missing_history
from balassa.report.scope import Scope

_SPAN_YEARS = 10
_MAX_BARS = 12
_ENTRY_RULE = (
    "One counts as new if the location specializes in it now, and its revealed comparative "
    "advantage (RCA) over up to three years has risen from under 0.5 to at least 1."
)


def _select_earlier_year(scope: Scope) -> int | None:
    """Return the comparable year nearest to `_SPAN_YEARS` back, preferring equal product counts."""
    product_counts = fetch_product_counts(scope)
    current_count, target_year = product_counts.get(scope.year, 0), (scope.year or 0) - _SPAN_YEARS
    years = scope.fetch_frame(
        """select earlier_year from eci_changes
        where dataset = $dataset and year = $year and location = $location
            and eci_change is not null order by earlier_year"""
    ).earlier_year.tolist()
    is_similar = (product_counts - current_count).abs() <= 0.05 * product_counts
    similar_years = [year for year in years if is_similar[year]]
    return min(similar_years or years, key=lambda year: abs(target_year - year), default=None)


def fetch_eci_change(scope: Scope) -> Table:
    return scope.fetch_table(
        """select earlier_year, year, earlier_eci, later_eci, eci_change, from_rescoring,
            from_entries, from_exits
        from eci_changes where dataset = $dataset and year = $year and location = $location
            and earlier_year = $earlier_year""",
        earlier_year=_select_earlier_year(scope),
    )


def _explain_missing_change(scope: Scope) -> str:
    reason = explain_missing_eci(scope) or f"No year before {scope.year} can be compared with it."
    return explain_missing_history(scope, reason)


def draw_eci_change(scope: Scope) -> Chart:
    title, table = "Why its complexity moved", fetch_eci_change(scope)
    if table.rows.empty:
        return Chart(title, _explain_missing_change(scope))
    [row], products = table.rows.to_dict("records"), scope.terms.products
    components = pd.Series(
        {
            "Its old basket, scored anew": row["from_rescoring"],
            f"{products.capitalize()} gained": row["from_entries"],
            f"{products.capitalize()} lost": row["from_exits"],
            "The whole change": row["eci_change"],
        }
    )
    figure = plots.plot_bars(components.index.to_series(), components, "Change in ECI", ".2f")
    figure["layout"]["height"] = 230
    caption = (
        f"Its score went from {row['earlier_eci']:z.2f} to {row['later_eci']:z.2f}. Scoring anew "
        f"is the effect of changes in the complexity of its earlier {products}. Losing {products} "
        "that are less complex than its average raises the score."
    )
    return Chart(f"{title}, {row['earlier_year']}–{scope.year}", caption, figure, table)


def draw_new_products(scope: Scope) -> Chart:
    title, earlier_year = f"New {scope.terms.products}", _select_earlier_year(scope)
    if not earlier_year:
        return Chart(title, _explain_missing_change(scope))
    table = scope.fetch_table(
        """select product, product_name, earlier_rca, rca, exports from new_products
        where dataset = $dataset and year = $year and location = $location
            and earlier_year = $earlier_year
        order by exports desc, rca desc, product""",
        earlier_year=earlier_year,
    )
    title, shown = f"{title} since {earlier_year}", table.rows.head(_MAX_BARS)
    if shown.empty:
        return Chart(title, f"There are none. {_ENTRY_RULE}")
    if scope.has_amounts:
        x_title = f"{scope.amount_title}, {scope.year}"
        figure = plots.plot_entity_bars(shown, "product", "exports", x_title, ",.0f")
    else:
        figure = plots.plot_entity_bars(shown, "product", "rca", "RCA", ".2f")
    caption = f"It has gained {scope.terms.format_product_count(len(table.rows))}. {_ENTRY_RULE}"
    return Chart(title, caption, figure, table)
