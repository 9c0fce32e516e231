"""Selects a table's exports, or its one other measure, and checks that tables agree in unit."""

import re
from dataclasses import replace

import numpy as np

from balassa.config.read_options import TradeReadOptions
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.inference.descriptions import UNKNOWN_FLOW, list_title_lines
from balassa.ingest.table_spec import TableSpec, ValueDescription
from balassa.ingest.text import tokenizer
from balassa.ingest.text.tokenizer import EXPORT_FLOWS, QUANTITY, RCA, tokenize
from balassa.ingest.text.vocabulary import translate_words
from balassa.ingest.tidy import DOLLARS, RCA_UNIT, ValueUnit
from balassa.ingest.validation import units


def select_measure(cells: CellTable, spec: TableSpec, options: TradeReadOptions) -> CellTable:
    """Return the cells of exports, or else of the table's one amount that has no flow."""

    if not any(item.tokens.flow in EXPORT_FLOWS for item in cells["description"].labels):
        cells = cells.map_labels("description", lambda item: _settle_flow(item, spec, options))
    stated = [item.tokens for item in cells["description"].labels]
    is_named = "value" in options.columns
    # Each kind of exports overlaps the others, so the first that the table has is kept.
    flow = next((flow for flow in EXPORT_FLOWS if any(item.flow == flow for item in stated)), "")
    if not flow and is_named:
        flow = tokenize(spec.value_columns[0].heading).flow
    has_money = any(tokens.currency and tokens.flow == flow for tokens in stated)

    def get_reason(description: ValueDescription) -> str:
        if (tokens := description.tokens).flow != flow:
            return tokens.flow or UNKNOWN_FLOW
        if (tokens.is_rate or tokens.is_per_capita) and not tokenize(options.unit or "").is_rate:
            return "shares, rates or indices"
        if tokens.measure == tokenizer.OTHER_INDICATOR and not is_named:
            return "prices, tariffs or other indicators"
        is_quantity = has_money and not tokens.currency and tokens.measure == QUANTITY
        return "quantities" if is_quantity else ""

    if not spec.publisher.has_unknown_columns:
        return cells.exclude_labels("description", get_reason)
    if stated and all(reasons := {*map(get_reason, cells["description"].labels)}):
        _reject_table(cells["description"].labels, spec, reasons)
    cells = cells.exclude_labels("description", get_reason)
    # Flows that only the user understands differ, though --flow calls them all exports.
    units.validate_single_measure(
        cells, spec, lambda item: (item.tokens.unscaled, *_get_unknown_flows(item).values())
    )
    for description in cells["description"].labels:
        units.validate_known_words(spec, description, is_vouched=is_named)
    return cells


def _settle_flow(
    item: ValueDescription, spec: TableSpec, options: TradeReadOptions
) -> ValueDescription:
    """Return `item` as exports if --where chose its unknown flow, or if --flow says so."""
    flow = item.tokens.flow
    is_chosen = flow == UNKNOWN_FLOW and spec.filtered_roles & dict(item.labels).keys()
    if is_chosen or (options.flow and flow in ("", UNKNOWN_FLOW, "exports and imports")):
        return replace(item, tokens=replace(item.tokens, flow="exports"))
    return item


def _get_unknown_flows(item: ValueDescription) -> dict[str, str]:
    """Return the flow codes that are not understood, by role."""
    labels = dict(item.labels)
    return {role: labels[role] for role, tokens in item.statements if tokens.flow == UNKNOWN_FLOW}


def _reject_table(descriptions: list[ValueDescription], spec: TableSpec, reasons: set[str]) -> None:
    """Raise because no cell holds exports, unless another table of the source may."""
    name, first = spec.table.name, descriptions[0]
    if role := next((role for item in descriptions for role in _get_unknown_flows(item)), None):
        unknown = (item for item in descriptions if item.tokens.flow == UNKNOWN_FLOW)
        codes, header = sorted({dict(item.labels)[role] for item in unknown}), spec.get_header(role)
        ranked = sorted(codes, key=lambda code: not re.match("(?i)2$|ex", code))
        raise RefusedError(
            f"{name}: the column {quote_text(header)} does not say which of its values "
            f"({format_list(codes)}) means exports. The UN and Eurostat write 2.",
            [Suggestion({"where": [(header, key)]}, f"if {key} means exports") for key in ranked],
            code="unknown_flow_code",
        )
    if "exports and imports" in reasons:
        raise RefusedError(
            f"{name} speaks of both exports and imports.",
            [Suggestion({"flow": "exports"}, "if its values are exports")],
            code="ambiguous_flow",
        )
    if not spec.table.part:
        in_row = (tokens for origin, tokens in first.statements if origin != "title")
        is_title = all(tokens.is_export_amount for tokens in in_row)
        titles = [first.title, spec.table.sheet, spec.table.file.stem]
        texts = titles if is_title else [text for _, text in first.labels]
        contradicting = [text for text in texts if not tokenize(text).is_export_amount]
        text, suggestions = ", ".join(contradicting or filter(None, texts)), []
        if is_title:
            suggestions = [Suggestion({"ignore": ["title"]}, "if that is not about its values")]
        elif reasons == {"imports"} and "import" not in translate_words(text):
            # An abbreviation such as CIF leaves room for doubt.
            header = spec.table.get_column_name(spec.value_columns[0].index)
            overrides = {"columns": {"value": header}, "dataset": "imports"}
            suggestions = [Suggestion(overrides, "to load it as a dataset of its own")]
        raise RefusedError(
            f"{name} holds {format_list(sorted(reasons))}: it says {quote_text(text)}. "
            "Load a file of exports, or of other amounts such as jobs.",
            suggestions,
            code="not_exports",
        )


def find_unknown_title(cells: CellTable) -> str:
    """Return a title that is not understood, above values whose flow and measure are unstated."""
    lines = (
        line
        for spec, item in cells.log.descriptions
        if spec.reads_titles and not item.tokens.flow and not item.tokens.measure
        for line in list_title_lines(spec, item.title)
    )
    return next((line for line in lines if tokenize(line, is_title=True).unknown_words), "")


def get_common_unit(
    cells: CellTable, options: TradeReadOptions
) -> tuple[str | None, ValueUnit, str | None]:
    """Return the name of the unit that all tables share, its parts, and their measure."""
    log = cells.log
    tokens = [item.tokens for _, item in log.descriptions]
    currencies = {item.currency_code or "" for item in tokens}
    prices = {item.prices for item in tokens} - {""}
    # A sheet whose name says nothing, beside one called Jobs, may hold anything.
    names = [(spec.table, _format_measure(item)) for spec, item in log.descriptions]
    measures = {name for table, name in names if name or (table.sheet and table.part)}
    for noun, values, code in (
        ("currency", currencies, "mixed_currencies"),
        ("measure", measures, "mixed_measures"),
        ("prices", prices, "mixed_price_bases"),
    ):
        if len(values) > 1:
            parts = dict.fromkeys(spec.table.part for spec, _ in log.descriptions)
            suggestions = [Suggestion({"table": part}) for part in parts if part]
            if "" in measures:
                suggestions.append(Suggestion({"ignore": ["title"]}, "if the sheets are alike"))
            found = format_list(sorted(value or "none" for value in values))
            message = f"{log.subject} differ in {noun} ({found}). Load each as its own dataset."
            raise RefusedError(message, suggestions, code=code)
    unit = ValueUnit(min(currencies) or None, log.scale, min(prices, default=None))
    measure = min(measures, default="") or None
    if not unit.currency:
        log.notices += filter(None, (spec.publisher.unit_notice for spec in log.specs))
    if unit.currency == tokenizer.NATIONAL_CURRENCY and len(cells["location"].labels) > 1:
        raise units.create_national_currency_error(log.subject)
    may_be_presence = not (unit.currency or options.unit) and measure in (None, "exports")
    if measure == RCA or (
        may_be_presence and cells.values.max() == 1 and np.unique(cells.values).tolist() == [0, 1]
    ):
        return RCA_UNIT, unit, None
    if unit.currency:
        return (DOLLARS if unit.currency == "USD" else unit.currency), unit, measure
    return (QUANTITY if any(item.measure == QUANTITY for item in tokens) else None), unit, measure


def _format_measure(description: ValueDescription) -> str:
    if (tokens := description.tokens).measure == RCA:
        return RCA
    name = "exports" if tokens.flow in EXPORT_FLOWS else tokens.flow or tokens.measure
    name = name or (tokens.remainder if len(tokens.remainder) > 3 else "")
    return f"{name or 'values'} ({description.months})" if description.months else name
