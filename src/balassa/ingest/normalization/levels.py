"""Finds the levels of nested products or locations, keeps one, and accounts for the others."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from balassa.config.read_options import ValueReadOptions
from balassa.core.columnar import convert_to_numpy
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_count, format_list, format_year_ranges, quote_text
from balassa.ingest.cell_table import CellTable
from balassa.ingest.hierarchies.label_tree import LabelTree
from balassa.ingest.hierarchies.tree_inference import ValueSample, infer_tree, list_possible_totals
from balassa.ingest.normalization.aggregation import query_cells
from balassa.ingest.table_spec import LEVEL_PREFIX
from balassa.numerics.arrays import BoolArray, FloatArray, take_in_blocks
from balassa.reference.entities import Exclusion
from balassa.reference.gazetteer import is_region_name

# Below this share of their parents' value, the finest level is not taken without a question.
_MIN_COVERAGE = 0.5


class Hierarchy(NamedTuple):
    """The labels of `role`, as `texts` that may hold codes and as `Location`s or `Product`s."""

    role: str
    texts: Sequence[str]
    entities: Sequence[Any]
    options: ValueReadOptions
    is_additive: bool = True


def is_named_in(option: Collection[str], *texts: str | None) -> bool:
    """Return whether --keep or --total names one of `texts`."""
    return any(name.casefold() == (text or "").casefold() for name in option for text in texts)


def find_tree(
    cells: CellTable,
    hierarchy: Hierarchy,
    may_be_sum: BoolArray,
    *,
    known_total: int | None = None,
    countries: Sequence[int] = (),
    sectors: Collection[int] = (),
) -> LabelTree:
    """Return the labels' tree. Raise if one that it keeps may be a total of others.

    `countries` and `sectors` are indexes of labels whose names suggest that they are totals.
    """
    role, texts, entities, options, is_additive = hierarchy
    sample = _sample_values(cells, role)
    candidates = may_be_sum if is_additive else None
    tree = infer_tree(sample, texts, candidates, role == "product", countries)
    if known_total is not None and tree.is_leaf(known_total):
        tree.add_parent(known_total, [index for index in range(len(texts)) if index != known_total])
    if getattr(options, f"{role}_level"):
        return tree
    names = [f"{text} {entity.name or ''}" for text, entity in zip(texts, entities, strict=True)]
    if is_additive:
        cause, suspects = list_possible_totals(sample, tree, names, may_be_sum, countries, sectors)
    elif any(role.startswith(LEVEL_PREFIX) for role in cells.columns):
        return tree  # That column is asked about instead.
    else:
        leaves = [i for i in countries if tree.is_leaf(i) and not is_region_name(texts[i])]
        suspects = leaves if len(leaves) == 1 and len(texts) > 3 else []
        cause = "it names a country among regions"
    suspects = [i for i in suspects if not is_named_in(options.keep, texts[i], entities[i].name)]
    if not (labels := [texts[index] for index in suspects]):
        return tree
    suggestions = [
        Suggestion({"total": labels}, "if it is a total"),
        Suggestion({"keep": labels}, "if it overlaps no other row"),
    ]
    if len(labels) > 25:
        suggestions = [Suggestion({f"{role}_level": tree.depth}, "if no other row is a total")]
    raise RefusedError(
        f"{cells.log.subject}: {format_list(map(quote_text, labels))} may be a total of other "
        f"{role}s, and would then count them twice: {cause}. Name each total with --total.",
        suggestions,
        code="possible_total",
    )


def _sample_values(cells: CellTable, role: str) -> ValueSample:
    other = "product" if role == "location" else "location"
    labels, codes = cells[role]
    group_count = int(np.clip(2 * 10**5 // len(labels), 20, 400))
    result = query_cells(cells, "sample_cells", ["year", other], group_count=group_count)
    indexes, groups = (convert_to_numpy(column, np.int32) for column in result.columns)
    values, rows = np.full((2, len(labels), groups.max() + 1), np.nan)
    values[codes[indexes], groups] = cells.values[indexes]
    rows[codes[indexes], groups] = cells.rows[indexes] + indexes / len(cells)
    # A label that the fullest group lacks follows the label that it follows in another group.
    positions: dict[int, float] = {}
    for number, group in enumerate(rows.T[:20]):
        if len(positions) == len(labels):
            break
        position = 0.0
        for label in np.argsort(group)[: np.count_nonzero(group >= 0)].tolist():
            position = positions.setdefault(label, position + (1 / len(labels) if number else 1))
    order = sorted(range(len(labels)), key=lambda label: positions.get(label, np.inf))
    indents = dict(sorted(cells[role, f"{role}_indent"].labels, key=lambda pair: -(pair[1] or 0)))
    indent_by_index = {index: indents[labels[index]] or 0 for index in order}
    return ValueSample(values, indent_by_index, len(cells[other].labels))


def validate_level(cells: CellTable, role: str, level: int, depth: int) -> None:
    if level > depth:
        raise RefusedError(
            f"The {role}s in {cells.log.subject} have no level {level}.",
            [Suggestion({f"{role}_level": None}, f"for level {depth}, the finest")],
            code="level_not_found",
        )


def select_level(
    cells: CellTable,
    hierarchy: Hierarchy,
    tree: LabelTree,
    level: int | None,
    suggestions: Sequence[Suggestion] = (),
) -> CellTable:
    """Keep `level`, or else the finest. Any `suggestions` are offered in place of the levels."""
    role, texts, entities, options, is_additive = hierarchy
    for index, text in enumerate(texts if options.keep else ()):
        if is_named_in(options.keep, text, entities[index].name):
            tree.detach_label(index)
    validate_level(cells, role, level or 1, depth := tree.depth)
    if not tree.leaves and not tree.overlapping:
        return cells
    years = np.array(cells["year"].labels)
    keys = cells[role].codes.astype(np.intp) * len(years) + cells["year"].codes
    counts, totals = (
        np.bincount(keys, weights, len(texts) * len(years)).reshape(len(texts), -1).astype(float)
        for weights in (None, cells.values)
    )
    masks = {number: tree.select_labels(counts > 0, number) for number in range(1, depth + 1)}
    is_kept = masks[level or depth]
    is_excluded = (counts > 0) & ~is_kept
    summaries = _summarize_levels(hierarchy, tree, masks)
    coverage = _compute_coverage(tree, totals, is_kept) if is_additive else None
    if coverage is not None and coverage < _MIN_COVERAGE and not level:
        raise RefusedError(
            f"The {role}s in {cells.log.subject} are nested, and the finest hold only "
            f"{coverage:.0%} of their parents' value. Choose a level.",
            suggestions
            or [Suggestion({f"{role}_level": n}, text) for n, text in summaries.items()],
            code="level_choice_required",
        )

    lines = [f"The {role}s are nested."]
    if coverage is not None:
        lines[0] += f" What is kept covers {coverage:.1%} of its parents' value."
    for number, text in summaries.items() if depth > 1 and not suggestions else ():
        suffix = " (kept)" if number == (level or depth) else ""
        lines.append(f"--{role}-level {number}{suffix}: {text}")
    if (fills_gap := is_kept & is_excluded.any(axis=1, keepdims=True)).any():
        when = format_year_ranges(years[fills_gap.any(axis=0)].tolist())
        names = _format_labels(texts, {*fills_gap.nonzero()[0]})
        lines.append(f"In {when}, these fill gaps in that level: {names}.")
    if names := _format_labels(texts, tree.overlapping):
        lines.append(f"These overlap others, and are left out: {names}.")
    excluded = np.flatnonzero(is_excluded.any(axis=1)).tolist()
    if not level and not suggestions:
        names = _format_labels(texts, excluded)
        lines.append(f"--keep LABEL keeps a row that overlaps no other: {names}.")
    cells.log.notices.append("\n  ".join(lines))
    reason = f"another level of nested {role}s"
    cells.log.exclusions += [
        replace(Exclusion(reason, year), **{role: entities[index]})
        for index in excluded
        for year in (sorted(years[is_excluded[index]].tolist()) if is_kept[index].any() else [None])
    ]
    return cells.exclude_cells(take_in_blocks(is_excluded.ravel(), keys), reason)


def _format_labels(texts: Sequence[str], indexes: Iterable[int]) -> str:
    return format_list(sorted(quote_text(texts[index]) for index in indexes), 6)


def _summarize_levels(
    hierarchy: Hierarchy, tree: LabelTree, masks: dict[int, BoolArray]
) -> dict[int, str]:
    """Return the label count and an example of each level. `masks` holds its labels × years."""
    texts, summaries = hierarchy.texts, {}
    depths = {i: tree.get_depth(i) for i in range(len(texts)) if i not in tree.overlapping}
    for level, mask in masks.items():
        example = min((texts[i] for i, depth in depths.items() if depth == level), default="")
        count = format_count(int(mask.sum(axis=0).max()), hierarchy.role)
        summaries[level] = f"{count}, such as {quote_text(example)}"
    return summaries


def _compute_coverage(tree: LabelTree, totals: FloatArray, is_kept: BoolArray) -> float | None:
    """Return the share of the excluded outermost parents' value that is kept below them.

    It is unknown where sums were found by their values, unless one of them holds all labels.
    """
    roots = np.array([tree.get_root(index) for index in range(len(totals))])
    below = np.zeros_like(totals)
    np.add.at(below, roots, np.where(is_kept, totals, 0))
    outermost = [index for index in tree.leaves if index not in tree.ancestors]
    whole = np.where(is_kept, 0, totals)[outermost]
    if whole.sum() <= 0 or (tree.has_sums and len({*roots} - tree.overlapping) > 1):
        return None
    return float(min(below[outermost][whole > 0].sum() / whole.sum(), 1))
