-- One row per basket that has a presence to compare with another year's. Two of a location's years
-- compare if they have the same product_list, which differs where nested groups were folded.
select
    baskets.*,
    trade_observations.product_list
from _store.baskets
inner join _store.trade_observations
    on
        baskets.dataset = trade_observations.dataset
        and baskets.observation_id = trade_observations.observation_id
where baskets.export_share > 0 and (baskets.presence != 'rpop' or baskets.population is not null)
