"""Charts of one location's basket: composition, market shares, ECI contributions and peers."""

import numpy as np
import pandas as pd

from balassa.core.database import read_sql
from balassa.queries.cache import Table
from balassa.report import plots, theme
from balassa.report.chart import Chart, Trace
from balassa.report.charts.reasons import NO_AMOUNTS, explain_missing_eci, explain_missing_history
from balassa.report.labels import format_large_amount, wrap_labels
from balassa.report.line_traces import create_line
from balassa.report.scope import Scope

_MAX_TILES = 300
_MAX_SIMILAR_LOCATIONS = 12


def fetch_exports(scope: Scope) -> Table:
    table = scope.fetch_table(read_sql("basket_composition"))
    return scope.join_sectors(table, "exports desc, product")


def draw_export_basket(scope: Scope) -> Chart:
    title = f"{scope.terms.select_term('What it exports', 'What it does')}, {scope.year}"
    if not scope.has_amounts:
        return Chart(title, NO_AMOUNTS)
    table = fetch_exports(scope)
    if table.rows.empty:
        return Chart(title, "It has no values in this year.")
    colours = scope.sector_colours
    tiles = _build_tiles(table.rows, bool(colours), scope.terms.products)
    if colours:
        fills = [colours.get(sector, theme.GREY) for sector in tiles.sector]
        traces = [_create_treemap(tiles, fills, has_sectors=True)]
        legend = "Colours are sectors: a click on one's heading opens it, or closes it."
    else:
        # A treemap with its own colour scale cannot show a missing PCI in grey.
        scale = theme.create_colour_scale("PCI")
        treemap = _create_treemap(tiles, theme.interpolate_colours(tiles.pci, scale))
        traces = [treemap, theme.create_colour_bar_trace(scale)]
        legend = "Blue ones are more complex." if tiles.pci.notna().any() else ""
    figure = plots.create_figure(
        traces,
        height=540,
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 6, "b": 0},
        xaxis=plots.HIDDEN_AXIS,
        yaxis=plots.HIDDEN_AXIS,
        uniformtext={"minsize": 11, "mode": "hide"},
    )
    total = f"{format_large_amount(table.rows.exports.sum())} {scope.dataset_info['unit'] or ''}"
    caption = f"A tile's area is its share of the total of {total.strip()}. {legend}".strip()
    return Chart(title, caption, figure, table, is_wide=True)


def _build_tiles(rows: pd.DataFrame, has_sectors: bool, product_term: str) -> pd.DataFrame:
    """Return the largest products, each sector's remainder, and a parent of size 0 per sector."""
    rows = rows.assign(sector=rows.sector.fillna("No sector"))
    remainders = (
        rows[_MAX_TILES:]
        .groupby("sector", as_index=False)
        .agg(exports=("exports", "sum"), share=("share", "sum"), count=("share", "size"))
    )
    remainders["product_name"] = [f"{n:,} smaller {product_term}" for n in remainders["count"]]
    tiles = pd.concat([rows[:_MAX_TILES], remainders], ignore_index=True)
    tiles["id"] = tiles.index.astype(str)
    if not has_sectors:
        return tiles.assign(parent="")
    sectors = rows.groupby("sector", as_index=False)[["share"]].sum()
    ids = pd.Series([f"sector {name}" for name in sectors.sector], sectors.sector)
    parents = sectors.assign(id=ids.to_numpy(), parent="", exports=0, product_name=sectors.sector)
    return pd.concat([tiles.assign(parent=tiles.sector.map(ids)), parents], ignore_index=True)


def _create_treemap(tiles: pd.DataFrame, fills: list[str], has_sectors: bool = False) -> Trace:
    return {
        "type": "treemap",
        "ids": tiles.id,
        "parents": tiles.parent,
        "values": tiles.exports,
        "labels": [
            wrap_labels([name], max(11, int(70 * share**0.5)))[0] if size else f"{name} {share:.0%}"
            for name, share, size in tiles[["product_name", "share", "exports"]].to_numpy()
        ],
        "text": [f"{share:.1%}" for share in tiles.share],
        "textinfo": "label+text",
        "insidetextfont": {"color": theme.TEXT_COLOUR if has_sectors else None},
        "tiling": {"pad": 1},
        "marker": {
            "colors": fills,
            "depthfade": False,
            "pad": {"t": 20 if has_sectors else 0, "l": 1, "r": 1, "b": 1},
            "line": {"color": "white", "width": 0.6},
        },
        "root": {"color": "white"},
        "pathbar": {"visible": False},
        "hovertext": wrap_labels(tiles.product_name),
        "customdata": [
            (f", {amount:,.0f}" if amount else "") + ("" if np.isnan(pci) else f"\nPCI {pci:z.2f}")
            for amount, pci in zip(tiles.exports, tiles.pci, strict=True)
        ],
        "hovertemplate": "%{hovertext}<br>%{text}%{customdata}<extra></extra>",
        **plots.link_entities(tiles, "product"),
    }


def draw_market_shares(scope: Scope) -> Chart:
    title = scope.terms.select_term("Its market shares", "Its share of all locations' total")
    if not scope.has_amounts:
        return Chart(title, NO_AMOUNTS)
    if len(scope.years) < 2:
        return Chart(title, explain_missing_history(scope, f"It has rows only in {scope.year}."))
    table = scope.fetch_table(
        """select year, sector, exports, world_exports, market_share from market_shares
        where dataset = $dataset and location = $location order by year, sector"""
    )
    market = scope.dataset_info["reference"] or scope.dataset
    if table.rows.market_share.isna().all():
        return Chart(title, f"No year has a comparable total in “{market}”.")
    colours = scope.sector_colours
    sectors = table.rows.sector.fillna("No sector" if colours else "All")
    lines = [
        create_line(
            rows.set_index("year").market_share,
            str(sector),
            ".2%",
            line={"color": colours.get(str(sector), theme.BLUE), "width": 2.5},
        )
        for sector, rows in table.rows.groupby(sectors)
    ]
    y_axis = {"tickformat": ".3~%", "rangemode": "tozero"}
    figure = plots.plot_time_series(lines, table.rows.year, "Share of the total", yaxis=y_axis)
    caption = f"Shares are of each total in “{market}”. A line rises when it outgrows that total."
    return Chart(title, caption, figure, table)


def fetch_contributions(scope: Scope) -> Table:
    return scope.fetch_table(
        """select product, product_name, sector, pci_on_eci_scale, contribution
        from eci_contributions
        where dataset = $dataset and year = $year and location = $location
        order by round(contribution, 9) desc, product"""
    )


def draw_eci_contributions(scope: Scope) -> Chart:
    title, table = f"What drives its complexity, {scope.year}", fetch_contributions(scope)
    if table.rows.empty:
        return Chart(title, explain_missing_eci(scope))
    shown, total = plots.select_extremes(table.rows, 9, 6), table.rows.contribution.sum()
    products = scope.terms.format_product_count(len(table.rows))
    caption = f"Its score of {total:z.2f} is the sum over the {products} with a PCI " + (
        "that it has. Each counts by its complexity, weighted by RCA / (1 + RCA)."
        if scope.is_smooth
        else "in which it specializes. Each counts by its complexity, not by its size."
    )
    if len(shown) < len(table.rows):
        caption += f" Those not shown add {total - shown.contribution.sum():z.2f}."
    figure = plots.plot_entity_bars(shown, "product", "contribution", "Contribution to ECI", ".4f")
    return Chart(title, caption, figure, table)


def fetch_similar_locations(scope: Scope) -> Table:
    return scope.fetch_table(
        """select other_location, other_location_name, similarity from basket_similarity
        where dataset = $dataset and year = $year and location = $location
        order by round(similarity, 9) desc, other_location"""
    )


def draw_similar_locations(scope: Scope) -> Chart:
    title, table = f"Who is most like it, {scope.year}", fetch_similar_locations(scope)
    if table.rows.empty:
        return Chart(title, "" if scope.has_amounts else NO_AMOUNTS)
    shown = plots.strip_other_prefix(table.rows.head(_MAX_SIMILAR_LOCATIONS))
    x_title = "Overlap of the two baskets"
    figure = plots.plot_entity_bars(shown, "location", "similarity", x_title, ".1%")
    caption = f"At 100%, two {scope.terms.locations} have baskets with the same shares."
    return Chart(title, caption, figure, table)
