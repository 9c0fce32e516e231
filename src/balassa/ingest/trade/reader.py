"""Entry point for trade sources."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from balassa.config.read_options import TradeReadOptions
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_count, quote_text
from balassa.core.progress import track_progress
from balassa.ingest import limits, product_reader, table_reader
from balassa.ingest.cell_table import CellTable, concatenate_cells
from balassa.ingest.inference.table_selection import select_tables
from balassa.ingest.normalization import aggregation
from balassa.ingest.normalization.breakdowns import sum_breakdowns
from balassa.ingest.normalization.locations import resolve_cell_locations
from balassa.ingest.publishers import load_publishers
from balassa.ingest.sources.containers import Source
from balassa.ingest.suggestions import run_reader
from balassa.ingest.table_spec import TableSpec
from balassa.ingest.tidy import RCA_UNIT, TradeRows
from balassa.ingest.trade import classification, measures, product_levels, total_rows
from balassa.ingest.trade.partners import KEY, aggregate_partners
from balassa.ingest.validation.other_columns import validate_one_level
from balassa.reference.classifications import WTO, split_code_and_name
from balassa.reference.entities import Product
from balassa.reference.location_resolver import LocationLabel

_EXPECTED = "annual values by product"

# For the roles product_name and sector, the text of each product label.
type ProductTexts = Mapping[str, dict[str, str]]


def read_trade(sources: Sequence[object], options: TradeReadOptions) -> TradeRows:
    """Read paths, URLs or data frames, and return their annual exports to the world."""
    return run_reader(_read_sources, sources, options)


def _read_sources(sources: Sequence[Source], options: TradeReadOptions) -> TradeRows:
    create_spec = partial(table_reader.create_spec, options)
    publishers, is_companion = load_publishers("trade"), product_reader.is_product_table
    selection = select_tables(sources, options.table, publishers, create_spec, is_companion)
    specs = [replace(spec, companions=tuple(selection.companions)) for spec in selection.specs]
    texts: ProductTexts = {"product_name": {}, "sector": {}}
    cells = _read_tables(sources, specs, options, texts).validate_not_empty(_EXPECTED)
    unit, value_unit, measure = measures.get_common_unit(cells, options)
    names, is_additive = texts["product_name"], unit != RCA_UNIT
    stated = classification.get_stated_classification(cells, options.classification)
    totals = total_rows.TotalRows()
    if stated.system != WTO:
        cells, totals = total_rows.extract_totals(cells, names, options, is_additive=is_additive)
        if is_additive:
            cells, options = product_levels.exclude_sector_level(cells, names, options)
    stated, codes = classification.map_product_codes(cells, stated, options)
    cells = cells.map_labels("product", codes.get)
    cells = classification.validate_codes(cells, stated.system, options)
    cells = _resolve_reporters(cells, options, is_additive=is_additive)
    if not stated.system:
        cells = product_levels.select_label_level(cells, names, options, is_additive=is_additive)
    revisions = classification.list_revisions(cells)
    cells, digits = product_levels.select_codes(_merge_reporters(cells), stated.system, options)
    validate_one_level(cells.validate_not_empty(_EXPECTED))
    if is_additive and "location" not in options.sum:
        cells = total_rows.compare_with_totals(cells, totals, digits, options)
    cells = aggregation.sort_cells(cells.drop_columns("reporter", "source_location"), KEY)
    _validate_products(cells)
    listed = product_reader.read_companions(selection.companions)
    return TradeRows(
        report=selection.create_report(cells.log),
        classification=replace(stated, digits=digits).label,
        unit=unit,
        is_nested=stated.system == WTO,
        locations=cells["location"].labels,
        products=_describe_products(cells, listed, {} if stated.system == WTO else codes, texts),
        year=cells.get_years(),
        location=np.ascontiguousarray(cells["location"].codes),
        product=np.ascontiguousarray(cells["product"].codes),
        value=np.abs(cells.values, out=cells.values),  # -0.0 becomes 0.0.
        revisions=revisions,
        value_unit=value_unit,
        measure=measure,
        unknown_title=measures.find_unknown_title(cells),
    )


def _has_location_parts(cells: CellTable) -> bool:
    """Return whether two labels of one location are known to be parts of it, which add up."""
    specs = cells.log.specs
    return "location" in specs[0].options.sum or all(spec.publisher.is_disjoint for spec in specs)


def _resolve_reporters(
    cells: CellTable, options: TradeReadOptions, *, is_additive: bool
) -> CellTable:
    """Return `cells` with a `Location` each, and the source's own label as their `reporter`."""
    is_disjoint = all(spec.publisher.is_disjoint for spec in cells.log.specs)

    def get_reporter(label: LocationLabel) -> int | str:
        return (label.number or 0) if is_disjoint else (label.name or label.code or "")

    cells = cells.set_columns(reporter=cells["location"].map_labels(get_reporter))
    key = ["year", "product", "reporter"] if _has_location_parts(cells) else ["year", "product"]
    cells = resolve_cell_locations(cells, key, options, is_additive=is_additive)
    return cells.validate_not_empty(_EXPECTED)


def _merge_reporters(cells: CellTable) -> CellTable:
    """Return one cell for each `KEY`."""
    if not _has_location_parts(cells):
        return aggregation.remove_duplicates(cells, KEY)
    cells = aggregation.remove_duplicates(cells, [*KEY, "reporter"])
    has_parts = len(cells["reporter"].labels) > len(cells["location"].labels)
    return aggregation.sum_cells(cells, KEY) if has_parts else cells


def _describe_products(
    cells: CellTable, listed: Mapping[str, Product], codes: Mapping[str, str], texts: ProductTexts
) -> list[Product]:
    """Return the products of `cells`. The `texts` of the labels in `codes` override `listed`."""
    products = {code: listed.get(code, Product(code)) for code in cells["product"].labels}
    for label, code in sorted(codes.items(), reverse=True):
        if product := products.get(code):
            name_in_label = split_code_and_name(label)[1] if label != code else None
            name = texts["product_name"].get(label) or name_in_label or product.name
            products[code] = Product(code, name, texts["sector"].get(label, product.sector))
    return list(products.values())


def _read_tables(
    sources: Sequence[Source],
    specs: Sequence[TableSpec],
    options: TradeReadOptions,
    texts: ProductTexts,
) -> CellTable:
    """Return exports to the world. Tables are read one at a time, to bound the memory used."""

    def read_together(group: Sequence[TableSpec]) -> CellTable:
        is_disjoint = all(spec.publisher.is_disjoint for spec in group)
        cells = concatenate_cells([_read_table(spec, options, texts) for spec in group])
        return aggregate_partners(sum_breakdowns(cells), is_disjoint=is_disjoint)

    if options.sum or len(specs) == 1:  # The months or ports of one year may be in several files.
        return read_together(specs)
    parts = {}
    with track_progress("Reading", len(specs)) as advance:
        for spec in specs:
            parts[spec] = read_together([spec])
            advance(1)
    for source in sources:
        files = [table.file for table in source.tables]
        own = [cells for spec, cells in parts.items() if spec.table.file in files]
        if own and not any(map(len, own)):
            concatenate_cells(own).validate_not_empty(_EXPECTED)
    # Files that split one exporter's year by partner are summed together.
    bilateral = [spec for spec in specs if "partner" in spec.label_columns]
    baskets = {spec: parts[spec]["year", "location"].labels for spec in bilateral}
    counts = Counter(basket for labels in baskets.values() for basket in labels)
    split = [spec for spec in baskets if any(counts[basket] > 1 for basket in baskets[spec])]
    whole = [cells for spec, cells in parts.items() if spec not in split]
    return concatenate_cells([*whole, read_together(split)] if split else whole)


def _read_table(spec: TableSpec, options: TradeReadOptions, texts: ProductTexts) -> CellTable:
    cells = measures.select_measure(table_reader.read_described_cells(spec), spec, options)
    cells = cells.exclude_labels("classification", classification.get_unsupported_reason)
    cells = classification.assign_classification(table_reader.normalize_cells(cells, spec), spec)
    if count := int(np.count_nonzero(is_negative := cells.values < 0)):
        first = cells.find_first(is_negative)
        example = f"{cells.values[first]:.15g} ({cells.locate_cell(first)})"
        cells.log.notices.append(
            f"Left out {format_count(count, 'negative value')}, such as {example}."
        )
    cells = cells.exclude_cells(is_negative, "negative value")
    for role in filter(cells.__contains__, texts):
        for label, text in cells["product", role].labels:
            if text:  # Of several texts for one product, the first in sort order is taken.
                texts[role][label] = min(text, texts[role].get(label, text))
    return cells.drop_columns(*texts)


def _validate_products(cells: CellTable) -> None:
    subject, products = cells.log.subject, cells["product"].labels
    limits.validate_count(subject, len(products), limits.PRODUCTS, "products")
    if len(products) < 2:
        raise RefusedError(
            f"{subject} holds a single product, {quote_text(products[0])}, and complexity compares "
            "many. Download the data for all products, or load all its parts in one command.",
            code="single_product",
        )
