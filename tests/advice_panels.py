"""Generated export panels for the tests of opportunities and the entry forecast."""

import numpy as np
import pandas as pd
from harness import to_long_table


def generate_drifting_exports(seed, years, locations=20, products=30):
    """Return years × locations × products. Each log value is an AR(1) around its own mean."""
    random = np.random.default_rng(seed)
    log_means = np.outer(np.linspace(-1, 1, locations), 0.5 + np.linspace(-1, 1, products))
    noise = [random.normal(size=log_means.shape)]
    for _ in range(years - 1):
        noise.append(0.93 * noise[-1] + 0.37 * random.normal(size=log_means.shape))
    return np.floor(100 * np.exp(2 * log_means + 1.3 * np.array(noise)))


def to_long_panel(exports, first_year=2000):
    return pd.concat([to_long_table(cells, year) for year, cells in enumerate(exports, first_year)])


def compute_rca(exports):
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(exports * exports.sum() / np.outer(exports.sum(1), exports.sum(0)))
