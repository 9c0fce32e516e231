"""Checks that a `TableSpec` fits the table's headers and first rows."""

import math
import re

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.inference import column_roles
from balassa.ingest.inference.column_roles import NOUNS, MissingColumnsError
from balassa.ingest.table_spec import TableSpec, ValueColumn
from balassa.ingest.text.periods import parse_period
from balassa.ingest.text.tokenizer import GDP, OTHER_INDICATOR, POPULATION, QUANTITY, tokenize
from balassa.ingest.text.vocabulary import matches_header, matches_label


def validate_layout(spec: TableSpec) -> None:
    """Raise if the rows of `spec.table` contradict the roles that `spec` gives its columns."""
    table, roles, options = spec.table, spec.label_columns, spec.options
    if options.sum and "product" in spec.summed_roles:
        message = f"{table.name}: products cannot be added up."
        raise RefusedError(message, [Suggestion({"sum": None})], code="sum_not_allowed")
    if options.location and "location" not in spec.constants:
        message = f"{table.name} has its own locations. --location is for a file that has none."
        raise RefusedError(message, [Suggestion({"location": None})], code="unused_column_role")
    has_years = "year" in roles or spec.value_columns[0].period
    is_named = "product" in roles and "product" in options.columns
    if is_named and not has_years and column_roles.holds_years(table, roles["product"]):
        message = f"{table.name}: the products in {spec.get_header('product')!r} are years."
        raise RefusedError(message, code="years_as_products")
    if not spec.is_wide and "value" not in options.columns and not spec.publisher.name:
        _validate_value_column(spec)
    if spec.matrix_role:
        _validate_matrix_columns(spec)
    elif spec.is_trade and spec.publisher.has_unknown_columns and "location" not in options.columns:
        _validate_exporter_column(spec)


def _validate_value_column(spec: TableSpec) -> None:
    """Raise if the values state no currency, and another column has their header with one."""
    table, chosen = spec.table, spec.value_columns[0]
    for column in spec.unread_columns if not tokenize(chosen.heading).currency else ():
        other, key = tokenize(table.headers[column]), table.keys[chosen.index]
        if other.currency and other.is_statement and table.keys[column].startswith(key):
            headers = table.headers[column], table.headers[chosen.index]
            raise RefusedError(
                f"{table.name}: {' and '.join(map(quote_text, headers))} could each be meant.",
                [Suggestion({"columns": {"value": header}}) for header in headers],
                code="ambiguous_column_role",
            )


def _validate_matrix_columns(spec: TableSpec) -> None:
    table, role = spec.table, spec.matrix_role
    samples = {column: table.get_sample(column.index) for column in spec.value_columns}

    def is_misplaced(column: ValueColumn) -> bool:
        tokens, period, sample = tokenize(column.label), parse_period(column.label), samples[column]
        # Distinct integers of one length, in the first column, are identifiers.
        is_first = column.index == 0 and len({*sample}) == len(sample) > 3
        is_code = is_first and len({*map(len, sample)}) == 1 and "".join(sample).isdecimal()
        is_indicator = tokens.measure in (GDP, POPULATION, QUANTITY, OTHER_INDICATOR)
        return bool(
            (is_indicator and len(tokens.remainder) < 9)
            or tokens.is_statement
            or (role == "location" and tokens.flow)
            or tokenize(table.headers[column.index], is_title=True).is_rate
            or matches_header("row_attribute", column.label)
            or (period.months and not period.remainder)
            or is_code
        )

    misplaced = set(filter(is_misplaced, samples))
    # A column that dwarfs all the others together, in every row, counts something else.
    sizes = {
        column: [float(text) for text in sample if re.fullmatch("[0-9]+", text)]
        for column, sample in samples.items()
        if column not in misplaced and role == "product"
    }
    bound = sum(max(values, default=math.inf) for values in sizes.values())
    for column, values in sizes.items() if len(sizes) > 3 else ():
        if len(values) > 1 and min(values) > 100 * (bound - max(values)):
            misplaced.add(column)
    if misplaced:
        headers = [table.get_column_name(column.index) for column in samples if column in misplaced]
        if sum(bool(sample) for column, sample in samples.items() if column not in misplaced) < 2:
            raise column_roles.create_roles_error(table, [role])
        raise MissingColumnsError(
            f"{table.name} has a column for each {role}, but these do not look like one: "
            f"{format_list(map(quote_text, headers))}. Rename any that is a {role}.",
            [Suggestion({"ignore": headers}, "to leave them out")],
            code="unexpected_wide_columns",
        )


def _validate_exporter_column(spec: TableSpec) -> None:
    """Raise if the column of countries may hold the destinations of a column of regions."""
    table, outer = spec.table, spec.label_columns.get("location", -1)
    if outer < 0 or not re.fullmatch("country(name|code)?", table.keys[outer]):
        return
    countries = table.get_sample(outer)
    for inner in spec.list_other_columns():
        noun, regions = re.sub("(name|code)$", "", table.keys[inner]), table.get_sample(inner)
        # A region may also be a group of countries, but then each country is in one.
        is_group = len({*zip(regions, countries, strict=False)}) == len({*countries}) and (
            len({*regions}) > 1 or matches_label("continent", " ".join(regions[:1]))
        )
        if regions and (noun in NOUNS["subnational"] or (noun == "region" and not is_group)):
            first, second = table.headers[inner], table.headers[outer]
            raise RefusedError(
                f"{table.name}: the locations could be {quote_text(first)} "
                f"({format_list(dict.fromkeys(regions), 4)}) or {quote_text(second)} "
                f"({format_list(dict.fromkeys(countries), 4)}).",
                [
                    Suggestion({"columns": {"location": kept}, "sum": [other]}, f"for each {kept}")
                    for kept, other in ((first, second), (second, first))
                ],
                code="ambiguous_location_column",
            )
