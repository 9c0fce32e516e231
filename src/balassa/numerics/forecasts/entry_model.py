"""Gradient boosting on the spells that had ended by a forecast's origin."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from balassa.numerics.arrays import BoolArray, FloatArray, IntArray
from balassa.numerics.forecasts.entry_features import compute_features
from balassa.numerics.forecasts.entry_panel import HORIZON, EntryPanel, Float32Array

# The minimum number of training spells with an entry, and of those without one.
MIN_SPELLS = 50
_TRAINING_YEARS = 10
# The maximum number of spells sampled per year and stratum (new or not, entered or not).
_SAMPLE_SIZE = 10_000
_PREDICTION_BATCH_SIZE = 100_000
_RCA_BANDS = (0.01, 0.1, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class TrainingSample:
    """A stratified sample of the spells that start in one year.

    The counts are of all the year's spells, with a column per outcome. `stratum_counts` has a row
    per value of `is_new`, and `band_counts` a row per RCA band.
    """

    features: Float32Array
    is_entry: BoolArray
    stratum_counts: IntArray
    band_counts: IntArray


@dataclass(frozen=True)
class EntryForecast:
    """Matrices with the origin year's shape. `probability` is NaN except for candidates."""

    probability: FloatArray
    is_new: BoolArray


def select_training_years(years: Collection[int], origin: int) -> list[int]:
    """Return the latest start years whose spells had ended by `origin`."""
    start_years = (year for year in years if year + HORIZON in years and year + HORIZON <= origin)
    return sorted(start_years)[-_TRAINING_YEARS:]


def sample_spells(panel: EntryPanel, year: int) -> TrainingSample:
    """Sample up to `_SAMPLE_SIZE` spells per stratum. Entries are rare, so nearly all are taken."""
    features = compute_features(panel, year)
    is_spell, is_entry = panel[year].compute_outcomes(panel[year + HORIZON])
    cell_strata = 2 * features.is_new + is_entry
    strata = [np.flatnonzero(is_spell & (cell_strata == stratum)) for stratum in range(4)]
    stratum_counts = np.array([len(cells) for cells in strata]).reshape(2, 2)
    rng, is_sampled = np.random.default_rng(abs(year)), np.zeros_like(is_spell)
    for cells in strata:
        is_sampled.flat[rng.permutation(cells)[:_SAMPLE_SIZE]] = True
    bands = np.digitize(panel[year].rca[is_spell], _RCA_BANDS)
    band_counts = np.bincount(2 * bands + is_entry[is_spell], minlength=2 * len(_RCA_BANDS) + 2)
    design = features.select_cells(is_sampled)
    return TrainingSample(design, is_entry[is_sampled], stratum_counts, band_counts.reshape(-1, 2))


def predict_entries(
    panel: EntryPanel, origin: int, samples: Sequence[TrainingSample]
) -> EntryForecast | None:
    """Fit on `samples` and predict from `origin`. None if an outcome has under `MIN_SPELLS`."""
    counts = np.array([sample.stratum_counts for sample in samples])
    total_counts, sampled_counts = counts.sum(axis=0), counts.clip(max=_SAMPLE_SIZE).sum(axis=0)
    minority_count = int(sampled_counts.sum(axis=0).min())
    if minority_count < MIN_SPELLS:
        return None
    model = _create_classifier(minority_count).fit(
        np.concatenate([sample.features for sample in samples]),
        np.concatenate([sample.is_entry for sample in samples]),
    )
    features, is_candidate = compute_features(panel, origin), panel[origin].is_candidate
    design = features.select_cells(is_candidate)
    log_odds = np.zeros(len(design))
    for start in range(0, len(design), _PREDICTION_BATCH_SIZE):
        batch = slice(start, start + _PREDICTION_BATCH_SIZE)
        log_odds[batch] = model.decision_function(design[batch])

    # Prior correction: stratified sampling multiplied the odds of entry by a known factor.
    log_weights = np.log(total_counts.clip(1) / sampled_counts.clip(1))
    log_odds += (log_weights[:, 1] - log_weights[:, 0])[features.is_new[is_candidate].astype(int)]
    probability, rca = np.full(is_candidate.shape, np.nan), panel[origin].rca[is_candidate]
    if len(design):
        probability[is_candidate] = _calibrate_probabilities(log_odds, rca, samples)
    return EntryForecast(probability, features.is_new)


def _calibrate_probabilities(
    log_odds: FloatArray, rca: Float32Array, samples: Sequence[TrainingSample]
) -> FloatArray:
    """Shift `log_odds` so that the probabilities sum to the entries expected from the RCA bands.

    The model's intercept drifts when the origin has a longer history than the training spells.
    """
    counts = np.sum([sample.band_counts for sample in samples], axis=0)
    rates = (counts[:, 1] + counts[:, 1].sum() / counts.sum()) / (counts.sum(axis=1) + 1)
    expected = rates[np.digitize(rca, _RCA_BANDS)].sum()
    shift = brentq(lambda shift: expit(log_odds + shift).sum() - expected, -50, 50)
    return np.asarray(expit(log_odds + shift))


def _create_classifier(minority_count: int) -> HistGradientBoostingClassifier:
    """The number and size of the trees grow with `minority_count`, to limit overfitting."""
    return HistGradientBoostingClassifier(
        learning_rate=0.07,
        max_iter=int(np.clip(2 * np.sqrt(minority_count), 40, 150)),
        max_leaf_nodes=int(np.clip(minority_count // 1000, 4, 31)),
        min_samples_leaf=min(minority_count // 4, 200),
        l2_regularization=20,
        max_features=0.2,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
