"""Checks that all that is stated about the values agrees, and that none of it is unknown."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.inference.layout import get_describing_role
from balassa.ingest.table_spec import HEADING, OTHER_PREFIX, TableSpec, ValueDescription
from balassa.ingest.text.tokenizer import QUANTITY, VAGUE_CURRENCIES, Tokens, merge_tokens, tokenize

_SCALE_NOTES = {1e3: "means thousands", 1e6: "means millions", 0: "is neither a scale nor imports"}


def validate_descriptions(cells: CellTable, spec: TableSpec) -> None:
    """Raise if the units of a row conflict, or if a remark may change them."""
    descriptions, name = cells["description"].labels, spec.table.name
    for description in descriptions:
        (_, user), *statements, _ = description.statements
        stated = merge_tokens(tokens for _, tokens in statements)
        in_row = {origin: tokens for origin, tokens in statements if origin != "title"}
        for origin, tokens in in_row.items():
            if _are_in_conflict(tokens, stated):
                raise _create_conflict_error(spec, in_row, origin)
        if _are_in_conflict(user, stated):
            raise RefusedError(
                f"{name} states its unit as {quote_text(stated.unit_text)}, "
                f"and not {quote_text(spec.options.unit or '')}.",
                [Suggestion({"unit": None})],
                code="unit_option_conflict",
            )
    if spec.publisher.has_unknown_columns and descriptions:
        _validate_remarks(cells, spec, {*dict(descriptions[0].labels), *spec.filtered_roles})


def _create_conflict_error(spec: TableSpec, in_row: dict[str, Tokens], origin: str) -> RefusedError:
    """Return the error for the `origin` whose unit differs from the others `in_row`."""
    name, header = spec.table.name, quote_text(spec.get_header(origin))
    if origin.startswith("sign "):
        signs = format_list(key.removeprefix("sign ") for key in in_row if key.startswith("sign "))
        message = f"{name} holds several currencies ({signs}). Convert them to one."
        return RefusedError(message, code="mixed_currencies")
    roles = [role for role in spec.label_columns if role in in_row and in_row[role].unit_text]
    note = "if that column is not about the values"
    return RefusedError(
        f"{name}: {header} gives another unit than the rest of the row.",
        [Suggestion({"ignore": [spec.get_header(role)]}, note) for role in roles],
        code="unit_column_conflict",
    )


def _are_in_conflict(first: Tokens, second: Tokens) -> bool:
    currencies = {first.currency, second.currency} - {"", *VAGUE_CURRENCIES}
    if currencies == {"USD", "international dollars"}:
        currencies = set()
    scales, prices = {first.scale, second.scale} - {0}, {first.prices, second.prices} - {""}
    return max(len(currencies), len(scales), len(prices)) > 1


def _validate_remarks(cells: CellTable, spec: TableSpec, settled_roles: set[str]) -> None:
    """Raise if a column without a role gives some rows a unit or a flow of their own."""
    for role in filter(lambda role: role.startswith(OTHER_PREFIX), cells.columns):
        header, labels = spec.get_header(role), sorted(cells[role].labels, key=len)[:200]
        is_settled = role in settled_roles or get_describing_role(header)
        if is_settled or "source" in header.lower() or any(map(str.isdecimal, labels)):
            continue
        for label, tokens in zip(labels, map(tokenize, labels), strict=True):
            differs = tokens.unit_text or tokens.is_rate or tokens.flow not in ("", "exports")
            if tokens.is_statement and (differs or tokens.measure == QUANTITY):
                raise RefusedError(
                    f"{spec.table.name}: the column {quote_text(header)} says {quote_text(label)} "
                    "of some rows, so they may not be like the others. Its values are "
                    f"{format_list(map(quote_text, labels))}.",
                    [
                        *(Suggestion({"where": [(header, text)]}) for text in sorted(labels[:4])),
                        Suggestion({"ignore": [header]}, "if it does not matter"),
                    ],
                    code="incomparable_rows",
                )


def validate_notes(cells: CellTable, spec: TableSpec) -> None:
    """Raise if a footer or a sheet of notes gives a flow or a unit that the table does not."""
    table, options = spec.table, spec.options
    stated = merge_tokens(item.tokens for item in cells["description"].labels)
    footer = cells.log.footers[0].split(" | ") if spec.reads_titles else []
    # A sheet of notes counts only for a table that says nothing itself.
    is_bare = spec.reads_titles and table.sheet and not spec.title and not stated.currency
    has_flow = not spec.is_trade or stated.flow or stated.measure or getattr(options, "flow", None)
    # Of a list of variables, only the entries of the variables that are read count.
    pairs = [pair for item in cells["description"].labels for pair in item.labels]
    prefixes = tuple(f"{text} " for _, text in pairs if text)
    entries = [note for note in table.descriptions if note.startswith(prefixes)]
    # A Stata variable's label may give the unit of its column.
    is_plain = not (table.sheet or spec.publisher.name)
    names = tuple(f"{table.headers[column.index]} " for column in spec.value_columns)
    own = [note for note in table.descriptions if note.startswith(names) and is_plain]
    for note in [*footer, *own, *(entries or table.descriptions if is_bare else [])]:
        tokens = tokenize(note, is_title=True)
        is_brief = note in footer and len(tokens.remainder.split()) < 3
        is_other = tokens.flow in ("imports", "trade balance") or (tokens.is_rate and is_brief)
        if is_other and note in footer and not has_flow:
            ignore_note = Suggestion({"ignore": ["title"]}, "if the note is not about its values")
            raise RefusedError(
                f"{table.name} seems to hold {tokens.flow or 'shares'}: a note says "
                f"{quote_text(note)}. Load a file of exports, or of other amounts such as jobs.",
                [] if is_brief else [ignore_note],
                code="other_flow_in_note",
            )
        gives_unit = tokens.scale or (tokens.currency and not stated.currency and is_brief)
        if gives_unit and not stated.scale and options.unit is None:
            raise RefusedError(
                f"{table.name} has a note that may give the unit: {quote_text(note)}.",
                [
                    Suggestion({"unit": tokens.unit_text}, "if it does"),
                    Suggestion({"unit": "units"}, "if the values stand as they are"),
                ],
                code="unit_in_note",
            )


def validate_known_words(
    spec: TableSpec, description: ValueDescription, *, is_vouched: bool
) -> None:
    """Raise at a word that may be a scale or a flow. A header that `is_vouched` may have others."""
    tokens, header = description.tokens, dict(description.statements)[HEADING]
    if spec.publisher.name or spec.options.unit is not None or tokens.is_rate:
        return
    has_measure = tokens.flow or tokens.measure or getattr(spec.options, "flow", "")
    words = "" if tokens.scale else tokens.possible_scale
    if not (words or is_vouched or (tokens.scale and has_measure)):
        words = " ".join(header.unknown_words)
    if not words:
        return
    is_scale, suggestions = words == tokens.possible_scale, []
    for scale in (0,) if tokens.scale else (1e3, 1e6, 0) if is_scale else (0, 1e3, 1e6):
        unit = replace(tokens, scale=scale or tokens.scale).unit_text or "units"
        note = f"if {quote_text(words)} {_SCALE_NOTES[scale]}"
        suggestions.append(Suggestion({"unit": unit}, note))
    raise RefusedError(
        f"{spec.table.name}: {quote_text(words)} is not understood, and may be the scale or the "
        "flow of the values. Say what they are in.",
        suggestions,
        code="unknown_scale" if is_scale else "unknown_value_header",
    )


def validate_single_measure(
    cells: CellTable, spec: TableSpec, get_identity: Callable[[ValueDescription], Hashable]
) -> None:
    groups: dict[Hashable, list[ValueDescription]] = {}
    for description in (descriptions := cells["description"].labels):
        groups.setdefault(get_identity(description), []).append(description)
    if len(groups) < 2:
        return
    ranked = sorted(groups.values(), key=lambda group: _rank_description(group[0]))
    choices = [list_conditions(spec, group, descriptions) for group in ranked]
    headers = list(dict.fromkeys(header for choice in choices for header, _ in choice))
    texts = (quote_text(" ".join(text for _, text in choice)) for choice in choices)
    is_currency = len({group[0].tokens.currency_code for group in ranked} - {None}) > 1
    suggestions = [Suggestion({"where": choice}) for choice in choices]
    if not is_currency:
        suggestions.append(Suggestion({"ignore": headers}, "if that is not about the values"))
    raise RefusedError(
        f"{spec.table.name} holds several {'currencies' if is_currency else 'measures or units'}, "
        f"which cannot be compared: {format_list(map(quote_text, headers))} is "
        f"{format_list(texts, 20)}. Choose one with --where.",
        suggestions,
        code="mixed_currencies" if is_currency else "mixed_measures",
    )


def _rank_description(description: ValueDescription) -> tuple[object, ...]:
    tokens = description.tokens
    return not tokens.measure, not tokens.currency, len(tokens.unknown_words), description.labels


def list_conditions(
    spec: TableSpec, selected: Sequence[ValueDescription], descriptions: Sequence[ValueDescription]
) -> list[tuple[str, str]]:
    """Return the --where that keeps the rows of `selected`, and not the other `descriptions`."""

    def get_texts(description: ValueDescription) -> dict[str, str]:
        return {**dict(description.labels), "title": description.title}

    others, conditions = {*descriptions} - {*selected}, []
    for role in get_texts(selected[0]):
        texts = dict.fromkeys(get_texts(description)[role] for description in selected)
        if (remaining := {item for item in others if get_texts(item)[role] in texts}) != others:
            conditions += [(spec.get_header(role), text) for text in texts]
            others = remaining
    return conditions


def create_national_currency_error(subject: str) -> RefusedError:
    return RefusedError(
        f"{subject} is in national currency, so it may hold several currencies. "
        "If all its locations use one, name that with --unit, such as --unit BRL.",
        code="national_currency",
    )
