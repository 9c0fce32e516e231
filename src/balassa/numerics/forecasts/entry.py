"""The entry forecast from the latest year, and its backtest, fitted in a thread pool."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from balassa.numerics.arrays import FloatArray
from balassa.numerics.forecasts.entry_backtest import score_forecast, select_origins
from balassa.numerics.forecasts.entry_model import (
    predict_entries,
    sample_spells,
    select_training_years,
)
from balassa.numerics.forecasts.entry_panel import EntryPanel

# Bounds memory: each worker holds the features of a whole year.
_MAX_WORKERS = 4


@dataclass(frozen=True)
class EntryResult:
    """`probability` has the shape of the latest year's matrix."""

    probability: FloatArray
    backtest: list[dict[str, Any]]


def forecast_entries(
    panel: EntryPanel, thread_count: int, advance: Callable[[float], None]
) -> EntryResult | None:
    """Return None if `panel` has too few spells. `advance` receives each task's share of work."""
    latest = max(panel)
    origins = [latest, *select_origins(panel)]
    training_years = {origin: select_training_years(panel, origin) for origin in origins}
    if not training_years[latest]:
        return None
    years = sorted(set().union(*training_years.values()))
    # Each fit is single-threaded, so that no sum depends on `thread_count`. OpenMP's limit is
    # thread-local, so each worker sets it too.
    pool = ThreadPoolExecutor(
        min(thread_count, _MAX_WORKERS), initializer=threadpool_limits, initargs=(1, "openmp")
    )

    def map_years[Result](task: Callable[[int], Result], keys: list[int]) -> dict[int, Result]:
        results = {}
        for key, result in zip(keys, pool.map(task, keys), strict=True):
            results[key] = result
            advance(1 / (len(years) + len(origins)))
        return results

    with threadpool_limits(1), pool:
        samples = map_years(lambda year: sample_spells(panel, year), years)
        training = {
            origin: [samples[year] for year in training_years[origin]] for origin in origins
        }
        forecasts = map_years(lambda year: predict_entries(panel, year, training[year]), origins)
    if not (latest_forecast := forecasts.pop(latest)):
        return None
    backtest = [
        row
        for origin, forecast in forecasts.items()
        if forecast
        for row in score_forecast(panel, origin, forecast)
    ]
    return EntryResult(latest_forecast.probability, backtest)
