"""Resolves location labels to one level of locations, without aggregates and former reporters."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from balassa.config.read_options import ValueReadOptions
from balassa.core.formatting import format_list
from balassa.ingest import limits
from balassa.ingest.cell_table import CellTable
from balassa.ingest.normalization import aggregation, levels
from balassa.ingest.normalization.levels import is_named_in
from balassa.ingest.text.vocabulary import matches_label
from balassa.reference import location_resolver
from balassa.reference.entities import Exclusion
from balassa.reference.location_resolver import LocationLabel, ResolvedLocation, find_country

_MAX_COUNTRY_LABELS = 400


def parse_number(text: str) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"([0-9]{1,9})(\.0*)?", text)) else None


def combine_location_labels(cells: CellTable) -> CellTable:
    """Return `cells` with each location's code, name and number as one `LocationLabel`."""
    labels = cells["location", "location_name", "location_number"].map_labels(
        lambda texts: LocationLabel(texts[0] or None, texts[1] or None, parse_number(texts[2]))
    )
    return cells.drop_columns("location_name", "location_number").set_columns(location=labels)


def choose_spellings(
    cells: CellTable, role: str, get_key: Callable[[Any], Hashable]
) -> dict[Any, Any]:
    """Map each label to the most frequent of those with its key. A tie goes to mixed case."""
    keys = {label: get_key(label) for label in cells[role].labels}
    if len({*keys.values()}) == len(keys):
        return {label: label for label in keys}
    counts = aggregation.count_by_labels(cells, role)

    def rank_spelling(label: object) -> tuple[object, ...]:
        text = aggregation.format_label(label)
        return -counts[label], text.islower(), text.isupper(), str(label)

    spellings = {keys[label]: label for label in sorted(keys, key=rank_spelling, reverse=True)}
    return {label: spellings[key] for label, key in keys.items()}


def resolve_cell_locations(
    cells: CellTable, other_keys: Sequence[str], options: ValueReadOptions, *, is_additive: bool
) -> CellTable:
    """Return `cells` with a `Location` each. A country's former code only fills its gaps."""
    log = cells.log
    limits.validate_count(log.subject, len(cells["location"].labels), limits.LOCATIONS, "locations")
    spellings = choose_spellings(cells, "location", lambda label: str(label).casefold())
    cells = cells.map_labels("location", spellings.__getitem__)
    resolved = _resolve_labels(cells["location"].labels, options)
    aggregates = sorted({item.location for item in resolved.values() if item.is_aggregate}, key=str)
    log.exclusions += [Exclusion("aggregate", location=item) for item in aggregates]
    cells = cells.exclude_matches("location", lambda key: resolved[key].is_aggregate, "aggregate")
    label_count = len(cells["location"].labels)
    if not all(resolved[label].location.is_country for label in cells["location"].labels):
        cells = _select_level(cells, resolved, options, is_additive)
    elif options.location_level:
        levels.validate_level(cells, "location", options.location_level, 1)
    if len(labels := cells["location"].labels) < label_count:
        # Without their regions, AT and BE are countries.
        resolved = _resolve_labels(labels, options)
    locations = [resolved[label].location for label in labels]
    if len(labels) <= _MAX_COUNTRY_LABELS and not any(item.is_country for item in locations):
        codes = sorted(item.code for item in locations if find_country(item.code))
        if len(codes) > len(labels) / 20:
            log.notices.append(
                "The locations are not taken as countries, though some could be: "
                f"{format_list(codes)}. If they are countries, write their names or three-letter "
                "ISO codes."
            )
    is_current = cells.match_labels("location", lambda label: not resolved[label].is_superseded)
    cells = cells.map_labels("location", lambda label: resolved[label].location)
    reason = "superseded by the current reporter"
    return aggregation.exclude_covered(cells, ["location", *other_keys], is_current, reason)


def _resolve_labels(
    labels: Sequence[LocationLabel], options: ValueReadOptions
) -> dict[LocationLabel, ResolvedLocation]:
    resolved = dict(zip(labels, location_resolver.resolve_locations(labels), strict=True))
    for label, item in resolved.items():
        if is_named_in(options.keep, label.code, label.name):
            location = replace(item.location, status=None)
            resolved[label] = replace(item, location=location, is_aggregate=False)
        elif is_named_in(options.total, label.code, label.name) or (
            not item.location.is_country and matches_label("total", item.location.name)
        ):
            resolved[label] = replace(item, is_aggregate=True)
    return resolved


def _select_level(
    cells: CellTable,
    resolved: Mapping[LocationLabel, ResolvedLocation],
    options: ValueReadOptions,
    is_additive: bool,
) -> CellTable:
    labels = cells["location"].labels
    locations = [resolved[label].location for label in labels]
    # A country's number says nothing of nesting: 36, Australia, does not hold 360, Indonesia.
    codes = [
        label.code if label.code and label.code.isalpha() else location.code
        for label, location in zip(labels, locations, strict=True)
    ]
    is_region = np.array([not location.is_country for location in locations])
    nation = location_resolver.find_national_total(locations)
    # The gazetteer lacks many regions' names, so a country among others may still be their total.
    is_small = is_region.all() and len(labels) <= _MAX_COUNTRY_LABELS
    names = [item.name for item in locations] if is_small else []
    suspects = [i for i, name in enumerate(names) if location_resolver.is_national_name(name)]
    hierarchy = levels.Hierarchy("location", codes, locations, options, is_additive)
    tree = levels.find_tree(cells, hierarchy, is_region, known_total=nation, countries=suspects)
    return levels.select_level(cells, hierarchy, tree, options.location_level)
