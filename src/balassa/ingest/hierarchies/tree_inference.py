"""Builds a `LabelTree` from outlines and sums, and lists the labels that it may have missed."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from balassa.ingest.hierarchies.label_tree import LabelTree, Outline
from balassa.ingest.hierarchies.outlines import expand_prefixes, extract_code, list_outlines
from balassa.ingest.hierarchies.subtotals import SubtotalDetector, compute_misfit
from balassa.ingest.text.vocabulary import matches_label
from balassa.numerics.arrays import BoolArray, FloatArray

# A label that exceeds the sum of the others is suspected only with this many labels and cells.
_MIN_EVIDENCE = 4


class ValueSample(NamedTuple):
    """`values` is labels × cells, with NaN for a blank. `indents` is in the order of the file.

    `independent_count` is the number of cells that differ in more than their year.
    """

    values: FloatArray
    indents: dict[int, int]
    independent_count: int


def infer_tree(
    sample: ValueSample,
    texts: Sequence[str],
    may_be_sum: BoolArray | None,
    has_ranges: bool,
    countries: Sequence[int],
) -> LabelTree:
    """Return the tree of `texts`. `may_be_sum` is None if the values do not add up."""
    tree, is_additive, values = LabelTree(), may_be_sum is not None, sample.values
    for alternatives, may_be_chance in list_outlines(texts, sample.indents, is_additive):
        outline = min(alternatives, key=lambda item: _compute_gap(sample.values, item), default={})
        # Values per capita refute little, so a doubtful outline must take in most labels.
        is_minor = 2 * len({*outline}.union(*outline.values())) < len(texts)
        if may_be_chance and not is_additive and is_minor:
            continue
        for parent, children in [*outline.items()] if has_ranges and not may_be_chance else ():
            # The only code inside a range, as C is in B-E, is an "of which".
            is_range = len(expand_prefixes(extract_code(texts[parent]))) > 2
            if is_range and len(children) == 1 and tree.is_leaf(parent):
                tree.overlapping.update(outline.pop(parent))
        misfits = {}
        for parent in filter(tree.is_leaf, outline):
            parts = [label for label in outline[parent] if label not in outline]
            misfits[parent] = compute_misfit(values, parent, parts, may_be_chance, is_additive)
        if 2 * sum(share <= 0.2 for share in misfits.values()) > len(misfits):
            for parent in sorted(misfits, key=lambda label: len(outline[label])):
                if misfits[parent] <= 0.5:
                    tree.add_parent(parent, outline[parent])
    roots = [label for label in sample.indents if label not in tree.ancestors]
    tree.overlapping.update(label for label in roots if matches_label("of_which", texts[label]))
    if may_be_sum is not None:
        _add_subtotals(tree, sample, texts, may_be_sum)
        for country in filter(tree.is_leaf, countries if len(texts) > 2 else ()):
            _add_national_total(tree, sample, country)
    return tree


def _add_subtotals(
    tree: LabelTree, sample: ValueSample, texts: Sequence[str], may_be_sum: BoolArray
) -> None:
    detector = SubtotalDetector(sample.values, texts, sample.independent_count)

    def list_roots() -> list[int]:
        return [i for i in sample.indents if i not in tree.ancestors and i not in tree.overlapping]

    def add_sums(labels: list[int], **options: bool) -> bool:
        is_leaf = np.array([tree.is_leaf(index) for index in range(len(texts))])
        tree.add_sums(sums := dict(detector.find_sums(labels, may_be_sum & is_leaf, **options)))
        return bool(sums)

    if tree.leaves:  # The outermost parents are seldom suppressed, so they show a total best.
        add_sums(list_roots())
    if add_sums(list(filter(tree.is_leaf, sample.indents))):
        # Each subtotal leaves fewer labels in which the next one can hide.
        while add_sums(list(filter(tree.is_leaf, list_roots())), is_thorough=True):
            pass
        add_sums(list_roots())


def _add_national_total(tree: LabelTree, sample: ValueSample, country: int) -> None:
    """Make `country` the parent of all other leaves, if it is their sum."""
    others = [label for label in sample.indents if label != country and tree.is_leaf(label)]
    whole, total = sample.values[country], np.nansum(sample.values[others], axis=0)
    is_complete = ~np.isnan(sample.values).any(axis=0)
    fits = np.isclose(whole, total, rtol=0.002, atol=0) | ~is_complete & ~(whole < total)
    if fits.all() and (whole[is_complete] > 0).any():
        tree.add_parent(country, others)


def _compute_gap(values: FloatArray, outline: Outline) -> float:
    """Return the mean relative difference between the parents of `outline` and their parts."""
    totals, gaps = np.nansum(values, axis=1), []
    for parent, descendants in outline.items():
        whole, parts = totals[parent], sum(totals[i] for i in descendants if i not in outline)
        gaps.append(abs(whole - parts) / (1e-9 + max(abs(whole), abs(parts))))
    return float(np.mean(gaps)) if gaps else 1


def list_possible_totals(
    sample: ValueSample,
    tree: LabelTree,
    names: Sequence[str],
    may_be_sum: BoolArray,
    countries: Collection[int],
    sectors: Collection[int],
) -> tuple[str, list[int]]:
    """Return a cause, and the labels that `tree` keeps although they may be totals of others."""
    leaves = list(filter(tree.is_leaf, range(len(names))))
    orphans = [label for label in leaves if label not in tree.ancestors and may_be_sum[label]]
    values = np.nan_to_num(sample.values)
    total, sizes = values[leaves].sum(axis=0), values.sum(axis=1)
    # A country among regions needs less evidence, but is seldom far above the regions' sum.
    dominant = [
        label
        for label in orphans
        if (2 * values[label] >= total).all() and (values[label] < total).any()
        if min(len(leaves) - 1, len(total)) >= _MIN_EVIDENCE
        or (label in countries and len(leaves) > 3)
    ]
    if dominant:
        return "it is at least the sum of all the others everywhere", dominant
    named = [label for label in orphans if matches_label("possible_total", names[label])]
    leaf_sizes = np.sort(sizes[leaves])
    if named := [label for label in named if np.searchsorted(leaf_sizes, sizes[label]) > 1]:
        return "its name says so, and its parts were not found", named
    unresolved = [label for label in orphans if label in sectors]
    has_most_sectors = 2 * len(unresolved) > len(sectors) and len(orphans) > 3 * len(unresolved)
    if has_most_sectors and sizes[orphans].sum() < 2.1 * sizes[unresolved].sum():
        return "it names a sector of a classification", unresolved
    if tree.has_sums and len(orphans) > max(len(total), 25):
        hidden, pool = [], values[orphans]
        for label in sorted(orphans, key=lambda label: -sizes[label])[:200]:
            parts = pool[(pool <= values[label]).all(axis=1)]
            if len(parts) > max(len(total), 25) and (parts.sum(axis=0) >= 2 * values[label]).all():
                hidden.append(label)
        cause = "other subtotals were found, and the table has too few cells to test this one"
        return cause, hidden
    return "", []
