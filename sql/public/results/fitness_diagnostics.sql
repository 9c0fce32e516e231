-- One row per dataset and year whose fitness was computed: how the iteration ended.
-- key: dataset, year
-- outcome: converged, some values run to zero (and the rest have settled), no unique limit, or
-- not converged. The last two have no values.
-- iterations: Number of iterations made.
-- last_change: Largest relative change of a fitness that stays, in the last iteration.
select
    versions.dataset,
    versions.year,
    fitness_diagnostics.outcome,
    fitness_diagnostics.iterations,
    fitness_diagnostics.last_change,
    versions.version,
    versions.is_current
from _store.fitness_diagnostics
inner join _store.versions on fitness_diagnostics.version_id = versions.version_id
