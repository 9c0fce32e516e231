-- One location's candidate products, with the shortlisted ones first.
select opportunity_rank, product, product_name, sector, score, feasibility, prize,
    entry_probability, rca, density, complexity_gap, eci_gain, world_exports, world_growth,
    screened_out
from ranked_opportunities
where dataset = $dataset and year = $year and location = $location
order by opportunity_rank nulls last, product
