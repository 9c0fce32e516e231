-- One row per dataset, year and product with a PCI: its complexity by the fitness method.
-- A large matrix has rows for its latest year only, unless it is built with --extras all.
-- key: dataset, year, product
-- complexity: Limit of the iteration, with a mean of 1. 0 if it runs to zero, NULL with no limit.
-- complexity_rank: Rank by complexity, 1 for the highest. Equal values, zeros too, share a rank.
-- outcome: How the year's iteration ended, as in fitness_diagnostics.
select
    versions.dataset,
    versions.year,
    named_products.product,
    named_products.product_name,
    product_fitness.complexity,
    product_fitness.complexity_rank,
    fitness_diagnostics.outcome,
    versions.version,
    versions.is_current
from _store.product_fitness
inner join _store.versions on product_fitness.version_id = versions.version_id
inner join _store.named_products on product_fitness.product_id = named_products.product_id
inner join _store.fitness_diagnostics on product_fitness.version_id = fitness_diagnostics.version_id
