"""Infers a table's `TableSpec`: whether it is long, by year or a matrix, and each column's role."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

from balassa.config.read_options import ValueReadOptions
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.inference import column_roles, value_columns
from balassa.ingest.inference.column_roles import ColumnRoles, MissingColumnsError, holds_years
from balassa.ingest.publishers import Publisher
from balassa.ingest.sources.headers import get_row_width
from balassa.ingest.sources.source_table import HEAD_ROW_COUNT, SourceTable, join_title
from balassa.ingest.table_spec import (
    DESCRIBING_ROLES,
    HEADING,
    LOCATION_ROLES,
    OTHER_PREFIX,
    TableSpec,
    ValueColumn,
)
from balassa.ingest.text.numbers import are_mostly_numbers, split_annotation
from balassa.ingest.text.periods import is_year_header, parse_period
from balassa.ingest.text.tokenizer import tokenize
from balassa.ingest.text.vocabulary import (
    load_vocabulary,
    matches_header,
    matches_label,
    normalize_header,
)
from balassa.reference.location_resolver import find_country


def infer_table_spec(
    table: SourceTable, publisher: Publisher, options: ValueReadOptions
) -> TableSpec:
    """Return the spec that `options`, the headers, the first rows and `publisher` imply."""
    ignored, summed = (
        _get_columns(table, publisher, names) for names in (options.ignore, options.sum)
    )
    chosen = summed | _get_columns(table, publisher, [*options.fill, *dict(options.where)])
    roles = column_roles.assign_roles(table, publisher.columns, options.columns, ignored)
    if not roles:
        _validate_header_present(table)
    _assign_by_contents(table, publisher, options, roles, ignored, summed)
    free = {*range(len(table.keys))} - {*ignored, *roles.values()}
    texts = sorted(column for column in free if column in chosen or _holds_labels(table, column))
    numbers = [
        column
        for column in sorted(free - {*texts})
        if not matches_header("row_number", table.headers[column])
    ]
    has_location = not roles.keys().isdisjoint(LOCATION_ROLES)
    constants = {"location": options.location} if options.location and not has_location else {}
    columns, matrix_role = _select_values(table, publisher, roles, constants, texts, numbers)
    is_open = publisher.has_unknown_columns
    for column in sorted({*texts} - {*roles.values()}):
        # A column that differs in every row holds identifiers or remarks.
        if column in chosen or (is_open and len({*table.get_sample(column)}) < HEAD_ROW_COUNT - 10):
            role = OTHER_PREFIX + normalize_header(table.get_column_name(column))
            roles[f"{role}'" if role in roles else role] = column
    unread = {*texts, *numbers} - {*roles.values(), *(column.index for column in columns)}
    origins = dict.fromkeys([*roles, "value"], "publisher" if publisher.name else "file")
    origins |= dict.fromkeys(constants, "user" if options.location else "title or file name")
    origins |= dict.fromkeys(options.columns, "user")
    columns, shared = _split_shared_levels(table, columns)
    return TableSpec(
        table,
        publisher,
        options,
        label_columns=roles,
        value_columns=tuple(value_columns.split_labels(columns) if matrix_role else columns),
        matrix_role=matrix_role,
        constants=constants,
        unread_columns=tuple(sorted(unread)) if is_open else (),
        title=join_title([*table.title_rows, *([text] for text in shared)]),
        origins=origins,
    )


def _get_columns(table: SourceTable, publisher: Publisher, names: Sequence[str]) -> set[int]:
    """Options may also name the title, or a role such as year that has no column."""
    virtual = {"title", normalize_header(HEADING), *publisher.columns} - set(table.keys)
    names = [name for name in names if normalize_header(name) not in virtual]
    return {column_roles.get_named_column(table, name) for name in names}


def _split_shared_levels(
    table: SourceTable, columns: list[ValueColumn]
) -> tuple[list[ValueColumn], list[str]]:
    """Return `columns` without the header rows that all share, and those rows, which are titles."""
    if len(table.header_rows) < 2 or (len(columns) == 1 and not columns[0].period):
        return columns, []
    levels = zip(*(table.levels[column.index] for column in columns), strict=True)
    shared = [row[0] for row in levels if len({*row}) == 1 and not parse_period(row[0]).years]
    result = []
    for column in columns:
        parts = (part for part in column.heading.split(" | ") if part not in shared)
        result.append(replace(column, heading=" | ".join(parts)))
    return result, shared


def _validate_header_present(table: SourceTable) -> None:
    """Raise if the first row is data: it has an amount, and a year above a column of years."""
    has_amount = any(
        split_annotation(text)[0] for text in filterfalse(is_year_header, table.headers)
    )
    years = (column for column, header in enumerate(table.headers) if is_year_header(header))
    if has_amount and any(holds_years(table, column) for column in years):
        raise MissingColumnsError(
            f"{table.name} has no header: it begins with {format_list(table.headers, 5)}. "
            "Add a first row that names the columns.",
            code="missing_header",
        )


def _assign_by_contents(
    table: SourceTable,
    publisher: Publisher,
    options: ValueReadOptions,
    roles: ColumnRoles,
    ignored: set[int],
    summed: set[int],
) -> None:
    """Correct and complete `roles` in place by the columns' first cells."""
    has_year_headers = sum(any(map(is_year_header, levels)) for levels in table.levels) > 1
    if has_year_headers and "year" in roles and not holds_years(table, roles["year"]):
        del roles["year"]  # "Year" in the corner names the row of headers.
    is_product_inferred = "product" in roles and "product" not in options.columns
    if is_product_inferred and not has_year_headers and _is_matrix_column(table, roles):
        del roles["product"]
    previous = {roles[role]: role for role in ("location", "product") if role in roles}
    for column, header in enumerate(table.headers):
        if column in roles.values() or column in ignored:
            continue
        is_code = is_product_inferred and matches_header("bare_code", header)
        if is_code and roles.get("product") == column + 1 and "product_name" not in roles:
            roles["product"], roles["product_name"] = column, column + 1
        elif not header and (key := previous.get(column - 1)) and _holds_labels(table, column):
            if _is_attribute(table, column, column - 1):
                roles.setdefault(f"{key}_name", column)
        elif not has_year_headers and matches_header("year", header) and holds_years(table, column):
            roles.setdefault("year", column)
        elif publisher.has_unknown_columns and _holds_parts_of_year(table, column):
            roles.setdefault("period", column)
        elif column in summed and "product" in publisher.columns:
            is_named = table.keys[column].startswith("country")
            if is_named or column_roles.holds_countries(table, column):
                roles.setdefault("partner", column)


def _is_matrix_column(table: SourceTable, roles: ColumnRoles) -> bool:
    """Return whether the product column, such as Industry, has one amount a location and year."""
    texts = [column for column in range(roles["product"]) if _holds_labels(table, column)]
    keys = [roles["location"]] if "location" in roles else texts[:1]
    if "value" in roles or not keys:
        return False
    sample = table.get_sample(roles["product"])
    keys += [roles["year"]] if "year" in roles else []
    is_amount = are_mostly_numbers(sample) and 2 * len({*sample}) > len(sample)
    return is_amount and _is_attribute(table, roles["product"], *keys)


def _is_attribute(table: SourceTable, column: int, *key_columns: int) -> bool:
    """Return whether `column` has one label for each combination of `key_columns`."""
    width = max(column, *key_columns) + 1
    rows = [row for row in table.head[table.header_rows.stop :] if get_row_width(row) >= width]
    keys = [tuple(row[index] for index in key_columns) for row in rows]
    return len({*zip(keys, (row[column] for row in rows), strict=True)}) == len({*keys})


def _holds_parts_of_year(table: SourceTable, column: int) -> bool:
    labels = set(table.get_sample(column))
    is_named = matches_header("part_of_year", table.headers[column])
    is_part = is_named and all(matches_label("part_of_year", text) for text in labels)
    if is_part and any(re.search(r"\d|\w{3}", text) for text in labels):
        return True
    # H1 alone is also a revision of the HS.
    periods = (parse_period(label) for label in labels)
    return labels not in (set(), {"H1"}) and all(
        period.months and not period.remainder for period in periods
    )


def _holds_labels(table: SourceTable, column: int) -> bool:
    header, labels = table.headers[column], set(table.get_sample(column))
    if any(map(is_year_header, table.levels[column])) and not matches_header("note", header):
        return False
    if len(labels) <= 5:
        is_switch = labels <= {"0", "1"} and matches_header("switch", header)
        is_scale = not all(re.fullmatch("[0-9.,-]+", text) for text in labels) and all(
            tokenize(text).scale and tokenize(text).is_statement for text in labels
        )
        if is_switch or is_scale or get_describing_role(header) or matches_header("level", header):
            return True
    return matches_header("note", header) or not are_mostly_numbers(table.get_sample(column))


def get_describing_role(header: str) -> str:
    """Return the one of `DESCRIBING_ROLES` that a word in `header` names, or ""."""
    roles = () if matches_header("note", header) else DESCRIBING_ROLES
    return next((role for role in roles if matches_header(role, header)), "")


def _is_about_values(table: SourceTable, column: int) -> bool:
    header, labels = table.headers[column], set(table.get_sample(column))
    has_statement = len(labels) <= 5 and any(tokenize(text).is_informative for text in labels)
    is_flag = not header and all(split_annotation(text)[1].kind != "text" for text in labels)
    is_remark = any(matches_header(kind, header) for kind in ("note", "level"))
    return bool(get_describing_role(header) or is_remark or has_statement or (is_flag and column))


def _select_values(
    table: SourceTable,
    publisher: Publisher,
    roles: ColumnRoles,
    constants: dict[str, str],
    texts: Sequence[int],
    numbers: Sequence[int],
) -> tuple[list[ValueColumn], str]:
    """Return the value columns and any matrix role. It completes `roles` and `constants`."""
    is_trade = "product" in publisher.columns
    missing = [] if {*roles, *constants} & {*LOCATION_ROLES} else ["location"]
    missing += ["product"] if is_trade and "product" not in roles else []
    has_value = "value" in roles
    columns = _list_value_columns(table, roles, numbers, has_keys=not missing)
    is_by_year = bool(columns and columns[0].period)
    headings = {column.heading for column in columns}
    is_matrix = len(headings) > 1 and not (is_by_year and all(map(_describes_values, headings)))
    unknown = [column for column in texts if not _is_about_values(table, column)]
    rows = _list_row_labels(table, roles, unknown, is_wide=len(missing) == 2 and len(headings) > 3)
    needs_rows = is_matrix if len(missing) == 2 else is_by_year and not is_trade
    if needs_rows and not has_value and "location" in missing and len(rows) == 1:
        roles[missing.pop(0)], unknown = rows[0], []
    if len(missing) == 1 and is_matrix and len(headings) > 3:
        key = roles.get("product" if missing == ["location"] else "location", 0)
        unknown = [column for column in unknown if not _is_attribute(table, column, key)]
    if len(missing) == 1 and not unknown:
        if is_matrix:
            return columns, missing[0]
        if columns and (label := _find_subject(table, missing[0])):
            constants[missing.pop()] = label
    if not missing and columns and (is_by_year or len(columns) == 1 or not is_trade):
        return columns, ""
    amounts = _list_amounts(table, columns) if is_trade else [column.index for column in columns]
    values = {column.index for column in columns} if is_by_year or has_value else set()
    years = [column for column in numbers if "year" not in roles and holds_years(table, column)][:1]
    taken = {*values, *years}
    codes = (column for column in numbers if _may_hold_codes(table.headers[column]))
    labels = [column for column in (*unknown, *codes) if column not in taken]
    labels = labels or [column for column in texts if is_trade and _may_hold_series(table, column)]
    candidates = dict.fromkeys(missing, labels)
    if not values:
        candidates["value"] = [column for column in amounts if column not in years]
    missing = list(candidates)
    candidates |= {"year": years} if years and not is_by_year else {}
    suggestions = column_roles.suggest_roles(table, roles, candidates)
    raise column_roles.create_roles_error(table, missing, suggestions)


def _list_value_columns(
    table: SourceTable, roles: ColumnRoles, numbers: Sequence[int], *, has_keys: bool
) -> list[ValueColumn]:
    """Return the column of the role value, which leaves `roles`, or else those of amounts."""
    amounts = [index for index in numbers if not matches_header("identifier", table.headers[index])]
    amounts = [roles.pop("value")] if "value" in roles else amounts
    headings = (" | ".join(dict.fromkeys(filter(None, table.levels[index]))) for index in amounts)
    undated = list(map(ValueColumn, amounts, headings, strict=True))
    dated = [] if "year" in roles else value_columns.split_periods(table, amounts)
    if not dated or has_keys or dated[0].heading:
        return dated or undated
    # Among the headers of a matrix, a few product codes may look like years.
    plain_count = sum(tokenize(column.heading).is_export_amount for column in undated)
    return dated if 2 * len(dated) > plain_count else undated


def _list_row_labels(
    table: SourceTable, roles: ColumnRoles, unknown: list[int], *, is_wide: bool
) -> list[int]:
    """Return the columns that may label the rows: the `unknown` texts, or a blank corner's."""
    if not unknown:
        return [0] if table.headers[:1] == [""] and 0 not in roles.values() else []
    is_one_key = is_wide and all(_is_attribute(table, column, unknown[0]) for column in unknown)
    return unknown[:1] if is_one_key else unknown


def _list_amounts(table: SourceTable, columns: Sequence[ValueColumn]) -> list[int]:
    """Return the indexes of the `columns` that may hold exports. Raise if none of them does."""
    amounts = [column.index for column in columns if tokenize(column.heading).is_export_amount]
    if columns and not amounts:
        raise MissingColumnsError(
            f"{table.name} holds imports, balances or rates: "
            f"{format_list(quote_text(table.headers[column.index]) for column in columns)}. "
            "Load a file of amounts, or name a column that holds them with --columns value=HEADER.",
            code="no_amount_column",
        )
    return amounts


def _may_hold_codes(header: str) -> bool:
    return not tokenize(header).is_informative and not matches_header("row_attribute", header)


def _may_hold_series(table: SourceTable, column: int) -> bool:
    """Return whether a column headed like an indicator's names neither a flow nor a rate."""
    is_other = any(item.flow or item.is_rate for item in map(tokenize, table.get_sample(column)))
    return matches_header("indicator", table.headers[column]) and not is_other


def _describes_values(heading: str) -> bool:
    tokens = tokenize(heading)
    return not tokens.unknown_words or not tokens.is_export_amount


def _find_subject(table: SourceTable, role: str) -> str:
    """Return the one country or product that the title, the sheet's name or the file's names."""
    lines = [*join_title(table.title_rows).split(" | "), table.sheet, table.file.stem]
    texts = [parse_period(line[:300].replace("_", " ")).remainder for line in lines]
    for pattern in load_vocabulary("labels")["subjects"][role]:
        for match in filter(None, (re.search(pattern, text, re.IGNORECASE) for text in texts)):
            label = re.sub(r" \(\d+\)$", "", match[1]).strip()
            if role == "product" or (len(label) > 2 and find_country(label)):
                return label
    return ""
