"""Determines the one classification to which a dataset's loaded products are converted."""

from dataclasses import replace

from balassa.core.database import Row
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_list
from balassa.datasets.lineage import SettingsByDataset
from balassa.datasets.products.revision_codes import get_revision_index
from balassa.reference.classifications import HS, Classification, is_classified, is_product_code
from balassa.reference.concordances import CONCORDANCE_DIGITS


def resolve_classification(
    name: str, datasets: SettingsByDataset, products: list[Row], world: Classification | None
) -> Classification:
    """Return the oldest classification of `products`, after --to, --digits and --reference.

    `world` is the classification of the reference of `name`, if it has one.
    """
    settings = datasets[name]
    sources = {row["classification"] for row in products}
    target: Classification = min(sources, key=lambda source: get_revision_index(source.revision))
    if len(sources) > 1:
        target = _replace_revision(target, target.revision)
    if settings.to_revision:
        target = _convert_revision(name, target, settings.to_revision)
    for digits in _list_rollup_digits(name, datasets):
        target = _roll_up_digits(name, target, digits, [row["product"] for row in products])
    if world:
        target = _match_reference(name, target, str(settings.reference), world)
    if sources != {target} and settings.presence == "given":
        raise RefusedError(
            f"{name!r} holds RCA, which cannot be summed or split, so its codes cannot become "
            f"{target.label}. Load the exports instead.",
            code="amounts_required",
        )
    return target


def _list_rollup_digits(name: str, datasets: SettingsByDataset) -> list[int]:
    """Return each --digits in the chain of derivations from the origin to `name`."""
    source, digits = datasets[name].source, datasets[name].digits
    return (_list_rollup_digits(source, datasets) if source else []) + ([digits] if digits else [])


def _convert_revision(name: str, source: Classification, revision: str) -> Classification:
    prefix = f"{name!r} is in {source.label}, and cannot be converted to {revision}"
    if source.system != HS:
        raise RefusedError(
            f"{prefix}: only HS codes can. --to none clears the setting.",
            code="inconvertible_classification",
        )
    if not source.revision:
        raise RefusedError(
            f"{prefix} until its revision is known. Load it again with --replace and "
            "--classification, such as HS17.",
            code="unknown_revision",
        )
    if get_revision_index(source.revision) < get_revision_index(revision):
        raise RefusedError(
            f"{prefix}, which is later. Convert the later data to {source.revision}.",
            code="conversion_to_later_revision",
        )
    return source if source.revision == revision else _replace_revision(source, revision)


def _roll_up_digits(
    name: str, source: Classification, digits: int, codes: list[str]
) -> Classification:
    """Plain labels count as hierarchical codes if they are numbers of one length."""
    lengths = {len(code) if is_product_code(code) else 0 for code in codes if is_classified(code)}
    max_digits = source.digits or (lengths.pop() if len(lengths) == 1 else 0)
    if not max_digits:
        raise RefusedError(
            f"The products of {name!r} are not numeric codes of one length, such as HS, so they "
            "have no digits to roll up. Derive it without --digits.",
            code="rollup_without_codes",
        )
    step = 2 if source.system == HS else 1
    if digits not in (levels := range(step, max_digits + 1, step)):
        raise RefusedError(
            f"{name!r} comes from codes of {max_digits} digits, which cannot be rolled up to "
            f"{digits}. Derive it with --digits from {format_list(levels)}.",
            code="invalid_rollup_digits",
        )
    return replace(source, digits=digits)


def _match_reference(
    name: str, source: Classification, reference: str, world: Classification
) -> Classification:
    """Plain labels, and codes of an unknown revision, are matched without conversion."""
    if not (source.system and world.system):
        return source
    prefix = f"{name!r} is in {source.label}, and its reference {reference!r} in {world.label}"
    is_other_revision = source.revision and world.revision and source.revision != world.revision
    if source.system != world.system or (is_other_revision and source.system != HS):
        raise RefusedError(
            f"{prefix}, to which it cannot be converted. Choose another --reference.",
            code="inconvertible_classification",
        )
    options = [f"--digits {source.digits}"] if source.digits < world.digits else []
    if 0 <= get_revision_index(source.revision) < get_revision_index(world.revision):
        options.append(f"--to {source.revision}")
    if options:
        raise RefusedError(
            f"{prefix}. Codes convert only to fewer digits and earlier revisions. Derive a dataset "
            f"from {reference!r} with {' '.join(options)}, and make that the --reference.",
            code="reference_needs_conversion",
        )
    target = replace(source, digits=world.digits)
    return _replace_revision(target, world.revision) if is_other_revision else target


def _replace_revision(source: Classification, revision: str) -> Classification:
    """National tariff lines have no concordance, so they are rolled up too."""
    return replace(source, revision=revision, digits=min(source.digits, CONCORDANCE_DIGITS))
