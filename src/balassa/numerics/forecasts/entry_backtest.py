"""Backtest of the entry forecast, with relatedness density and RCA as baselines."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from balassa.numerics.arrays import BoolArray, FloatArray
from balassa.numerics.forecasts.entry_model import EntryForecast, select_training_years
from balassa.numerics.forecasts.entry_panel import HORIZON, EntryPanel

_MAX_ORIGINS = 3
_TOP_COUNT = 10


def select_origins(years: Collection[int]) -> list[int]:
    """Return the latest origin with a known outcome, then earlier ones up to a horizon apart."""
    candidates = [
        year
        for year in sorted(years, reverse=True)
        if year + HORIZON in years and select_training_years(years, year)
    ]
    origins = candidates[:1]
    for year in candidates[1:]:
        min_gap = min(HORIZON, (candidates[0] - candidates[-1]) // (_MAX_ORIGINS - 1))
        if origins[-1] - year >= min_gap:
            origins.append(year)
    return origins[:_MAX_ORIGINS]


def score_forecast(
    panel: EntryPanel, origin: int, forecast: EntryForecast
) -> Iterator[dict[str, Any]]:
    """Yield a row of accuracy metrics for each candidate set and each ranking model."""
    snapshot = panel[origin]
    is_spell, is_entry = snapshot.compute_outcomes(panel[origin + HORIZON])
    rankings = {"forecast": forecast.probability, "rca": snapshot.rca.astype(float)}
    if snapshot.density.any():
        rankings["density"] = snapshot.density.astype(float)
    for candidates, mask in (("all", is_spell), ("new", is_spell & forecast.is_new)):
        outcomes = is_entry[mask]
        if not len(outcomes):
            continue
        for model, ranking in rankings.items():
            values, is_probability = ranking[mask], model == "forecast"
            precision = average_precision_score(outcomes, values) if outcomes.any() else np.nan
            yield {
                "year": origin,
                "candidates": candidates,
                "model": model,
                "cases": len(outcomes),
                "entries": int(outcomes.sum()),
                "expected_entries": values.sum() if is_probability else np.nan,
                "average_precision": precision,
                "precision_at_10": compute_top_precision(ranking, mask, is_entry),
                "brier": np.square(values - outcomes).mean() if is_probability else np.nan,
            }


def compute_top_precision(ranking: FloatArray, mask: BoolArray, is_entry: BoolArray) -> float:
    """Return the entry rate of each row's top ten cells in `mask`. Ties count fractionally."""
    values = np.where(mask, ranking, -np.inf)
    cutoff = np.sort(values, axis=1)[:, -_TOP_COUNT:][:, :1]
    is_above, is_tied = values > cutoff, mask & (values == cutoff)
    remaining_count = _TOP_COUNT - is_above.sum(axis=1, keepdims=True)
    tie_weight = (remaining_count / is_tied.sum(axis=1, keepdims=True).clip(1)).clip(max=1)
    weights = is_above + is_tied * tie_weight
    return float(weights[is_entry].sum() / weights.sum())
