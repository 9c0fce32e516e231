"""The product space: the network of products, linked by proximity."""

import numpy as np
import pandas as pd

from balassa.queries.cache import Table
from balassa.report import plots, theme
from balassa.report.chart import Chart, Trace
from balassa.report.charts.reasons import explain_missing_result
from balassa.report.charts.shortlist import fetch_shortlist
from balassa.report.labels import wrap_labels
from balassa.report.network_layout import compute_positions
from balassa.report.scope import Scope

# Edges per product in addition to the spanning tree. More would make the graph unreadable.
_EXTRA_EDGE_RATIO = 0.5
_MAX_LABELS = 22
_MAX_OPPORTUNITIES = 10
_ABSENT_MARKER = {"color": "#E6E9ED", "line": {"color": "#B4BCC6", "width": 0.5}}
_RING_MARKER = {
    "size": 20,
    "color": "rgba(0, 0, 0, 0)",
    "line": {"color": theme.TEXT_COLOUR, "width": 3},
}
_OPPORTUNITY_MARKER = {
    "symbol": "diamond",
    "size": 11,
    "color": theme.TEXT_COLOUR,
    "line": {"color": "white", "width": 1},
}


def draw_product_space(scope: Scope) -> Chart:
    title, table = f"The {scope.terms.product} space, {scope.year}", _fetch_nodes(scope)
    edge_year = scope.fetch_value(
        """select year from product_space where dataset = $dataset
        group by year order by abs(year - $year), year limit 1"""
    )
    if edge_year is None or table.rows.pci.isna().all():
        reason = explain_missing_result(scope, "complexity")
        return Chart(title, reason or explain_missing_result(scope, "product_space"))
    positions, edge_trace = _lay_out_network(scope, edge_year)
    nodes = table.rows.merge(positions, on="product")
    nodes["size"] = _compute_marker_sizes(nodes.total)
    traces, emphasized = _create_node_traces(scope, nodes)
    font = {"weight": 700, "size": 14 if scope.product else 11}
    other_nodes = _select_labelled_nodes(scope, nodes, emphasized["product"])
    figure = plots.create_figure(
        [edge_trace, *traces],
        height=700 if len(nodes) > 60 else 480,
        xaxis=plots.HIDDEN_AXIS,
        yaxis=plots.HIDDEN_AXIS,
        legend={"itemsizing": "constant"},
        annotations=_create_labels(emphasized, **font) + _create_labels(other_nodes, size=11),
        meta={"zoomable": True, "scalesMarkers": True},
    )
    caption = (
        f"Each dot is {scope.terms.select_term('a product', 'an activity')}, linked to those of "
        "highest proximity. Only the links carry meaning, not the directions."
    )
    if scope.has_amounts:
        caption += " A dot's size grows with its total in the dataset."
    if scope.location:
        caption += f" {scope.location_name} specializes in the coloured ones."
    if edge_year != scope.year:
        caption += (
            f" The links are those of {edge_year}: `balassa build --extras all` adds other years'."
        )
    return Chart(title, caption, figure, table, is_wide=True, search="product")


def _fetch_nodes(scope: Scope) -> Table:
    amount = "value" if scope.has_amounts else "null::double"
    location_columns = ", exports, rca, coalesce(is_present, false) as is_present"
    location_join = """
        left join (
            select product, rca, is_present from rca
            where dataset = $dataset and year = $year and location = $location
        ) using (product)"""
    table = scope.fetch_table(
        f"""select product, product_name, pci, total{location_columns if scope.location else ""}
        from pci left join (
            select product, sum({amount}) as total,
                sum({amount}) filter (location = $location) as exports
            from exports where dataset = $dataset and year = $year group by product
        ) using (product){location_join if scope.location else ""}
        where dataset = $dataset and year = $year order by product"""
    )
    return scope.join_sectors(table, "product")


def _lay_out_network(scope: Scope, year: int) -> tuple[pd.DataFrame, Trace]:
    """Return each product's coordinates, and one trace of all edges, separated by NaN."""
    edges = scope.fetch_frame(
        """select product, other_product, is_in_tree from product_space
        where dataset = $dataset and year = $year
        order by is_in_tree desc, round(proximity, 9) desc, product, other_product""",
        year=year,
    )
    edges = edges.head(int(edges.is_in_tree.sum() * (1 + _EXTRA_EDGE_RATIO)))
    indexes, codes = pd.factorize(pd.concat([edges["product"], edges.other_product]), sort=True)
    pairs = indexes.reshape(2, -1).T
    points = compute_positions(len(codes), pairs)
    path = np.insert(points[pairs], 2, complex(np.nan, np.nan), axis=1).ravel()
    trace = {"x": path.real, "y": path.imag, "mode": "lines", "hoverinfo": "skip"}
    trace |= {"line": {"color": theme.GREY, "width": 0.7}, "showlegend": False}
    return pd.DataFrame({"product": codes, "x": points.real, "y": points.imag}), trace


def _compute_marker_sizes(amounts: pd.Series[float]) -> pd.Series[float]:
    median_size = float(np.clip(250 / len(amounts) ** 0.5, 3.5, 18))
    scale = (amounts / amounts.median()) ** 0.18
    return (median_size * scale.fillna(1).clip(0.7, 2.3)).round(1)


def _create_node_traces(scope: Scope, nodes: pd.DataFrame) -> tuple[list[Trace], pd.DataFrame]:
    """Also return the emphasized nodes: the scope's product, or its location's opportunities."""
    if not scope.location:
        subject = nodes[nodes["product"] == scope.product]
        ring = [_create_markers(subject, "", _RING_MARKER)] if scope.product else []
        return _create_coloured_markers(scope, nodes) + ring, subject
    traces = [_create_markers(nodes[~nodes.is_present], "Does not specialize", _ABSENT_MARKER)]
    traces += _create_coloured_markers(scope, nodes[nodes.is_present])
    shortlist = fetch_shortlist(scope).rows.head(_MAX_OPPORTUNITIES)
    top = shortlist[["product", "opportunity_rank"]].merge(nodes, on="product")
    if len(top):
        traces.append(_create_markers(top, "Top of its shortlist", _OPPORTUNITY_MARKER))
        top = top.assign(product_name=top.opportunity_rank.astype(str) + ". " + top.product_name)
    return traces, top


def _create_coloured_markers(scope: Scope, nodes: pd.DataFrame) -> list[Trace]:
    """Colour by sector, or by PCI if the dataset has no sectors."""
    outline = {"line": {"color": "rgba(31, 41, 51, 0.45)", "width": 0.5}}
    if not (colours := scope.sector_colours):
        scale = theme.create_colour_scale("PCI")
        return [_create_markers(nodes, "", {"color": nodes.pci, **scale, **outline})]
    return [
        _create_markers(rows, str(name), {"color": colours.get(str(name), theme.GREY), **outline})
        for name, rows in nodes.groupby(nodes.sector.fillna("No sector"))
    ]


def _create_markers(nodes: pd.DataFrame, name: str, marker: Trace) -> Trace:
    return {
        "x": nodes.x,
        "y": nodes.y,
        "name": name,
        "showlegend": None if name else False,
        "mode": "markers",
        "marker": {"size": nodes["size"], "opacity": 1, **marker},
        "hovertext": wrap_labels(nodes.product_name),
        "customdata": nodes.pci.round(2),
        "hovertemplate": "%{hovertext}<br>PCI %{customdata:.2f}<extra></extra>",
        **plots.link_entities(nodes, "product"),
    }


def _select_labelled_nodes(
    scope: Scope, nodes: pd.DataFrame, excluded_products: pd.Series[str]
) -> pd.DataFrame:
    """Return the largest classified product in each grid cell, or all of a few products."""
    largest = nodes[nodes["product"].isin(scope.classified_products)]
    largest = largest.sort_values(["total", "pci"], ascending=False)
    if scope.location:
        largest = largest[largest.is_present].sort_values(["exports", "rca"], ascending=False)
    if len(nodes) <= _MAX_LABELS:
        largest = pd.concat([largest, nodes]).drop_duplicates("product")
    largest = largest[~largest["product"].isin(excluded_products)]
    if len(largest) > _MAX_LABELS:
        cells = pd.DataFrame({"x": largest.x // 0.3, "y": largest.y // 0.12})
        largest = largest[~cells.duplicated()]
    return largest.head(_MAX_LABELS)


def _create_labels(nodes: pd.DataFrame, **font: int) -> list[Trace]:
    x_fractions = (nodes.x + 1) / 2
    return plots.create_point_labels(nodes.x, nodes.y, nodes.product_name, x_fractions, font=font)
