"""Discovery of the measures that the modules of `results` declare."""

import importlib
import pkgutil
from functools import cache
from graphlib import TopologicalSorter

from balassa.measures import results
from balassa.measures.base import Measure


@cache
def load_measures() -> dict[str, Measure]:
    """Return the measures by name, each after its dependencies."""
    modules = pkgutil.iter_modules(results.__path__, f"{results.__name__}.")
    measures = [importlib.import_module(module.name).MEASURE for module in modules]
    by_name = {measure.name: measure for measure in measures}
    graph = {measure.name: [base.name for base in measure.dependencies] for measure in measures}
    return {name: by_name[name] for name in TopologicalSorter(graph).static_order()}
