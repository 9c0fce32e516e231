-- One row per dataset and year without the costly measures: a large matrix, in a year
-- that is not the latest ranked one. The total product count avoids a scan of small datasets.
-- With a reference, the measures run on the reference's matrix, so its size is the one tested.
with product_counts as (
    select
        dataset,
        count(*) as products
    from _store.products
    group by all
),

years as (
    select
        baskets.dataset,
        baskets.year,
        count(*) as locations,
        baskets.year = max(case when not year_coverage.is_skipped then baskets.year end)
            over (partition by baskets.dataset)
            as is_latest
    from _store.baskets
    inner join _store.year_coverage
        on baskets.dataset = year_coverage.dataset and baskets.year = year_coverage.year
    group by baskets.dataset, baskets.year, year_coverage.is_skipped
),

candidates as (
    select
        years.dataset,
        years.year,
        worlds.dataset as world,
        worlds.locations
    from years
    inner join _store.datasets on years.dataset = datasets.dataset
    inner join years as worlds
        on
            coalesce(datasets.reference, datasets.dataset) = worlds.dataset
            and years.year = worlds.year
    inner join product_counts on worlds.dataset = product_counts.dataset
    where
        datasets.extras = 'latest'
        and not years.is_latest
        and worlds.locations * product_counts.products > $max_cells  -- noqa: RF02
),

-- The largest basket's product count is a lower bound, which usually avoids a full scan.
largest_baskets as (
    select
        dataset,
        year,
        arg_max(cells_id, value) as cells_id
    from _store.baskets
    where is_as_loaded
    group by dataset, year
),

size_bounds as (
    select
        candidates.*,
        candidates.locations * count(cells.product_id) > $max_cells  -- noqa: RF02
            as is_known_large
    from candidates
    left join (
        largest_baskets inner join _store.cells on largest_baskets.cells_id = cells.observation_id
    ) on candidates.world = largest_baskets.dataset and candidates.year = largest_baskets.year
    group by candidates.dataset, candidates.year, candidates.world, candidates.locations
),

used_products as (
    select distinct
        mapped_cells.dataset,
        mapped_cells.year,
        mapped_cells.product_id
    from _store.mapped_cells
    semi join size_bounds
        on
            mapped_cells.dataset = size_bounds.world
            and mapped_cells.year = size_bounds.year
            and not size_bounds.is_known_large
    where mapped_cells.is_own_year
)

select
    size_bounds.dataset,
    size_bounds.year
from size_bounds
left join used_products
    on size_bounds.world = used_products.dataset and size_bounds.year = used_products.year
group by size_bounds.dataset, size_bounds.year, size_bounds.locations, size_bounds.is_known_large
having
    size_bounds.is_known_large
    or size_bounds.locations * count(used_products.year) > $max_cells  -- noqa: RF02
