"""Charts of the series' default clustering of income paths."""

from itertools import cycle

import numpy as np

from balassa.core.database import read_sql
from balassa.queries.cache import Table
from balassa.queries.entities import extract_entities
from balassa.report import plots
from balassa.report.chart import Chart
from balassa.report.charts.incomes import plot_gdp_paths
from balassa.report.charts.reasons import explain_missing_series_result
from balassa.report.labels import format_gdp_title, truncate_label
from balassa.report.line_traces import create_line, create_member_lines
from balassa.report.scope import Scope
from balassa.report.theme import BLUE, ORANGE, PALETTE

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")


def fetch_cluster_members(scope: Scope) -> Table:
    return scope.fetch_table(
        """select cluster, location, location_name, is_medoid, mean_gdp, aar, first_year, year
        from gdp_clusters where series = $series and is_default and is_best
        order by cluster, location_name"""
    )


def draw_cluster_paths(scope: Scope) -> Chart:
    title, members = "Income paths by cluster", fetch_cluster_members(scope).rows
    if members.empty:
        return Chart(title, explain_missing_series_result(scope, "clustering"))
    first, last = int(members.first_year[0]), int(members.year[0])
    table = scope.fetch_table(read_sql("cluster_gdp_paths"), first_year=first, last_year=last)
    rows, groups = table.rows, {}
    colours = members.cluster.map(lambda cluster: PALETTE[cluster % len(PALETTE)])
    lines = create_member_lines(rows, "gdp", dict(zip(members.location, colours, strict=True)))
    for cluster, group in members.assign(colour=colours).groupby("cluster"):
        [medoid] = group[group.is_medoid].to_dict("records")
        path = rows[rows.location == medoid["location"]].set_index("year").gdp
        name = truncate_label(f"Cluster {cluster}: {medoid['location_name']}", 36)
        lines.append(
            create_line(path, name, ",.0f", line={"color": medoid["colour"], "width": 3.5})
        )
        groups[f"Cluster {cluster}, of {len(group):,}"] = extract_entities(group)
    caption = (
        f"{scope.gdp_terms.locations.capitalize()} are grouped by how closely their incomes "
        "overlap, year by year. The bold line is each cluster's medoid: its most typical member."
    )
    title, figure = f"{title}, {first}–{last}", plot_gdp_paths(scope, lines, rows, height=480)
    return Chart(title, caption, figure, table, is_wide=True, search="location", groups=groups)


def draw_cluster_growth(scope: Scope) -> Chart:
    growth = "nominal growth" if scope.series_info["prices"] == "current" else "growth"
    title, table = f"Average income against average {growth}", fetch_cluster_members(scope)
    if table.rows.empty:
        return Chart(title, explain_missing_series_result(scope, "clustering"))
    if table.rows.aar.isna().all():
        return Chart(title, "Growth needs two consecutive years.")
    traces = [
        {
            "x": group.mean_gdp,
            "y": group.aar,
            "name": f"Cluster {cluster}",
            "mode": "markers",
            "marker": {"color": colour, "symbol": symbol, "size": 7, "opacity": 0.8},
            "hovertext": group.location_name,
            "hovertemplate": f"%{{hovertext}}<br>Mean %{{x:,.0f}}, {growth} %{{y:.1%}} a year"
            "<extra></extra>",
            **plots.link_entities(group, "location"),
        }
        for (cluster, group), colour, symbol in zip(
            table.rows.groupby("cluster"), cycle(PALETTE), cycle(_SYMBOLS)
        )
    ]
    figure = plots.create_figure(
        traces,
        format_gdp_title(scope.gdp_measure, "Mean GDP per head", "(log scale)"),
        f"Average annual {growth} (AAR)",
        xaxis=plots.create_log_axis(table.rows.mean_gdp),
        yaxis={"tickformat": ".1~%"},
        meta={"zoomable": True},
    )
    caption = (
        f"Each dot is a {scope.gdp_terms.location} over the clustered years: richer to the right, "
        "faster upwards."
    )
    return Chart(title, caption, figure, table)


def draw_cluster_scores(scope: Scope) -> Chart:
    table = scope.fetch_table(
        """select k, cost, silhouette, is_best from gdp_cluster_scores
        where series = $series and is_default order by k"""
    )
    title, scores = "How many clusters?", table.rows
    if not scores.is_best.any():
        return Chart(title, explain_missing_series_result(scope, "clustering"))
    marker = {"color": np.where(scores.is_best, ORANGE, BLUE), "size": 5 + 7 * scores.is_best}
    lines = [
        {
            "x": scores.k,
            "y": scores[column],
            "yaxis": axis,
            "mode": "lines+markers",
            "line": {"color": BLUE},
            "marker": {**marker, "opacity": 1},
            "hovertemplate": f"%{{x}} clusters: {column} %{{y:.3f}}<extra></extra>",
        }
        for column, axis in (("silhouette", "y"), ("cost", "y2"))
    ]
    figure = plots.create_figure(
        lines,
        "Number of clusters, k",
        "Silhouette (−1 to 1)",
        showlegend=False,
        xaxis=plots.create_integer_axis(scores.k),
        yaxis={"domain": [0, 0.46]},
        yaxis2={"domain": [0.54, 1], "title": {"text": "Cost (total distance)"}},
    )
    caption = (
        "Cost falls as clusters are added, and the silhouette peaks where they are most distinct. "
        f"The large dot is the chosen number, {scores.k[scores.is_best].iloc[0]}."
    )
    return Chart(title, caption, figure, table)
