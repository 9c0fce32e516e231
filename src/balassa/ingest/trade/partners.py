"""Turns trade by partner, mode of transport or customs procedure into trade with the world."""

import re

from balassa.config.read_options import ValueReadOptions
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_count, format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.normalization import aggregation
from balassa.ingest.normalization.breakdowns import find_total_label
from balassa.ingest.normalization.levels import is_named_in
from balassa.ingest.text.vocabulary import matches_label, normalize_header
from balassa.reference.gazetteer import get_gazetteer
from balassa.reference.location_resolver import LocationLabel, resolve_locations

KEY = ("year", "location", "product")
# The roles over which exports are summed, in that order, and what messages call each.
_BREAKDOWNS = {
    "origin": "export flow",
    "transport": "mode of transport",
    "customs": "customs procedure",
    "second_partner": "second partner",
    "partner": "partner",
}


def aggregate_partners(cells: CellTable, *, is_disjoint: bool) -> CellTable:
    """Return each breakdown's total where it is given, and otherwise the sum of its parts."""
    if "" in cells["partner"].labels and len(cells["partner"].labels) > 1:
        problem = "the partner is blank, so the row may be a total or a part. Write World or Other."
        is_blank = ~cells.match_labels(("partner", "partner_name"), any)
        cells.reject_cells(is_blank, problem, code="blank_partner")
    if "partner" in cells and not is_disjoint:
        cells = _exclude_partner_groups(cells)
    for role in filter(cells.__contains__, _BREAKDOWNS):
        cells = cells.map_labels(role, _normalize_breakdown)
        cells = cells if any(cells[role].labels) else cells.drop_columns(role)
    if roles := [role for role in _BREAKDOWNS if role in cells]:
        cells = aggregation.remove_duplicates(cells, ["year", "location", *roles, "product"])
    for index, role in enumerate(roles):
        key, noun = [*KEY, *roles[index + 1 :]], _BREAKDOWNS[role]
        if not is_disjoint and "" not in cells[role].labels:
            cells = _blank_summed_total(cells, role, key)
        is_total = ~cells.match_labels(role, bool)
        cells = aggregation.exclude_covered(cells, key, is_total, f"single {noun} beside the total")
        if not is_disjoint and (count := sum(map(bool, cells[role].labels))):
            notice = f"values are the sum over its {format_count(count, noun)}"
            cells.log.notices.append(f"{cells.log.subject}: where it gives no total, {notice}.")
        cells = aggregation.sum_cells(cells.drop_columns(role), key)
    return cells


def _normalize_breakdown(label: str) -> str:
    """Return the key of a part, or "" for the total."""
    return "" if matches_label("world", label) else label.casefold()


def _blank_summed_total(cells: CellTable, role: str, key: list[str]) -> CellTable:
    """Mark as the total any label of `role` whose values are the sum of the others."""
    totals = find_total_label(cells, role, key)
    return cells.map_labels(role, lambda label: "" if label in totals else label)


def _exclude_partner_groups(cells: CellTable) -> CellTable:
    """Exclude partners such as the EU, whose members would be counted twice."""
    cells = cells.set_columns(partner=cells["partner", "partner_name"]).drop_columns("partner_name")
    partners = [
        texts
        for texts in cells["partner"].labels
        if any(texts) and all(map(_normalize_breakdown, filter(None, texts)))
    ]
    labels = [LocationLabel(code or None, name or None) for code, name in partners]
    groups = {
        texts
        for texts, item in zip(partners, resolve_locations(labels), strict=True)
        if item.is_aggregate and not matches_label("residual_partner", " ".join(texts))
        if texts[0].upper() not in get_gazetteer().residual_codes
    }
    # Trade within a union and trade outside it together are trade with the world.
    headers = {normalize_header(code or name): (code, name) for code, name in partners}
    keys = {re.sub("^(.*?)(int|ext)(ra)?", r"\2\1", key): texts for key, texts in headers.items()}
    unions = [key[3:] for key in keys if key.startswith("int") and f"ext{key[3:]}" in keys]
    halves, parts = {keys[side + max(unions)] for side in ("int", "ext") if unions}, {*partners}
    if halves:
        is_half = cells.match_labels("partner", halves.__contains__)
        has_halves = aggregation.match_shared_keys(cells, KEY[:2], is_half)
        is_inside = has_halves & cells.match_labels("partner", (parts - halves).__contains__)
        cells = cells.exclude_cells(is_inside, "partner counted in intra or extra trade")
    options = cells.log.specs[0].options
    groups = {texts for texts in groups - halves if not is_named_in(options.keep, *texts)}
    if not halves and len(partners) == sum(map(any, cells["partner"].labels)):
        _validate_group_members(cells, groups, options)
    cells = cells.exclude_matches("partner", groups.__contains__, "group of partners")
    return cells.map_labels("partner", lambda key: (key[0] or key[1]) if key in parts else "")


def _validate_group_members(
    cells: CellTable, groups: set[tuple[str, str]], options: ValueReadOptions
) -> None:
    """Raise unless the other partners' values are large enough to contain each group's."""
    sums = aggregation.sum_by_labels(cells, "partner") if groups else {}
    limit = 1.01 * sum(value for texts, value in sums.items() if texts not in groups)
    oversized = (texts for texts in groups if sums.get(texts, 0) > limit)
    if labels := sorted(
        max(texts) for texts in oversized if not is_named_in(options.total, *texts)
    ):
        raise RefusedError(
            f"{cells.log.subject} has no row for the world, and the group of partners "
            f"{format_list(map(quote_text, labels))} exceeds all single partners together.",
            [
                Suggestion({"keep": labels}, "if it overlaps no other partner"),
                Suggestion({"total": labels}, "to leave it out"),
            ],
            code="partner_group_without_members",
        )
