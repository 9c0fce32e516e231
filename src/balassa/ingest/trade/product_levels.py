"""Keeps products that do not overlap: labels of one level, or codes of one length."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from balassa.config.read_options import TradeReadOptions
from balassa.core.columnar import convert_to_numpy
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.hierarchies.label_tree import LabelTree
from balassa.ingest.hierarchies.outlines import nest_by_prefix
from balassa.ingest.normalization import aggregation, levels
from balassa.ingest.text.label_columns import encode_labels
from balassa.ingest.text.vocabulary import load_vocabulary, normalize_header
from balassa.ingest.trade.partners import KEY
from balassa.reference import wto_groups
from balassa.reference.classifications import HS, WTO, is_classified, is_product_code
from balassa.reference.concordances import truncate_code
from balassa.reference.entities import Exclusion, Product

UNCLASSIFIED = "unclassified"
_OTHER_LEVEL = "another digit level"


def find_sectors(labels: list[str], names: Mapping[str, str]) -> set[str]:
    """Return the `labels` that name most sectors of one classification, among many other labels."""
    keys = {label: normalize_header(names.get(label, label)) for label in labels}
    for text in load_vocabulary("sectors").values():
        known = {*map(normalize_header, text.split("; "))}
        sectors = {label for label, key in keys.items() if key in known}
        if len(known) <= 2 * len(sectors) < len(labels) - len(sectors):
            return sectors
    return set()


def exclude_sector_level(
    cells: CellTable, names: Mapping[str, str], options: TradeReadOptions
) -> tuple[CellTable, TradeReadOptions]:
    """If sectors add up to the other products, keep one level, and consume --product-level."""
    if not (sectors := find_sectors(cells["product"].labels, names) - {*options.keep}):
        return cells, options
    is_sector = cells.match_labels("product", sectors.__contains__)
    if not np.isclose(cells.values[is_sector].sum(), cells.values[~is_sector].sum(), rtol=0.01):
        return cells, options
    reason = "another level of nested products"
    excluded = {*cells["product"].labels} - sectors if options.product_level == 1 else sectors
    cells.log.exclusions += [Exclusion(reason, product=Product(text)) for text in sorted(excluded)]
    cells.log.notices.append(
        f"The products are nested: --product-level 1 keeps only {format_list(sorted(sectors), 3)}."
    )
    cells = cells.exclude_cells(cells.match_labels("product", excluded.__contains__), reason)
    return cells, replace(options, product_level=None)


def select_label_level(
    cells: CellTable, names: Mapping[str, str], options: TradeReadOptions, *, is_additive: bool
) -> CellTable:
    labels, sectors = cells["product"].labels, find_sectors(cells["product"].labels, names)
    hierarchy = levels.Hierarchy("product", labels, [*map(Product, labels)], options, is_additive)
    indexes = {index for index, label in enumerate(labels) if label in sectors}
    tree = levels.find_tree(cells, hierarchy, np.ones(len(labels), dtype=bool), sectors=indexes)
    kept = levels.select_level(cells, hierarchy, tree, options.product_level)
    _report_lost_baskets(cells, kept, "has no products at the level that is kept")
    if "" in kept["product"].labels:
        position = kept.locate_cell(kept.find_first(~kept.match_labels("product", bool)))
        kept.log.notices.append(
            f"Rows with no product are kept as {quote_text(UNCLASSIFIED)} ({position})."
        )
    return kept.map_labels("product", lambda label: label or UNCLASSIFIED)


def select_codes(cells: CellTable, system: str, options: TradeReadOptions) -> tuple[CellTable, int]:
    """Return `cells` with codes of one length, and that length, which is 0 without digit levels."""
    if system in ("", WTO):
        return (_exclude_inseparable_groups(cells) if system else cells), 0
    lengths = sorted({*map(_count_digits, cells["product"].labels)} - {0})
    step = 2 if system == HS else 1
    possible = range(step, max(lengths, default=step) + 1, step)
    suggestions = [Suggestion({"digits": digits, "product_level": None}) for digits in possible]
    level, chosen = options.product_level, options.digits
    if level and not chosen and level <= len(lengths):
        chosen = lengths[level - 1]
    elif level or (chosen and chosen not in possible):
        raise RefusedError(
            f"The codes in {cells.log.subject} have {format_list(lengths)} digits, and cannot be "
            f"rolled up to that level. Choose --digits from {format_list(possible)}.",
            suggestions,
            code="invalid_rollup_digits",
        )
    digits = chosen or max(lengths, default=4)
    if len(lengths) > 1:
        # In a full file the level with the most rows is the finest.
        counts = aggregation.count_by_labels(cells.map_labels("product", _count_digits), "product")
        digits = chosen or max(reversed(lengths), key=counts.__getitem__)
        cells.log.notices.append(
            f"The codes have {format_list(lengths)} digits. Products have {digits}, and no trade "
            "is counted at two levels. Choose another with --digits, or with --product-level "
            f"from 1 to {len(lengths)}."
        )
    cells = _roll_up_codes(cells, digits)
    if min(lengths, default=digits) >= digits:
        return cells, digits
    is_fine = cells.match_labels("product", lambda code: _count_digits(code) in (0, digits))
    has_fine_codes = aggregation.match_shared_keys(cells, KEY[:2], is_fine)
    kept = cells.exclude_cells(~has_fine_codes, _OTHER_LEVEL)
    _report_lost_baskets(cells, kept, f"has no codes of {digits} digits")
    codes, tree = kept["product"].labels, LabelTree()
    for parent, descendants in sorted(nest_by_prefix(codes).items(), key=lambda item: len(item[1])):
        tree.add_parent(parent, descendants)
    hierarchy = levels.Hierarchy("product", codes, [*map(Product, codes)], options)
    return levels.select_level(kept, hierarchy, tree, chosen and tree.depth, suggestions), digits


def _count_digits(code: str) -> int:
    return len(code) if is_classified(code) else 0


def _roll_up_codes(cells: CellTable, digits: int) -> CellTable:
    """Sum longer codes to `digits`, except those inside another code that is given."""
    targets = cells["product"].map_labels(lambda code: truncate_code(code, digits))
    if targets.labels == cells["product"].labels:
        return cells
    # Trade with no code has depth 0, and is always added.
    depths = cells["product"].map_labels(lambda code: len(code) if is_product_code(code) else 0)
    cells = cells.set_columns(product=targets, depth=depths)
    for depth in sorted({*depths.labels} - {0})[:-1]:
        is_parent = cells.match_labels("depth", depth.__eq__)
        is_deeper = cells.match_labels("depth", depth.__lt__)
        has_parent = aggregation.match_shared_keys(cells, KEY, is_parent)
        cells = cells.exclude_cells(has_parent & is_deeper, _OTHER_LEVEL)
    return aggregation.sum_cells(cells.drop_columns("depth"), KEY)


def _report_lost_baskets(before: CellTable, after: CellTable, reason: str) -> None:
    if after is not before and (lost := {*before[KEY[:2]].labels} - {*after[KEY[:2]].labels}):
        baskets = sorted(lost, key=str)
        after.log.exclusions += [Exclusion(reason, *basket) for basket in baskets]
        names = format_list(f"{location.name} in {year}" for year, location in baskets)
        after.log.notices.append(f"Left out, as each {reason}: {names}.")


def _exclude_inseparable_groups(cells: CellTable) -> CellTable:
    """Exclude unknown WTO groups, and the location-years whose groups cannot be separated."""
    groups, main_groups = wto_groups.load_group_hierarchy(), wto_groups.MAIN_GROUPS
    if unknown := format_list(sorted(cells["product"].labels - groups.keys())):
        notice = f"Left out, as not among the WTO's 18 merchandise groups: {unknown}."
        cells.log.notices.append(notice)
        is_known = cells.match_labels("product", groups.__contains__)
        cells = cells.exclude_cells(~is_known, "unknown group")
    result = aggregation.query_cells(
        cells,
        "inseparable_wto_cells",
        KEY[:2],
        {
            "is_total": cells.match_labels("product", wto_groups.TOTAL.__eq__),
            "is_main_group": cells.match_labels("product", main_groups.__contains__),
        },
        main_group_count=len({*main_groups} & {*cells["product"].labels}),
        has_totals=wto_groups.TOTAL in cells["product"].labels,
    )
    reasons = encode_labels(["", *result["exclusion_reason"].to_pylist()])
    codes = np.zeros(len(cells), dtype=np.int32)
    codes[convert_to_numpy(result["cell_index"], np.int32)] = reasons.codes[1:]
    cells = cells.set_columns(reason=reasons._replace(codes=codes))
    cells.log.exclusions += [
        Exclusion(*row) for row in cells["reason", "year", "location"].labels if row[0]
    ]
    return cells.exclude_labels("reason", str).drop_columns("reason")
