"""Applies the members of a product list that must be matched before codes are converted.

Those are the members that are finer than the dataset's codes, or of another revision of the HS.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from math import isclose

from balassa.config.list_types import MemberList
from balassa.config.settings import DatasetSettings
from balassa.core.database import Row
from balassa.core.errors import RefusedError
from balassa.core.shell import format_command
from balassa.datasets.products.loaded_products import LoadedProducts
from balassa.datasets.products.revision_codes import (
    compute_weights,
    get_revision_index,
    split_revision_prefix,
)
from balassa.reference.classifications import HS, normalize_hs_code

# A suggestion names the earlier codes that receive at least this share of a later code.
_MIN_SUGGESTED_WEIGHT = 0.05


@dataclass
class PreconversionFilter:
    """The effect of those of `all_members` that are matched before conversion."""

    all_members: tuple[str, ...]
    # The revision and the text of each such member.
    members: dict[str, tuple[str, str]] = field(default_factory=dict)
    # By id of each affected loaded product: its remaining weights on the dataset's codes.
    remaining_weights: dict[int, dict[str, float]] = field(default_factory=dict)
    # The dataset's codes whose whole value comes from listed codes.
    covered_codes: set[str] = field(default_factory=set)
    # One row for each loaded product and each listed code that takes a part of it.
    matches: list[Row] = field(default_factory=list)


def build_filter(
    products: LoadedProducts,
    settings: DatasetSettings,
    list_field: str,
    reference_filter: PreconversionFilter | None,
) -> PreconversionFilter:
    """Return the filter of the list `list_field`. The reference's removals apply here too."""
    product_filter = PreconversionFilter(getattr(settings, list_field) or ())
    for member in product_filter.all_members:
        revision, text = split_revision_prefix(member)
        if not revision or _is_equivalent(products, revision, text):
            revision = products.target_revision
        if revision != products.target_revision or _is_finer(
            products, text, products.target.digits
        ):
            product_filter.members[member] = revision, text
    members = {*product_filter.members.values()}
    if list_field == "without_products":
        _validate_loaded_revisions(products, products.dataset, product_filter)
    for revision, text in members:
        products.get_catalog(revision).require_products(text, products.dataset, list_field)
    if reference_filter and list_field == "without_products":
        reference = str(settings.reference)
        _validate_loaded_revisions(products, reference, reference_filter)
        _validate_reference_filter(products, reference, product_filter, reference_filter)
        members = {*reference_filter.members.values()}
    if members:
        _apply_members(products, product_filter, members)
    if settings.presence == "given" and any(product_filter.remaining_weights.values()):
        raise RefusedError(
            f"{products.dataset!r} holds RCA, which cannot be split. Give its lists, and those of "
            f"any reference, in its own codes: {products.target.label}.",
            code="amounts_required",
        )
    return product_filter


def _apply_members(
    products: LoadedProducts, product_filter: PreconversionFilter, members: set[tuple[str, str]]
) -> None:
    listed: dict[str, dict[str, str]] = defaultdict(dict)
    for revision, text in sorted(members, key=lambda member: -get_revision_index(member[0])):
        listed[revision] |= products.find_codes(text, revision)
    oldest_index = min(map(get_revision_index, listed))
    remaining_codes: set[str] = set()
    for row in products.rows:
        if 0 <= get_revision_index(row["revision"]) < oldest_index:
            continue
        weights, matches = _convert_without(products, row, listed)
        remaining_codes.update(weights)
        if matches:
            product_filter.matches += matches
            product_filter.remaining_weights[row["product_id"]] = weights
            product_filter.covered_codes.update(_convert_without(products, row, {})[0])
    product_filter.covered_codes -= remaining_codes


def _convert_without(
    products: LoadedProducts, row: Row, listed: dict[str, dict[str, str]]
) -> tuple[dict[str, float], list[Row]]:
    """Convert the loaded product `row` to the dataset's codes, omitting the `listed` codes.

    `listed` holds names by code, by revision from latest to oldest. Return the weights, and a
    match for each listed code that took a part.
    """
    target = products.target_revision
    weights, current, matches = {row["product"]: 1.0}, row["revision"], []
    for revision, names in listed.items():
        index = get_revision_index(revision)
        is_on_path = bool(current and revision) and index >= get_revision_index(target)
        previous_weights, weights = weights, defaultdict(float)
        for code, weight in previous_weights.items():
            for part, share in (compute_weights(code, current, revision) or {"": 1.0}).items():
                if part in names:
                    label = part if revision == target else f"{revision}:{part}"
                    match = {"listed_code": label, "listed_name": names[part]}
                    matches.append({"loaded_product_id": row["product_id"], **match})
                else:
                    weights[part if is_on_path and part else code] += weight * share
        if is_on_path and get_revision_index(current) > index:
            current = revision
    target_weights: dict[str, float] = defaultdict(float)
    for code, weight in weights.items():
        for part, share in compute_weights(code, current, target, products.target.digits).items():
            target_weights[part] += weight * share
    return target_weights, matches


def _is_equivalent(products: LoadedProducts, revision: str, text: str) -> bool:
    """Return whether `text` covers the same share of each product in `revision` and the target."""
    target = products.target_revision
    codes = {key: products.find_codes(text, key) for key in (revision, target)}

    def compute_share(row: Row, key: str) -> float:
        weights = compute_weights(row["product"], row["revision"], key)
        return sum(weight for code, weight in weights.items() if code in codes[key])

    return bool(codes[revision]) and all(
        isclose(compute_share(row, revision), compute_share(row, target), abs_tol=1e-9)
        for row in products.rows
        if get_revision_index(row["revision"]) >= get_revision_index(revision)
    )


def _is_finer(products: LoadedProducts, text: str, digits: int) -> bool:
    code = normalize_hs_code(text) if products.target.system == HS else text
    return code.isdecimal() and 0 < digits < len(code)


def _validate_loaded_revisions(
    products: LoadedProducts, owner: str, product_filter: PreconversionFilter
) -> None:
    """Raise if the filter of the dataset `owner` is of a later revision than a loaded product."""
    oldest = min((row["revision"] for row in products.rows), key=get_revision_index)
    later = {
        member: (revision, text)
        for member, (revision, text) in product_filter.members.items()
        if get_revision_index(revision) > get_revision_index(oldest)
    }
    if not (later and oldest):
        return
    suggested = {
        member if split_revision_prefix(member)[0] else f"{products.target_revision}:{member}"
        for member in product_filter.all_members
        if member not in later
    }
    for revision, text in later.values():
        suggested.update(f"{oldest}:{code}" for code in _find_nearest_codes(text, revision, oldest))
    arguments = ["balassa", "build", "--dataset", owner, "--without-products"]
    arguments += MemberList().format_value(tuple(sorted(suggested)))
    raise RefusedError(
        f"{owner!r} leaves out {', '.join(later)}, which cannot be identified in the {oldest} rows "
        f"of {products.dataset!r}. The nearest codes of {oldest} cover slightly different goods. "
        f"To leave those out instead, in every year, first run:\n  {format_command(arguments)}",
        code="filter_revision_too_late",
    )


def _find_nearest_codes(text: str, source: str, target: str) -> list[str]:
    if not (code := normalize_hs_code(text)).isdecimal():
        return [text]
    weights = compute_weights(code, source, target)
    threshold = min(_MIN_SUGGESTED_WEIGHT, max(weights.values(), default=0))
    return [code for code, weight in weights.items() if weight >= threshold]


def _validate_reference_filter(
    products: LoadedProducts,
    reference: str,
    product_filter: PreconversionFilter,
    reference_filter: PreconversionFilter,
) -> None:
    """Raise unless each code would hold the same goods in the dataset and in `reference`."""
    removed = reference_filter.members
    if extra := [
        key for key, pair in product_filter.members.items() if pair not in removed.values()
    ]:
        raise RefusedError(
            f"{products.dataset!r} leaves out {', '.join(extra)}, which the codes of its reference "
            f"still include. Derive a dataset from {reference!r} with --without-products, and "
            "make that the --reference.",
            code="filter_not_in_reference",
        )
    digits = max(len(row["product"]) for row in products.rows)
    if finer := [key for key, (_, text) in removed.items() if _is_finer(products, text, digits)]:
        raise RefusedError(
            f"{reference!r} leaves out {', '.join(finer)}, which cannot be identified in the "
            f"codes of {products.dataset!r}. Load finer codes, or choose another --reference.",
            code="reference_filter_too_fine",
        )
