"""Rebuilds the derived tables after a write, by running the declared steps in dependency order."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

from balassa.core.database import Database
from balassa.datasets.refresh.context import RefreshContext
from balassa.datasets.refresh.steps import STEPS, Step


def refresh_datasets(database: Database) -> None:
    context = RefreshContext(database)
    for step in sort_steps(STEPS):
        step.run(context)


def sort_steps(steps: Sequence[Step]) -> list[Step]:
    """Return `steps` in an order that satisfies their declarations, or raise `CycleError`."""
    graph = {step: [other for other in steps if step.depends_on(other)] for step in steps}
    return list(TopologicalSorter(graph).static_order())
