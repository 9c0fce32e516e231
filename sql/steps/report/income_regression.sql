-- The regression of log GDP per capita on ECI, in the latest year up to the page's that has one.
select year, location, location_name, eci, gdp, exp(fitted_log_gdp) as fitted_gdp,
    residual, r_squared
from complexity_income
where dataset = $dataset and series = $series and year <= $year and slope is not null
qualify year = max(year) over () order by eci desc, location asc
