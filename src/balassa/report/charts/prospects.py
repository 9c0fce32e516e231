"""Charts of one location's income: its growth projection and its peers."""

import numpy as np

from balassa.queries.cache import Table
from balassa.queries.entities import extract_entities
from balassa.report import plots, theme
from balassa.report.chart import Chart
from balassa.report.charts.clusters import fetch_cluster_members
from balassa.report.charts.incomes import plot_gdp_paths
from balassa.report.charts.reasons import explain_missing_series_result
from balassa.report.labels import format_gdp_title
from balassa.report.line_traces import create_line, create_location_lines
from balassa.report.scope import Scope

_PEER_COUNT = 5
_HISTORY_YEARS = 30
# A projection that uses no trade data has a NULL dataset.
_SCOPE_FILTER = "series = $series and (dataset = $dataset or dataset is null)"


def _get_projection_filter(scope: Scope) -> str:
    """Select one projection: first one that ends after the series does, then one with trade."""
    dataset = scope.fetch_value(
        f"""select dataset from growth_projections where {_SCOPE_FILTER} and location = $location
        order by end_year > (select max(year) from gdp where series = $series) desc,
            dataset is null"""
    )
    return f"series = $series and dataset {'= $dataset' if dataset else 'is null'}"


def fetch_projection(scope: Scope) -> Table:
    return scope.fetch_table(
        f"""select * exclude (dataset, series, version) from growth_projections
        where {_get_projection_filter(scope)} and location = $location"""
    )


def draw_growth_projection(scope: Scope) -> Chart:
    table = fetch_projection(scope)
    if table.rows.empty:
        return Chart("Growth projection", f"There is none: {_explain_missing_projection(scope)}.")
    [row] = table.rows.to_dict("records")
    start, end = row["year"], row["end_year"]
    history = scope.fetch_frame(
        """select year, value from gdp
        where series = $series and location = $location and year >= $first_year""",
        first_year=start - _HISTORY_YEARS,
    ).set_index("year")
    years = np.arange(start, end + 1)
    rates = [row[column] for column in ("growth_lower", "projected_growth", "growth_upper")]
    lower, central, upper = (row["gdp"] * (1 + rate) ** (years - start) for rate in rates)
    interval = {
        "x": np.r_[years, years[::-1]],
        "y": np.r_[upper, lower[::-1]],
        "mode": "none",
        "fill": "toself",
        "fillcolor": "rgba(213, 94, 0, 0.15)",
        "name": "90% interval",
        "hoverinfo": "skip",
    }
    projection = {
        "x": years,
        "y": central,
        "mode": "lines",
        "line": {"color": theme.ORANGE, "dash": "dash"},
        "name": "Projection",
        "hovertemplate": "%{x}: %{y:,.0f}<extra></extra>",
    }
    recorded = create_line(history.value, "Recorded", ",.0f", line={"color": theme.BLUE})
    figure = plots.create_figure(
        [interval, projection, recorded],
        y_title=format_gdp_title(scope.gdp_measure),
        yaxis={"tickformat": ",~r"},
    )
    caption = (
        f"As of {start}, the model ({row['predictors']}) gives {rates[1]:z.1%} a year, with a 90% "
        f"interval from {rates[0]:z.1%} to {rates[2]:z.1%}; {describe_growth_backtest(scope)}."
    )
    if error := _fetch_backtest_errors(scope).get("without trade"):
        caption += f" Without “{scope.dataset}” it missed by {error:.2f}."
    return Chart(f"Growth projection, {start}–{end}", caption, figure, table)


def _explain_missing_projection(scope: Scope) -> str:
    version = scope.fetch_row(
        f"""select dataset, year, outcome from versions
        where {_SCOPE_FILTER} and result = 'growth' and is_current order by dataset nulls first"""
    )
    if version.get("outcome") == "solved":
        required = "a rank or a GDP" if version["dataset"] else "a GDP"
        return f"it lacks {required} in {version['year']}, from which the projections start"
    return str(version.get("outcome", "none is built for this series with this dataset"))


def _fetch_backtest_errors(scope: Scope) -> dict[str, float]:
    """Return each model's mean absolute error, in percentage points."""
    rows = scope.fetch_frame(
        f"""select model, mae, forecasts_with_trade from growth_backtest_summary
        where {_get_projection_filter(scope)}"""
    )
    if not rows.forecasts_with_trade.any():
        rows = rows[rows.model != "without trade"]
    return dict(zip(rows.model, 100 * rows.mae, strict=True))


def describe_growth_backtest(scope: Scope) -> str:
    if not (errors := _fetch_backtest_errors(scope)):
        return "this projection has no backtest"
    return (
        f"across all past forecasts this method missed by {errors['projection']:.2f} points a "
        f"year on average, against {errors['naive']:.2f} for a naive forecast"
    )


def draw_gdp_peers(scope: Scope) -> Chart:
    title, members = "Its income peers", fetch_cluster_members(scope).rows
    if members.empty:
        return Chart(title, explain_missing_series_result(scope, "clustering"))
    if not (records := members[members.location == scope.location].to_dict("records")):
        return Chart(title, _explain_unclustered(scope))
    cluster, first_year, last_year = (records[0][key] for key in ("cluster", "first_year", "year"))
    members = members[members.cluster == cluster]
    sql = """select year, location, location_name, value as gdp from gdp
        where series = $series and location in $locations
            and year between $first_year and $last_year
        order by location, year"""
    period = {"first_year": first_year, "last_year": last_year}
    rows = scope.fetch_frame(sql, locations=list(members.location), **period)
    logs = rows.assign(log=np.log(rows.gdp)).pivot(index="year", columns="location", values="log")
    distances = logs.sub(logs[scope.location], axis=0).abs().mean().drop(scope.location)
    codes = [str(scope.location), *distances.dropna().nsmallest(_PEER_COUNT).index]
    table = scope.fetch_table(sql, locations=codes, **period)
    names = dict(zip(members.location, members.location_name, strict=True))
    lines = create_location_lines(table.rows, "gdp", {code: names[code] for code in codes}, ",.0f")
    for line in lines:
        line["line"]["width"] = 1.5
    lines[0]["line"] = {"color": theme.TEXT_COLOUR, "width": 4}
    size = scope.gdp_terms.format_location_count(len(members))
    caption = f"It is in cluster {cluster}, of {size}."
    if len(codes) > 1:
        caption += (
            " These are the members whose income was nearest to its own, in ratio, averaged over "
            "the years."
        )
    groups = {f"All of cluster {cluster}": extract_entities(members)}
    return Chart(title, caption, plot_gdp_paths(scope, lines, table.rows), table, groups=groups)


def _explain_unclustered(scope: Scope) -> str:
    reason = scope.fetch_value(
        """select min(reason) from exclusions
        where series = $series and dataset is null and location = $location
        and contains(reason, 'cluster')"""
    )
    return f"It is in no cluster: {reason or 'it has no values in the clustered years'}."
