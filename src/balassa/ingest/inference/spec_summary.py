"""Formats what was inferred about each table, for `load --dry-run`."""

from collections.abc import Iterator

from balassa.core.formatting import format_list
from balassa.ingest.table_spec import OTHER_PREFIX, TableSpec, ValueDescription

_FIELDS = ("flow", "measure", "currency", "scale", "prices")


def summarize_spec(
    spec: TableSpec, description: ValueDescription
) -> Iterator[tuple[str, str, str]]:
    """Yield each part of `spec` and of the values' `description`, its value and its origin."""
    table, options = spec.table, spec.options
    pivots = ["year"] if spec.value_columns[0].period else []
    pivots += [spec.matrix_role] if spec.matrix_role else []
    shape = f"a column for each {' and '.join(pivots)}" if pivots else "long"
    yield "layout", f"{spec.publisher.description}, {shape}", "file"
    for role, label in spec.constants.items():
        yield role, label, spec.origins[role]
    for role in (role for role in spec.label_columns if not role.startswith(OTHER_PREFIX)):
        yield role, f"column {spec.get_header(role)!r}", spec.origins[role]
    if "year" not in (*pivots, *spec.label_columns):
        yield "year", str(options.year or "in the title"), "user" if options.year else "file"
    headers = (repr(table.get_column_name(column.index)) for column in spec.value_columns)
    yield "value", f"column {format_list(headers, 4)}", spec.origins["value"]
    for field in _FIELDS:
        value = getattr(description.tokens, field)
        origins = (key for key, tokens in description.statements if getattr(tokens, field) == value)
        origin = next(origins, "user") if value else "default"
        if origin not in ("user", "publisher", "default"):
            origin = f"file: {spec.get_header(origin)}"
        yield field, f"{value or 1:,.0f}" if field == "scale" else value or "not stated", origin
    for name, text in options.where:
        yield "filter", f"{name} = {text}", "user"
    for name in options.sum:
        yield "summed over", name, "user"
    others = set(map(table.get_column_name, spec.list_other_columns()))
    if unread := others - {*dict(options.where), *options.sum}:
        yield "not read", format_list(sorted(unread)), "default"
