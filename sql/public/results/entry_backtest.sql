-- One row per dataset, origin year, set of candidates and model: how well it foretold which
-- products were entered five years on. It needs --forecast, and a panel of eleven years.
-- key: dataset, year, candidates, model, latest_year
-- year: Origin of the forecast, which uses nothing from later years.
-- candidates: all: the classified products that each location lacked. new: those of them with an
-- RCA under 0.25 in each of the five years to the origin.
-- model: What ranks the candidates: forecast, or the baselines rca and density at the origin.
-- end_year: The year in which entry is judged.
-- cases: Number of candidates, over the locations that have exports in both years.
-- entries: Number of them that were present in end_year.
-- expected_entries: Sum of the forecast's probabilities, near entries if it is calibrated. NULL
-- for a baseline.
-- average_precision: Mean precision down the ranking of all cases, at each entry. Chance gives
-- entries / cases, and a perfect ranking 1. NULL without entries.
-- precision_at_10: Share of the locations' top ten candidates that were entered.
-- brier: Mean squared error of the probabilities. NULL for a baseline, which gives none.
-- latest_year: Year of the forecast to whose version this backtest belongs.
select
    versions.dataset,
    entry_backtest.year,
    entry_backtest.candidates,
    entry_backtest.model,
    entry_backtest.year + entry_backtest.horizon as end_year,
    entry_backtest.cases,
    entry_backtest.entries,
    entry_backtest.expected_entries,
    entry_backtest.average_precision,
    entry_backtest.precision_at_10,
    entry_backtest.brier,
    versions.year as latest_year,
    versions.version,
    versions.is_current
from _store.entry_backtest
inner join _store.versions on entry_backtest.version_id = versions.version_id
