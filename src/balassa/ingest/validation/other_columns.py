"""Checks that the columns without a role neither tell rows apart nor mark levels or totals."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.normalization import aggregation, breakdowns
from balassa.ingest.normalization.breakdowns import is_breakdown_total
from balassa.ingest.table_spec import LEVEL_PREFIX, OTHER_PREFIX, TableSpec
from balassa.ingest.text.vocabulary import matches_header, matches_label
from balassa.reference.location_resolver import find_country

_MAX_CHOICES = 8
_RANGE = re.compile(r"(\d{1,9}) ?(?:[-–] ?(\d{1,9})|\+|(?:years )?(?:and|or) (?:over|more))")


def validate_other_columns(cells: CellTable, spec: TableSpec) -> CellTable:
    """Return `cells` without the other columns, unless they are summed or may mark levels."""
    table, period_role = spec.table, breakdowns.get_period_role(spec)
    others = [role for role in cells.columns if role.startswith(OTHER_PREFIX)]
    others = [role for role in others if role not in spec.summed_roles]
    parts = {}
    if "period" in cells and period_role not in spec.summed_roles:
        parts = {spec.get_header(period_role): [part.text for part in cells["period"].labels]}
    varying = [role for role in (*others, "sector", "title") if len(cells[role].labels) > 1]
    if len(cells) and (parts or varying or spec.unread_columns):
        summed = [role for role in spec.summed_roles if role.startswith(OTHER_PREFIX)]
        key = [*breakdowns.list_key_roles(cells), *summed]
        if columns := parts | _find_separating_columns(cells, spec, key, varying):
            raise _create_breakdown_error(cells, spec, columns, has_parts=bool(parts))
    if not spec.publisher.name:
        if labels := format_list(filter(None, (column.label for column in spec.value_columns))):
            notice = f"each of these columns is a {spec.matrix_role}: {labels}."
            cells.log.notices.append(f"{table.name}: {notice}")
        unread = [spec.get_header(role) for role in {*others} - spec.filtered_roles]
        unread += [table.headers[index] for index in spec.unread_columns]
        if names := format_list(sorted(filter(None, unread))):
            cells.log.notices.append(f"{table.name}: columns not read: {names}.")
    markers = {
        LEVEL_PREFIX + spec.get_header(role): cells[role]
        for role in {*varying} & {*others} - spec.filtered_roles
        if _marks_levels(spec.get_header(role), cells[role].labels)
        or any(matches_label("total", label) for label in cells[role].labels)
    }
    return cells.drop_columns(*others, "title").set_columns(**markers)


def _marks_levels(header: str, labels: Collection[str]) -> bool:
    level_count = sum(matches_label("level", label) for label in labels)
    return len(labels) <= 20 and (
        matches_header("level", header) or level_count > max(1, len(labels) / 3)
    )


def _find_separating_columns(
    cells: CellTable, spec: TableSpec, key: list[str], roles: list[str]
) -> dict[str, list[str]]:
    """Return the fewest columns that tell apart the rows which share `key`, with their labels.

    The labels with the largest values come first.
    """
    if not len(indexes := aggregation.find_repeated_cells(cells, key)):
        return {}
    columns = {spec.get_header(role): cells[role] for role in roles}
    for index in spec.unread_columns:
        [column] = spec.table.read_columns([index]).labels
        columns[spec.table.get_column_name(index)] = column.take_rows(cells.rows)
    cells = cells.set_columns(**{f"? {name}": column for name, column in columns.items()})
    repeated = cells.take_cells(indexes)

    def count_repeats(names: Collection[str]) -> int:
        extended_key = [*key, *(f"? {name}" for name in names)]
        return len(aggregation.find_repeated_cells(repeated, extended_key))

    fewest, required = count_repeats(columns), list(columns)
    # Amounts such as weights differ in most rows, so the most varied columns are dropped first.
    for name in sorted(required, key=lambda name: len(columns[name].labels))[::-1]:
        if count_repeats([other for other in required if other != name]) == fewest:
            required.remove(name)
    sums = {name: aggregation.sum_by_labels(cells, f"? {name}") for name in required}
    return {name: _rank_labels(sums[name]) for name in required}


def _rank_labels(sizes: Mapping[str, float]) -> list[str]:
    return sorted(sizes, key=lambda label: (-sizes[label], label))


def _can_add_up(header: str, labels: Collection[str]) -> bool:
    """Return False if `labels` are flows, versions, or ranges that overlap like 15+ and 15-24."""
    matches = filter(None, map(_RANGE.search, labels))
    spans = sorted((int(match[1]), float(match[2] or "inf")) for match in matches)
    if header == "title" or any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
        return False
    is_flow = all(matches_label("flow_code", text) for text in labels)
    is_alternative = 2 * sum(matches_label("alternative", text) for text in labels) >= len(labels)
    return matches_header("additive", header) or not (is_flow or is_alternative)


def _create_breakdown_error(
    cells: CellTable, spec: TableSpec, columns: Mapping[str, list[str]], *, has_parts: bool
) -> RefusedError:
    """Return the error for `columns` that tell rows apart. Each suggestion settles all of them."""
    columns = {
        name: sorted(labels, key=is_breakdown_total, reverse=True)
        for name, labels in columns.items()
    }
    open_names = [name for name, labels in columns.items() if not is_breakdown_total(labels[0])]
    first = (open_names or list(columns))[0]
    is_additive = spec.is_trade or cells.log.is_stock

    def list_choices(name: str) -> list[str | None]:
        """Return the labels to choose from, likeliest first, where None means their sum."""
        labels = columns[name]
        choices: list[str | None] = [*labels[:4]]
        if has_parts and name == next(iter(columns)):
            choices = choices if "period" in spec.label_columns else []
            prefers_sum = not cells.log.is_stock
        elif not _can_add_up(name, labels):
            return [*sorted(labels, key=lambda text: text not in ("2", "X"))[:4]]
        else:
            is_long = len(labels) > _MAX_CHOICES or len(open_names) > 1
            are_countries = all(not text.isdecimal() and find_country(text) for text in labels)
            is_known = are_countries or matches_header("additive", name)
            prefers_sum = name in open_names and (is_long or is_known)
        if not is_additive:
            return choices
        return [None, *choices] if prefers_sum else [*choices, None]

    defaults = {name: choices[0] for name in columns if (choices := list_choices(name))}
    suggestions = [_create_suggestion(defaults | {first: choice}) for choice in list_choices(first)]
    if has_parts and len(columns[first]) == 1 and "period" in spec.label_columns:
        suggestions.append(Suggestion({"ignore": [first]}, "if the values are for whole years"))
    key = "a location, a product and a year" if spec.is_trade else "a location and a year"
    problem = "holds monthly or quarterly data" if has_parts else f"has rows that share {key}"
    details = "; ".join(
        f"{quote_text(k)} ({format_list(sorted(labels), 12)})" for k, labels in columns.items()
    )
    return RefusedError(
        f"{spec.table.name} {problem}. Its rows differ in {details}.",
        suggestions,
        code="subannual_data" if has_parts else "unresolved_breakdown",
    )


def _create_suggestion(answers: Mapping[str, str | None]) -> Suggestion:
    """Return the options that select one label of each column, or its sum where that is None."""
    summed = [name for name, text in answers.items() if text is None]
    where = [(name, text) for name, text in answers.items() if text is not None]
    options = {name: value for name, value in (("where", where), ("sum", summed)) if value}
    return Suggestion(options, "if the rows add up, without overlap" if summed else "")


def validate_one_level(cells: CellTable) -> None:
    """Raise if a column still marks several levels, or totals, among the cells that are kept."""
    for role in [role for role in cells.columns if role.startswith(LEVEL_PREFIX)]:
        header = role.removeprefix(LEVEL_PREFIX)
        labels = _rank_labels(aggregation.count_by_labels(cells, role))
        suggestions = [Suggestion({"where": [(header, label)]}) for label in labels[:4]]
        if not _marks_levels(header, labels):
            suggestions = []
            for key in filter(cells.__contains__, ("location", "product")):
                pairs = cells[key, role].labels
                parts = {item for item, text in pairs if not matches_label("total", text)}
                if totals := sorted(map(aggregation.format_label, {*cells[key].labels} - parts)):
                    suggestions.append(Suggestion({"total": totals}))
        if len(labels) > 1 and suggestions:
            raise RefusedError(
                f"{cells.log.subject}: the column {quote_text(header)} marks several levels or "
                f"totals ({format_list(labels)}), so some rows may contain others.",
                [*suggestions, Suggestion({"ignore": [header]}, "if no row contains another")],
                code="unread_level_column",
            )
