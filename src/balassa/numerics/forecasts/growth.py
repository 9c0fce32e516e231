"""Growth forecasts, each fitted on the spells that had ended by its origin.

A spell is one location's growth over the horizon from one start year. A forecast is the spells'
mean plus one term per predictor. The mean and the series predictors are fitted on the whole GDP
series, and the trade predictors, whose panel is often far shorter, on that fit's residuals.
"""

from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.forecasts import growth_predictors as predictors

# A predictor needs this many start years of ended spells, each with enough locations.
MIN_START_YEARS = 3
_MAX_START_YEARS = 50
# The coefficients drift slowly, so a spell's regression weight halves in this many years.
_HALF_LIFE = 10
# Spells overlap, so a trade coefficient from n start years is shrunk by n / (n + this).
_SHRINKAGE_YEARS = 10
_INTERVAL_QUANTILES = (0.05, 0.95)
# Added to volatility, so that a location that has tracked the median gets a nonzero interval.
_VOLATILITY_OFFSET = 0.005
# Start years that span fewer horizons understate the variance between periods, so intervals widen.
_SUFFICIENT_HORIZONS, _MAX_WIDENING = 3, 0.5

PROJECTION = "projection"
CONSTANT = "constant"


@dataclass(frozen=True)
class GrowthModel:
    series_predictors: tuple[str, ...] = ()
    trade_predictors: tuple[str, ...] = ()


_SERIES_PREDICTORS = ("income", "past growth", "population growth")
MODELS = {
    PROJECTION: GrowthModel(_SERIES_PREDICTORS, ("fitness",)),
    "without trade": GrowthModel(_SERIES_PREDICTORS),
    "atlas form": GrowthModel(("income",), ("eci", "coi", "eci times coi")),
    "eci and income": GrowthModel(("income",), ("eci",)),
    "income only": GrowthModel(("income",)),
    "naive": GrowthModel(),
}


@dataclass(frozen=True)
class Term:
    """`contributions` is `coefficient` times each location's predictor, or NaN without one."""

    coefficient: float
    start_years: int
    contributions: FloatArray


@dataclass(frozen=True)
class GrowthForecast:
    """A forecast for every location from one origin. `terms` omits predictors that lack data."""

    terms: dict[str, Term]

    @property
    def growth(self) -> FloatArray:
        return np.asarray(np.nansum([term.contributions for term in self.terms.values()], axis=0))


class GrowthForecaster:
    """Fits models on one panel. Each method's `origin` is a column index of the panel."""

    def __init__(self, panel: predictors.GrowthPanel, horizon: int) -> None:
        self.outcomes = panel.compute_growth(horizon)
        self._years, self._horizon = panel.years, horizon
        self._is_start_year = predictors.has_enough_locations(self.outcomes)
        self._series_values = predictors.compute_series_predictors(panel)
        self._volatility = predictors.compute_volatility(panel)
        scores = predictors.compute_trade_predictors(panel)
        self._trade_values = {}
        for model in MODELS.values():
            controls = [self._series_values[name] for name in model.series_predictors]
            self._trade_values[model] = {
                name: predictors.residualize_scores(scores[name], controls)
                for name in model.trade_predictors
            }

    def can_forecast(self, origin: int) -> bool:
        return len(self._select_start_years(origin)) >= MIN_START_YEARS

    def predict_growth(self, model: GrowthModel, origin: int) -> GrowthForecast:
        outcomes = self.outcomes[:, self._select_start_years(origin)]
        mean = float(np.nanmean(outcomes))
        terms = {CONSTANT: Term(mean, outcomes.shape[1], np.full(len(outcomes), mean))}
        series_values = {name: self._series_values[name] for name in model.series_predictors}
        terms |= self._fit_terms(series_values, outcomes, origin, shrinkage=0)
        if model.trade_predictors:
            residuals = self._compute_residuals(terms, origin)
            terms |= self._fit_terms(self._trade_values[model], residuals, origin, _SHRINKAGE_YEARS)
        return GrowthForecast(terms)

    def compute_interval(
        self, forecast: GrowthForecast, origin: int
    ) -> tuple[FloatArray, FloatArray]:
        """Return 90% bounds, from the quantiles of past residuals scaled by volatility."""
        starts = self._select_start_years(origin)
        residuals = self._compute_residuals(forecast.terms, origin)
        scales, is_known = _VOLATILITY_OFFSET + self._volatility, ~np.isnan(residuals)
        lower, upper = np.quantile(
            (residuals / scales[:, starts])[is_known],
            _INTERVAL_QUANTILES,
            weights=np.broadcast_to(self._compute_weights(starts), residuals.shape)[is_known],
            method="inverted_cdf",
        )
        shortfall = max(0, 1 - len(starts) / (_SUFFICIENT_HORIZONS * self._horizon))
        widths = scales[:, origin] * (1 + _MAX_WIDENING * shortfall)
        return forecast.growth + lower * widths, forecast.growth + upper * widths

    def _select_start_years(self, origin: int) -> IntArray:
        """Return the column indexes of the start years whose spells had ended by `origin`."""
        has_ended = self._years + self._horizon <= self._years[origin]
        return np.flatnonzero(self._is_start_year & has_ended)[-_MAX_START_YEARS:]

    def _compute_weights(self, starts: IntArray) -> FloatArray:
        return np.asarray(0.5 ** ((self._years[starts[-1]] - self._years[starts]) / _HALF_LIFE))

    def _compute_residuals(self, terms: dict[str, Term], origin: int) -> FloatArray:
        """Return each ended spell's growth less the constant and the series predictors' terms."""
        starts = self._select_start_years(origin)
        residuals = self.outcomes[:, starts] - terms[CONSTANT].coefficient
        for name, values in self._series_values.items():
            if name in terms:
                residuals -= terms[name].coefficient * np.nan_to_num(values[:, starts])
        return residuals

    def _fit_terms(
        self, candidates: dict[str, FloatArray], outcomes: FloatArray, origin: int, shrinkage: int
    ) -> dict[str, Term]:
        """Fit weighted least squares with start-year effects, on the `candidates` with data."""
        starts = self._select_start_years(origin)
        regressors, counts = {}, {}
        for name, values in candidates.items():
            observed = np.where(np.isnan(outcomes), np.nan, values[:, starts])
            counts[name] = int(predictors.has_enough_locations(observed).sum())
            if counts[name] >= MIN_START_YEARS and not np.isnan(values[:, origin]).all():
                regressors[name] = observed
        if not regressors:
            return {}
        root_weights = np.sqrt(self._compute_weights(starts))
        # A missing value is imputed with its year's mean, which is zero after centring.
        target, *columns = (
            (np.nan_to_num(predictors.centre_columns(values)) * root_weights).ravel()
            for values in (outcomes, *regressors.values())
        )
        slopes = np.linalg.lstsq(np.column_stack(columns), target, rcond=1e-9)[0]
        terms = {}
        for name, slope in zip(regressors, slopes, strict=True):
            coefficient = float(slope) * counts[name] / (counts[name] + shrinkage)
            terms[name] = Term(coefficient, counts[name], coefficient * candidates[name][:, origin])
        return terms
