"""Decides which classification a load's products are in, and gives each its standard code."""

from functools import partial
from itertools import pairwise

from balassa.config.read_options import TradeReadOptions
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.normalization.locations import choose_spellings
from balassa.ingest.table_spec import TableSpec
from balassa.ingest.text.vocabulary import matches_label
from balassa.ingest.tidy import normalize_product_label
from balassa.reference import classifications, wto_groups
from balassa.reference.classifications import (
    HS,
    WTO,
    Classification,
    detect_classification,
    is_product_code,
)
from balassa.reference.nomenclature import are_hs_codes


def assign_classification(cells: CellTable, spec: TableSpec) -> CellTable:
    """Return `cells` with the `Classification` that their column, header or publisher states."""
    if "classification" in cells:
        return cells.map_labels("classification", detect_classification)
    stated = detect_classification(spec.get_header("product"))
    if system := spec.publisher.classification:
        names = (table.file.stem for table in (spec.table, *spec.companions) if system == HS)
        revisions = (item for item in map(detect_classification, names) if item.revision)
        stated = next(revisions, Classification(system))
    return cells.map_labels("classification", lambda _: stated)


def get_unsupported_reason(name: str) -> str:
    """Other classifications, such as BEC, nest in ways that their codes do not show."""
    is_supported = not name or detect_classification(name).system
    return "" if is_supported else f"classification {quote_text(name)}, which is not HS or SITC"


def get_stated_classification(cells: CellTable, name: str | None) -> Classification:
    """Return the one called `name`, else the files' own, without a revision if several occur."""
    stated = [item for item in cells["classification"].labels if item.system]
    systems, revisions = {item.system for item in stated}, {item.revision for item in stated} - {""}
    subject, names = cells.log.subject, format_list(sorted(map(str, stated)))
    if len(systems) > 1:
        message = f"{subject} mixes classifications ({names}). Load each as its own dataset."
        raise RefusedError(message, code="mixed_classifications")
    revision = min(revisions) if len(revisions) == 1 else ""
    in_files = Classification(min(systems, default=""), revision)
    if name is None:
        is_nested = wto_groups.are_nested_groups(cells["product"].labels)
        return Classification(WTO) if is_nested else in_files
    named = classifications.parse_classification_name(name)
    differs = systems - {named.system} or (named.revision and revisions - {named.revision})
    if differs and (named.system or in_files.system == WTO or len(revisions) > 1):
        message = f"{subject} says that it is in {names}, not {name}."
        suggestion = Suggestion({"classification": None})
        raise RefusedError(message, [suggestion], code="classification_conflict")
    return in_files if named.system and revisions else named


def map_product_codes(
    cells: CellTable, stated: Classification, options: TradeReadOptions
) -> tuple[Classification, dict[str, str]]:
    """Return the classification that the labels show, and the code of each label."""
    labels, digits = cells["product"].labels, options.digits
    if stated.system == WTO:
        return stated, {label: wto_groups.find_group_code(label) or label for label in labels}
    bare = classifications.strip_float_suffixes(labels)
    if stated.system or digits:
        bare = {label: classifications.split_code_and_name(text)[0] for label, text in bare.items()}
    codes = set(bare.values()) - {""}
    if not (stated.system and (options.classification or any(map(is_product_code, codes)))):
        if options.classification is None and are_hs_codes(codes, are_hierarchical=bool(digits)):
            stated = Classification(HS)
        else:
            # By asking for digits, the user says that longer codes lie inside shorter ones.
            stated = Classification("codes" if digits and all(map(is_product_code, codes)) else "")
    if stated.system:
        standard = classifications.normalize_codes(codes, stated.system, cells.log.subject)
    else:
        bare_cells = cells.map_labels("product", bare.get)
        standard = choose_spellings(bare_cells, "product", normalize_product_label)
    return stated, {label: standard.get(text, text) for label, text in bare.items()}


def validate_codes(cells: CellTable, system: str, options: TradeReadOptions) -> CellTable:
    """Return `cells` without services. Raise if a label or an option does not fit `system`."""
    if system == WTO and options.product_level:
        raise RefusedError(
            f"{cells.log.subject} holds the WTO's groups, which have no levels to choose: each "
            "parent keeps what the groups inside it leave.",
            [Suggestion({"product_level": None})],
            code="level_not_applicable",
        )
    if system in ("", WTO):
        if options.digits:
            raise RefusedError(
                f"The products in {cells.log.subject} are not numeric codes such as HS, so they "
                "have no digits to roll up. Leave out --digits.",
                code="digits_not_applicable",
            )
        return cells
    cells = cells.exclude_matches("product", partial(matches_label, "services"), "services")
    for label in cells["product"].labels:
        if label and not is_product_code(label) and label.lower() != "unclassified":
            problem = f"{quote_text(label)} is not a code like the others, and may overlap them."
            advice = "Correct it, or name it with --total."
            mask = cells.match_labels("product", label.__eq__)
            cells.reject_cells(mask, f"{problem} {advice}", code="invalid_product_code")
    return cells


def list_revisions(cells: CellTable) -> dict[tuple[int, str], str]:
    """Return the revision of each year and location, if there are several. Each must have one."""
    if len({item.revision for item in cells["classification"].labels} - {""}) < 2:
        return {}
    labels = cells["year", "location", "classification"].labels
    used = sorted(((year, location, item.revision) for year, location, item in labels), key=str)
    for (*basket, first), (year, location, second) in pairwise(used):
        if basket == [year, location]:
            header = cells.log.specs[0].get_header("classification")
            raise RefusedError(
                f"{cells.log.subject} gives {location.name} in {year} in two revisions "
                f"({first}, {second}), which would count its exports twice.",
                [
                    Suggestion({"where": [(header, f"H{index}")]}, f"to take the rows in {name}")
                    for index, name in enumerate(classifications.HS_REVISIONS)
                    if name in (first, second)
                ],
                code="duplicate_revisions",
            )
    return {(year, location.code): revision for year, location, revision in used}
