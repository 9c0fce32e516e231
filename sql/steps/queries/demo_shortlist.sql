-- The five highest-ranked opportunities of $location in $dataset.
select
    opportunity_rank as rank,
    product,
    product_name,
    round(exports / 1e6)::integer as exports_usd_million
from ranked_opportunities
where dataset = $dataset and location = $location and opportunity_rank <= 5
order by opportunity_rank, product
