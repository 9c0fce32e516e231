-- One row per way in which stored observations resemble the incoming ones: how much of them falls
-- on products that the incoming file lacks. Each incoming location-year is compared with its stored
-- self, else with its location's nearest year, else with the dataset's nearest year.
with stored as (
    select * from _store.latest_observations
    where kind = 'trade' and name = $dataset
),

same_location as (
    select
        incoming.location,
        stored.observation_id,
        incoming.year = stored.year as is_same_year,
        if(incoming.year = stored.year, 'same location-years', 'same locations') as baseline
    from incoming
    inner join stored on incoming.location = stored.location
    qualify row_number() over (
        partition by incoming.year, incoming.location
        order by abs(incoming.year - stored.year), stored.year
    ) = 1
),

other_locations as (
    select
        observation_id,
        year in (select incoming.year from incoming) as is_same_year,
        'other locations' as baseline
    from stored
    where not exists (select 1 from same_location)
    qualify rank() over (
        order by abs(year - (select max(incoming.year) from incoming)), year
    ) = 1
),

compared as (
    select
        observation_id,
        is_same_year,
        baseline
    from same_location
    union
    select * from other_locations
),

loaded as (
    select
        compared.baseline,
        compared.is_same_year,
        loaded_cells.product_id,
        count(*) as cells,
        sum(loaded_cells.value) as value
    from compared
    inner join _store.loaded_cells on compared.observation_id = loaded_cells.observation_id
    where loaded_cells.value > 0
    group by all
),

new_products as (
    select products.*
    from _store.products
    inner join incoming_products on products.product_id = incoming_products.product_id
),

-- Across revisions of the HS, only the chapters can be compared.
flagged as (
    select
        loaded.*,
        products.product,
        case
            when
                products.classification = (
                    select min(new_products.classification) from new_products
                    having count(distinct new_products.classification) = 1
                )
                then loaded.product_id not in (select new_products.product_id from new_products)
            else left(products.product, 2) not in (
                select left(new_products.product, 2) from new_products
            )
        end as is_missing
    from loaded
    inner join _store.products on loaded.product_id = products.product_id
)

select
    baseline,
    is_same_year,
    count(*) filter (where is_missing) as missing_count,
    arg_max(product, value) filter (where is_missing) as example,
    greatest(
        sum(if(is_missing, cells, 0)) / sum(cells), sum(if(is_missing, value, 0)) / sum(value)
    ) as missing_share
from flagged
group by all
order by baseline
