"""Charts of one location's diversification opportunities, with their backtest."""

import textwrap

import numpy as np

from balassa.core.database import read_sql
from balassa.queries.cache import Table
from balassa.report import plots, theme
from balassa.report.chart import Chart
from balassa.report.charts.reasons import explain_missing_eci
from balassa.report.labels import wrap_labels
from balassa.report.scope import Scope

_TOP_COUNT = 15
_MAX_LABELS = 6
# With fewer products, any top ten holds most candidates, so precision at 10 separates no methods.
_MIN_PRODUCTS_FOR_TOP_TEN = 50


def fetch_candidates(scope: Scope) -> Table:
    return scope.fetch_table(read_sql("opportunity_candidates"))


def fetch_shortlist(scope: Scope) -> Table:
    """Filter the cached candidates, since `ranked_opportunities` is expensive to query."""
    table = fetch_candidates(scope)
    sql = (
        f"select * exclude (screened_out) from (\n{textwrap.indent(table.sql, '    ')}\n)\n"
        "where screened_out is null order by opportunity_rank, product"
    )
    return Table(table.rows[table.rows.screened_out.isna()].drop(columns="screened_out"), sql)


def describe_entry_backtest(scope: Scope) -> str:
    """Compare the entry forecast with the baseline that ranks candidates by current RCA."""
    models = {row["model"]: row for row in scope.fetch_rows(read_sql("entry_backtest_means"))}
    if not {"forecast", "rca"} <= models.keys():
        return "the data has too few years to test the entry forecast on the past"
    forecast, baseline = models["forecast"], models["rca"]
    prefix = f"in tests on {forecast['first_year']}–{forecast['last_year']},"
    if len(scope.products) < _MIN_PRODUCTS_FOR_TOP_TEN:
        return (
            f"{prefix} the entry forecast had an average precision of {forecast['overall']:.2f} "
            f"out of 1, against {baseline['overall']:.2f} for present RCA alone"
        )
    return (
        f"{prefix} {forecast['top_ten']:.0%} of the entry forecast's ten likeliest were taken up "
        f"five years on, against {baseline['top_ten']:.0%} of the ten with the highest RCA"
    )


def describe_shortlist_backtest(scope: Scope) -> str:
    if fetch_shortlist(scope).rows.entry_probability.notna().any():
        return describe_entry_backtest(scope)
    return "the list has no track record on this data"


def _explain_empty_shortlist(scope: Scope) -> str:
    if len(counts := fetch_candidates(scope).rows.screened_out.value_counts()):
        reasons = "; ".join(f"{reason} ({count:,})" for reason, count in counts.items())
        return f"Every candidate is screened out: {reasons}."
    reason = f"It lacks no classified {scope.terms.product} that has a PCI."
    return explain_missing_eci(scope) or reason


def draw_opportunities(scope: Scope) -> Chart:
    terms, table = scope.terms, fetch_shortlist(scope)
    title = f"What it could {terms.select_term('export', 'take up')} next, {scope.year}"
    if table.rows.empty:
        return Chart(title, _explain_empty_shortlist(scope))
    top = table.rows.head(_TOP_COUNT)
    x_title = f"Score (0 is the average {terms.product} that it lacks)"
    figure = plots.plot_entity_bars(top, "product", "score", x_title, ".2f")
    backtest = describe_shortlist_backtest(scope)
    feasibility = (
        "the forecast chance of entry"
        if top.entry_probability.notna().any()
        else "its present RCA, and density: nearness to what it has"
    )
    has_sizes = top.world_exports.notna().any()
    size = "its overall size" if has_sizes else "not its size, which is unknown"
    caption = (
        f"The candidates are the classified {terms.products} with a PCI in which it does not "
        f"specialize. Of its {len(fetch_candidates(scope).rows):,}, {len(table.rows):,} would "
        f"raise its ECI and pass the other screens. The score adds feasibility ({feasibility}) "
        f"and the prize (each one's complexity, what it opens up, and {size}). "
        f"{backtest[0].upper()}{backtest[1:]}. A likely entry is no proof that a policy will work."
    )
    return Chart(title, caption, figure, table, is_wide=True, table_position="below")


def draw_opportunity_map(scope: Scope) -> Chart:
    title, table = "Feasibility against the prize", fetch_candidates(scope)
    rows, shortlist = table.rows, table.rows[table.rows.screened_out.isna()]
    if rows.empty:
        return Chart(title, _explain_empty_shortlist(scope))
    top = shortlist[:_TOP_COUNT]
    traces = [
        {
            "x": group.feasibility.round(3),
            "y": group.prize.round(3),
            "name": name,
            "mode": "markers",
            "marker": {"color": colour, "size": size},
            "hovertext": wrap_labels(group.product_name),
            "customdata": group.screened_out.fillna("on the shortlist"),
            "hovertemplate": "%{hovertext}<br>Feasibility %{x:.2f}, prize %{y:.2f}<br>"
            "%{customdata}<extra></extra>",
            **plots.link_entities(group, "product"),
        }
        for group, name, colour, size in (
            (rows.dropna(subset="screened_out"), "Screened out", theme.GREY, 5),
            (shortlist[_TOP_COUNT:], "Shortlisted", "#8FC3E4", 5),
            (top, f"The best {len(top)}", theme.ORANGE, 10),
        )
        if len(group)
    ]
    labelled = top[:_MAX_LABELS]
    x_fractions = (labelled.feasibility - rows.feasibility.min()) / (np.ptp(rows.feasibility) or 1)
    figure = plots.create_figure(
        traces,
        "Feasibility",
        "Prize",
        height=440,
        showlegend=True,
        annotations=plots.create_point_labels(
            labelled.feasibility, labelled.prize, labelled.product_name, x_fractions
        ),
        meta={"zoomable": True},
    )
    caption = (
        f"{scope.terms.products.capitalize()} to the right are easier for it to enter, and "
        "those at the top are worth more. The rows say why each grey one is screened out."
    )
    return Chart(title, caption, figure, table, is_wide=True, search="product")
