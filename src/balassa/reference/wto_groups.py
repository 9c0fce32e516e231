"""The WTO's hierarchy of product groups, and its separation into disjoint products."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from balassa.core.assets import read_reference_rows
from balassa.numerics.arrays import FloatArray
from balassa.reference.entities import Exclusion, Product

TOTAL = "TO"
MAIN_GROUPS = ("AG", "MI", "MA")
_REMAINDER_SUFFIX = "_OTHER"
_OFFICE_EQUIPMENT = "MAMTOF"
_MIN_REPORTING_SHARE = 0.75


@dataclass(frozen=True)
class ProductGroup:
    code: str
    parent: str
    name: str
    remainder_name: str


@dataclass(frozen=True)
class DisjointProducts:
    """`values` is locations × `products`, sorted by code. `exclusions` lists the sparse groups."""

    products: list[Product]
    values: FloatArray
    exclusions: list[Exclusion]


@cache
def load_group_hierarchy() -> dict[str, ProductGroup]:
    return {row["code"]: ProductGroup(**row) for row in read_reference_rows("wto_groups.csv")}


def find_group_code(label: str) -> str | None:
    """Return the group in a label such as "MATE", "SI3_AGG - MATE - Textiles" or "Textiles"."""
    groups = load_group_hierarchy().values()
    parts = re.split(r" [-–] ", label.upper())
    return next(
        (g.code for part in parts for g in groups if part in (g.code, g.name.upper())), None
    )


def are_nested_groups(labels: Collection[str]) -> bool:
    """Return whether `labels` are the codes of groups, with one inside another."""
    if len(labels) > len(hierarchy := load_group_hierarchy()):
        return False
    codes = {find_group_code(label) or "" for label in labels}
    words = {word for label in labels for word in label.upper().split()}
    return codes <= words and any(hierarchy[code].parent in codes for code in codes)


def describe_group(code: str) -> Product:
    """Return the product for a group or its remainder, with its main group as the sector."""
    hierarchy = load_group_hierarchy()
    group = hierarchy[code.removesuffix(_REMAINDER_SUFFIX)]
    name = group.name if code == group.code else group.remainder_name
    if code == TOTAL + _REMAINDER_SUFFIX:
        # The total less the main groups is unclassified trade.
        return Product(code, name, name, is_classified=False)
    main_code = group.code if group.code in MAIN_GROUPS else _find_ancestor(group.code, MAIN_GROUPS)
    is_resource = main_code == "MI" if main_code else None
    return Product(code, name, hierarchy[main_code or TOTAL].name, is_natural_resource=is_resource)


def separate_groups(values: FloatArray, groups: Sequence[str]) -> DisjointProducts:
    """Subtract each group's subgroups from one year's `values`: locations × `groups`, or NaN."""
    counts = dict(zip(groups, np.count_nonzero(~np.isnan(values), axis=0), strict=True))
    reported = sorted(code for code in groups if counts[code])
    kept = [code for code in reported if counts[code] >= _MIN_REPORTING_SHARE * len(values)]
    sparse_groups = [code for code in reported if code not in kept]
    # Office equipment is redundant when all its subgroups are kept.
    hierarchy = load_group_hierarchy()
    if all(code in kept for code in hierarchy if hierarchy[code].parent == _OFFICE_EQUIPMENT):
        kept = [code for code in kept if code != _OFFICE_EQUIPMENT]
    columns = {code: values[:, groups.index(code)] for code in kept}
    children = {code: [key for key in kept if _find_ancestor(key, kept) == code] for code in kept}

    def sum_children(code: str) -> FloatArray:
        """Return the sum of the subgroups. A missing value counts as the sum of its subgroups."""
        total = np.zeros(len(values))
        for child in children[code]:
            total += np.where(np.isnan(columns[child]), sum_children(child), columns[child])
        return total

    remainders = {}
    for code in kept:
        product = describe_group(code + _REMAINDER_SUFFIX if children[code] else code)
        remainders[product] = np.fmax(columns[code] - sum_children(code), 0.0)
    products = sorted(remainders, key=lambda product: product.code)
    matrix = np.array([remainders[product] for product in products]).reshape(len(kept), len(values))
    exclusions = [_create_exclusion(code, kept) for code in sparse_groups]
    return DisjointProducts(products, np.ascontiguousarray(matrix.T), exclusions)


def _find_ancestor(code: str, candidates: Collection[str]) -> str | None:
    """Return the nearest ancestor of the group `code` that is in `candidates`, or None."""
    while code := load_group_hierarchy()[code].parent:
        if code in candidates:
            return code
    return None


def _create_exclusion(code: str, kept: Collection[str]) -> Exclusion:
    parent = _find_ancestor(code, kept)
    outcome = f"folded into {load_group_hierarchy()[parent].name}" if parent else "left out"
    reason = f"{outcome}: under {_MIN_REPORTING_SHARE:.0%} of the locations report it"
    return Exclusion(reason, product=describe_group(code))
