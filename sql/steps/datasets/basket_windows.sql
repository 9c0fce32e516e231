-- One row per basket and each basket of its window, itself included. A missing year is not a zero,
-- and a year whose nested groups were folded another way has other products, so neither counts.
select
    later.dataset,
    later.year,
    later.location,
    later.observation_id,
    earlier.observation_id as earlier_observation_id,
    earlier.cells_id as earlier_cells_id,
    count(*) over (partition by later.observation_id) as window_size,
    coalesce(dataset_classifications.is_as_loaded, true) as is_as_loaded
from _store.trade_observations as later
inner join _store.datasets on later.dataset = datasets.dataset
left join _store.dataset_classifications on later.dataset = dataset_classifications.dataset
inner join _store.trade_observations as earlier
    on
        later.dataset = earlier.dataset
        and later.location = earlier.location
        and later.product_list = earlier.product_list
        and later.year - earlier.year between 0 and datasets.window_years - 1
