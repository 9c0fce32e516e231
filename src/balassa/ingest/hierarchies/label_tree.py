"""A hierarchy of labels, which are given by their indexes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from balassa.numerics.arrays import BoolArray

# For each parent, every label below it.
type Outline = dict[int, list[int]]


@dataclass
class LabelTree:
    """`ancestors` run from the innermost out. `overlapping` labels, such as addenda, have no level.

    `has_sums` is set if a parent was found only by its values.
    """

    ancestors: dict[int, list[int]] = field(default_factory=dict)
    leaves: dict[int, list[int]] = field(default_factory=dict)
    overlapping: set[int] = field(default_factory=set)
    has_sums: bool = False

    @property
    def depth(self) -> int:
        return max(map(self.get_depth, self.ancestors), default=1)

    def is_leaf(self, label: int) -> bool:
        return label not in self.leaves and label not in self.overlapping

    def get_depth(self, label: int) -> int:
        return 1 + len(self.ancestors.get(label, ()))

    def get_root(self, label: int) -> int:
        return self.ancestors.get(label, [label])[-1]

    def add_parent(self, parent: int, descendants: list[int]) -> None:
        """Add `parent`, after any parent inside it. If it cuts across another, it overlaps."""
        roots = {self.get_root(label) for label in descendants if self.is_leaf(label)}
        leaves = [leaf for root in roots for leaf in self.leaves.get(root, [root])]
        if parent in self.ancestors or not {*leaves} <= {*descendants}:
            self.overlapping.add(parent)
            return
        self.leaves[parent] = leaves
        for label in {*leaves, *(item for leaf in leaves for item in self.ancestors.get(leaf, ()))}:
            self.ancestors.setdefault(label, []).append(parent)

    def add_sums(self, sums: Mapping[int, list[int]]) -> None:
        """Add parents with their parts, which may be parents or other sums."""

        def list_leaves(label: int) -> list[int]:
            parts = sums.get(label) or self.leaves.get(label)
            return [leaf for part in parts for leaf in list_leaves(part)] if parts else [label]

        outline = {parent: list_leaves(parent) for parent in sums}
        for parent in sorted(outline, key=lambda label: len(outline[label])):
            self.add_parent(parent, outline[parent])
            self.has_sums = True

    def detach_label(self, label: int) -> None:
        """Make `label` an ordinary row, which holds no other and overlaps none."""
        self.leaves.pop(label, None)
        self.overlapping.discard(label)
        pruned = {key: [x for x in chain if x != label] for key, chain in self.ancestors.items()}
        self.ancestors = {key: chain for key, chain in pruned.items() if chain}

    def select_labels(self, is_present: BoolArray, level: int) -> BoolArray:
        """Return which labels × years are at `level`, or above it with nothing below them."""
        is_kept, has_kept_descendant = is_present.copy(), np.zeros_like(is_present)
        is_kept[[*self.overlapping]] = False
        for label in sorted({*self.ancestors, *self.leaves}, key=self.get_depth, reverse=True):
            ancestors = self.ancestors.get(label, [])
            is_kept[label] &= ~has_kept_descendant[label]
            if self.get_depth(label) > level:
                # Finer labels replace a parent only in a year that lacks it.
                is_kept[label] &= ~is_present[ancestors[: len(ancestors) - level + 1]].any(axis=0)
            has_kept_descendant[ancestors] |= is_kept[label]
        return is_kept
