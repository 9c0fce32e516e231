"""Standard names, sectors and natural-resource flags of product codes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from balassa.core.assets import DATA_DIRECTORY
from balassa.core.engine import ResourceLimits, open_connection, quote_literal
from balassa.reference.classifications import (
    HS,
    HS_REVISIONS,
    SITC,
    WTO,
    Classification,
    is_classified,
    is_product_code,
    normalize_hs_code,
)
from balassa.reference.entities import Product
from balassa.reference.wto_groups import describe_group

# A NACE or ISIC class. Only the listed divisions number their classes from 01.
_INDUSTRY_CLASS = re.compile(r"\d\d[1-9]\d|(11|31|62|90|91|96)0\d")
_UNCLASSIFIED_CHAPTERS = {(HS, "99"), (SITC, "93")}
# Crude minerals, ores, fuels, gems, non-ferrous metals and gold, as in the Atlas's flags.
_SITC_RESOURCE_PREFIXES = ("27", "28", "32", "33", "34", "667", "68", "97")
_SITC_SECTION_IS_RESOURCE = {"2": None, "3": True, "6": None, "9": None}


class _HsEntry(NamedTuple):
    """`same_since` is the first revision in which the code has this definition."""

    name: str
    same_since: str
    sector: str
    is_natural_resource: bool


@cache
def _load_hs_table() -> Any:
    """Return the HS nomenclature as an Arrow table, in file order: sorted by code length."""
    path = DATA_DIRECTORY / "classifications" / "hs_codes.parquet"
    with open_connection(ResourceLimits(threads=1)) as connection:
        return connection.sql(
            f"""select code, revision, {", ".join(_HsEntry._fields)}, length(code) as digits
            from read_parquet({quote_literal(path)})"""
        ).to_arrow_table()


@cache
def _index_hs_codes(digits: int) -> dict[str, dict[str, tuple[Any, ...]]]:
    """Return the `_HsEntry` fields of the codes of length `digits`, keyed by code and revision."""
    lengths = np.from_dlpack(_load_hs_table()["digits"].combine_chunks())
    start, end = lengths.searchsorted([digits, digits + 1])
    codes, revisions, *fields, _ = _load_hs_table()[start:end].to_pydict().values()
    index: dict[str, dict[str, tuple[Any, ...]]] = defaultdict(dict)
    for code, revision, entry in zip(codes, revisions, zip(*fields, strict=True), strict=True):
        index[code][revision] = entry
    return dict(index)


def are_hs_codes(labels: Collection[str], *, are_hierarchical: bool = False) -> bool:
    """Return whether `labels` are evidently HS codes, when no classification is stated.

    One four-digit number in eight is an HS heading, so a short list needs `are_hierarchical`.
    """
    codes = list(filter(is_classified, map(normalize_hs_code, labels)))
    numbers = [code for code in codes if code.isdecimal() and is_product_code(code)]
    # A few non-numeric labels are tolerated, such as the Atlas's services.
    if not numbers or len(codes) - len(numbers) > max(6, len(codes) // 100):
        return False
    chapters = {code[:2] for code in numbers}
    headings = {code[:4] for code in numbers if len(code) > 2}
    if not headings:
        return len(chapters) > 90 and not chapters & {"00", "77"}
    may_be_industries = len(headings) < 20 and all(map(_INDUSTRY_CLASS.fullmatch, numbers))
    is_distinctive = len(chapters) > 2 and any(len(label) > 3 for label in labels)
    if (may_be_industries or not is_distinctive) and not are_hierarchical:
        return False
    return len(headings & _index_hs_codes(4).keys()) >= 0.9 * len(headings)


def find_possible_revisions(classification: Classification, codes: Iterable[str]) -> list[str]:
    """Return the stated revision, else the HS revisions that contain all `codes`, else all."""
    if classification.revision or classification.system != HS:
        return [classification.revision]
    known_codes = [rows for code in codes if (rows := _get_rows_by_revision(code[:6]))]
    revisions = [name for name in HS_REVISIONS if all(name in rows for rows in known_codes)]
    return revisions or list(HS_REVISIONS)


def describe_product(code: str, system: str, revisions: Collection[str]) -> Product:
    """Return the product `code` of `system`, with the attributes on which all `revisions` agree."""
    if system == WTO:
        return describe_group(code)
    if not is_classified(code) or (system, code[:2]) in _UNCLASSIFIED_CHAPTERS:
        return Product(code, "Unclassified trade", "Other" if system == HS else None, False)
    if system == SITC:
        is_resource = _SITC_SECTION_IS_RESOURCE.get(code, code.startswith(_SITC_RESOURCE_PREFIXES))
        return Product(code, is_natural_resource=is_resource)
    if system != HS:
        return Product(code)
    entries = _find_entries(code, revisions)
    # A national tariff line or an unknown code inherits the flag of its subheading or heading.
    nearest = entries or _find_entries(code[:6], revisions) or _find_entries(code[:4], revisions)
    flags = {entry.is_natural_resource for entry in nearest}
    has_one_definition = len({entry.same_since for entry in entries}) == 1
    return Product(
        code,
        entries[-1].name if has_one_definition else None,
        next((entry.sector for entry in entries), None) or _get_chapter_sector(code[:2]),
        is_natural_resource=flags.pop() if len(flags) == 1 else None,
    )


@cache
def _get_chapter_sector(chapter: str) -> str | None:
    return next((entry.sector for entry in _find_entries(chapter, HS_REVISIONS)), None)


def _find_entries(code: str, revisions: Collection[str]) -> list[_HsEntry]:
    rows = _get_rows_by_revision(code)
    return [_HsEntry(*rows[revision]) for revision in revisions if revision in rows]


def _get_rows_by_revision(code: str) -> dict[str, tuple[Any, ...]]:
    return _index_hs_codes(len(code)).get(code, {}) if len(code) in (2, 4, 6) else {}
