-- Inequality by year, over all of the series' countries and over its balanced panel.
select year, countries, gini, weighted_gini, sigma, entropy, relative_entropy,
    balanced_countries, balanced_gini, balanced_sigma
from gdp_inequality left join (
    select year, countries as balanced_countries, gini as balanced_gini, sigma as balanced_sigma
    from gdp_balanced where series = $series
) using (year)
where series = $series order by year
