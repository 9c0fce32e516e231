-- The rank correlation of GDP per capita by year, with a column for each lag.
select year,
    any_value(spearman) filter (where lag = 1) as spearman_1,
    any_value(spearman) filter (where lag = 5) as spearman_5,
    any_value(spearman) filter (where lag = 10) as spearman_10,
    any_value(spearman) filter (where lag = 20) as spearman_20
from gdp_rank_correlation_by_lag where series = $series group by year order by year
