-- One row per dataset, year and location with an ECI: its fitness.
-- A large matrix has rows for its latest year only, unless it is built with --extras all.
-- key: dataset, year, location
-- fitness: Limit of the iteration, with a mean of 1. 0 if it runs to zero, NULL with no limit.
-- fitness_rank: Rank by fitness, 1 for the fittest. Equal values, zeros too, share a rank.
-- outcome: How the year's iteration ended, as in fitness_diagnostics.
select
    versions.dataset,
    versions.year,
    fitness.location,
    fitness.location_name,
    fitness.fitness,
    fitness.fitness_rank,
    fitness_diagnostics.outcome,
    versions.version,
    versions.is_current
from _store.fitness
inner join _store.versions on fitness.version_id = versions.version_id
inner join _store.fitness_diagnostics on fitness.version_id = fitness_diagnostics.version_id
