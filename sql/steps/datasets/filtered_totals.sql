-- One row per basket of $dataset: its exports without the removed products, and how its codes were
-- converted or rolled up, if they were.
with sums as (
    select
        observation_id,
        sum(if(is_own_year, value, 0)) as value,
        sum(value / window_size) as window_value,
        string_agg(distinct conversion, ',' order by conversion) as conversion
    from (
        select
            observation_id,
            is_own_year,
            window_size,
            conversion,
            sum(value) as value
        from _store.mapped_cells
        where dataset = $dataset
        group by all
    ) as parts
    group by observation_id
)

select
    trade_observations.observation_id,
    coalesce(sums.value, 0) as value,
    coalesce(sums.window_value, 0) as window_value,
    sums.conversion
from _store.trade_observations
left join sums on trade_observations.observation_id = sums.observation_id
where trade_observations.dataset = $dataset  -- noqa: RF02
