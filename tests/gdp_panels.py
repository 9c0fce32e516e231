"""Generated GDP panels: frames of years × locations, with NaN for a gap."""

import numpy as np
import pandas as pd


def build_panel(values, first_year=1990):
    values = np.asarray(values, dtype=float)
    return pd.DataFrame(
        values,
        index=pd.RangeIndex(first_year, first_year + len(values), name="year"),
        columns=pd.Index(
            [f"land{number:02}" for number in range(values.shape[1])], name="location"
        ),
    )


def generate_random_panel(seed, years=26, locations=18):
    """Return rounded values with ties. A third of locations have gaps; three years are sparse."""
    random = np.random.default_rng(seed)
    steps = random.normal(0.02, 0.08, (years, locations))
    values = np.ceil(np.exp(random.normal(3, 1, locations) + steps.cumsum(axis=0)))
    values[(random.random(values.shape) < 0.25) & (np.arange(locations) % 3 == 0)] = np.nan
    values[:3, 1 + locations // 3 :] = np.nan
    return build_panel(values)


def generate_three_groups(seed=0, years=12, size=6):
    """Return three clusters of `size` locations, well separated in both level and trend."""
    random = np.random.default_rng(seed)
    time = np.linspace(-1, 1, years)[:, None]
    paths = np.hstack([5 - 0.3 * time, 8 + 0.5 * time**2, 9 + 0.3 * time]).repeat(size, axis=1)
    oscillation = np.sin(7 * np.arange(years))[:, None] * np.repeat([0.01, 0.05, 0.1], size)
    return build_panel(np.exp(paths + oscillation + random.normal(0, 0.003, paths.shape)))


def to_long_rows(panel, name="value"):
    return panel.stack().dropna().rename(name).reset_index()
