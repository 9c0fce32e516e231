"""Heatmaps of the location × product presence matrix, in the two orders that show nestedness."""

import math

import numpy as np
import pandas as pd

from balassa.core.database import read_sql
from balassa.numerics.arrays import FloatArray
from balassa.report.chart import Chart, Trace
from balassa.report.charts.reasons import explain_missing_eci
from balassa.report.labels import truncate_label
from balassa.report.plots import create_figure
from balassa.report.scope import Scope
from balassa.report.theme import BLUE

# With more rows or columns, each would be under two pixels wide.
_MAX_CELLS_PER_AXIS = 220


def draw_matrix_by_diversity(scope: Scope) -> Chart:
    terms = scope.terms
    return _draw_matrix(
        scope,
        f"A triangle means that rare {terms.products} are found mostly in diverse "
        f"{terms.locations}.",
        "from common (left) to rare (right)",
        "most diverse at the top",
        by_diversity=True,
    )


def draw_matrix_by_complexity(scope: Scope) -> Chart:
    note = f"The lower right is empty if simple economies lack complex {scope.terms.products}."
    x_order, y_order = "from low PCI (left) to high PCI (right)", "highest ECI at the top"
    return _draw_matrix(scope, note, x_order, y_order, by_diversity=False)


def _draw_matrix(
    scope: Scope, note: str, x_order: str, y_order: str, *, by_diversity: bool
) -> Chart:
    terms, order = scope.terms, "diversity and ubiquity" if by_diversity else "ECI and PCI"
    title = f"Who {terms.select_term('exports', 'does')} what, by {order}, {scope.year}"
    locations, products = (
        scope.fetch_frame(
            f"""select {kind} as code, {kind}_name as name, {score} as score from {score}
            where dataset = $dataset and year = $year and {score} is not null order by code"""
        )
        for kind, score in (("location", "eci"), ("product", "pci"))
    )
    if locations.empty or products.empty:
        return Chart(title, explain_missing_eci(scope))
    table = scope.fetch_table(read_sql("ranked_presence"))
    presence = _pivot_presence(table.rows, locations.code, products.code)
    # The last key of `lexsort` is the primary one.
    rows = np.lexsort([-locations.score, *[-presence.sum(axis=1)] * by_diversity])
    columns = np.lexsort([products.score, *[-presence.sum(axis=0)] * by_diversity])
    heatmap = _create_heatmap(
        presence[np.ix_(rows, columns)], locations.name.iloc[rows], products.name.iloc[columns]
    )
    axis = {"type": "category", "showticklabels": False, "showgrid": False}
    figure = create_figure(
        [heatmap],
        f"{terms.products.capitalize()}: {x_order}",
        f"{terms.locations.capitalize()}: {y_order}",
        height=440,
        xaxis=axis,
        yaxis=axis | {"autorange": "reversed"},
    )
    caption = (
        f"The darker the blue, the higher a ranked {terms.location}'s RCA."
        if scope.is_smooth
        else f"Blue marks the {terms.products} in which a ranked {terms.location} specializes."
    )
    if max(presence.shape) > _MAX_CELLS_PER_AXIS:
        caption += " Neighbours share a cell, shaded by their mean."
    return Chart(title, f"{caption} {note}", figure, table)


def _pivot_presence(
    cells: pd.DataFrame, locations: pd.Series[str], products: pd.Series[str]
) -> FloatArray:
    """A product that is not in `products` gets the index -1: an extra column that is dropped."""
    presence = np.zeros((len(locations), len(products) + 1))
    rows, columns = (
        pd.Index(codes).get_indexer(pd.Index(labels.categories))[labels.codes]
        for codes, labels in (
            (locations, pd.Categorical(cells.location)),
            (products, pd.Categorical(cells["product"])),
        )
    )
    presence[rows, columns] = cells.mcp
    return presence[:, :-1]


def _create_heatmap(
    presence: FloatArray, row_names: pd.Series[str], column_names: pd.Series[str]
) -> Trace:
    row_starts, row_sizes, row_labels = _split_blocks(list(row_names))
    column_starts, column_sizes, column_labels = _split_blocks(list(column_names))
    sums = np.add.reduceat(np.add.reduceat(presence, row_starts), column_starts, axis=1)
    return {
        "type": "heatmap",
        "z": np.rint(100 * (sums / np.outer(row_sizes, column_sizes))).astype(int),
        "x": column_labels,
        "y": row_labels,
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, "#F7F9FB"], [1, BLUE]],
        "showscale": False,
        "hovertemplate": "%{y}<br>%{x}<br>Presence %{z}%<extra></extra>",
    }


def _split_blocks(names: list[str]) -> tuple[list[int], list[int], list[str]]:
    """Group adjacent `names` into blocks. Return their start indexes, sizes and unique labels."""
    step = math.ceil(len(names) / _MAX_CELLS_PER_AXIS)
    starts = list(range(0, len(names), step))
    sizes = [min(step, len(names) - start) for start in starts]
    labels = [
        f"{start + 1}. {truncate_label(names[start])}" + f" and {size - 1} more" * (size > 1)
        for start, size in zip(starts, sizes, strict=True)
    ]
    return starts, sizes, labels
