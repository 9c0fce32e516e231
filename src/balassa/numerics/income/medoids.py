"""k-medoids by FasterPAM, and the silhouette, from the `kmedoids` package."""

import builtins
import sys
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray

_MIN_STARTS, _MAX_STARTS = 5, 100
# A start takes quadratic time, so samples with more locations than this get fewer starts.
_FULL_SEARCH_LOCATIONS = 500


@cache
def _import_kmedoids() -> ModuleType:
    """Return a private copy of `kmedoids`, without its optional and slow import of scikit-learn."""

    def import_module(name: str, *arguments: Any) -> ModuleType:
        if name.startswith("sklearn"):
            raise ImportError(name)
        return __import__(name, *arguments)

    package = find_spec("kmedoids")
    spec = package and spec_from_file_location("_balassa_kmedoids", package.origin)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_module}
    spec.loader.exec_module(module)
    return module


def fit_k_medoids(distances: FloatArray, k: int) -> IntArray | None:
    """Return the labels of the lowest-cost start, or None if two medoids are identical series."""
    size = len(distances)
    budget = _MAX_STARTS * _FULL_SEARCH_LOCATIONS**2 // size**2
    # RandomState's stream is the same in every release of NumPy. Generator's need not be.
    rng = np.random.RandomState(k)
    starts = (rng.permutation(size)[:k] for _ in range(np.clip(budget, _MIN_STARTS, _MAX_STARTS)))
    fasterpam = _import_kmedoids().fasterpam
    fits = (fasterpam(distances, start, max_iter=100, n_cpu=1) for start in starts)
    medoids = np.sort(min(fits, key=lambda fit: fit.loss).medoids)
    if len({row.tobytes() for row in distances[medoids]}) < k:
        return None
    labels: IntArray = distances[medoids].argmin(axis=0)
    labels[medoids] = np.arange(k)
    return labels


def compute_silhouettes(distances: FloatArray, labels: IntArray) -> FloatArray:
    """Return each location's silhouette, which is 0 in a cluster of one."""
    return np.asarray(_import_kmedoids().silhouette(distances, labels, samples=True)[1])
