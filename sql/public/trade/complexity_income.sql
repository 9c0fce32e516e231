-- One row per dataset, year, series and ranked location with a GDP: its income against its ECI,
-- with that year's least-squares line. Years that are out of date have no rows.
-- key: dataset, year, series, location
-- gdp: GDP per head, in the series' own measure.
-- log_gdp: Natural logarithm of gdp.
-- fitted_log_gdp: The log_gdp that the year's line gives for this ECI.
-- residual: log_gdp less fitted_log_gdp. Below 0, the location is poorer than its ECI suggests.
-- slope: Rise of the line for one unit of ECI. NULL with under three locations or equal ECIs.
-- intercept: Height of the line at an ECI of 0.
-- r_squared: Share of the year's variance in log_gdp that the line explains.
with logged as (
    select
        *,
        ln(gdp) as log_gdp
    from _store.eci_incomes
),

fitted as (
    select
        *,
        case
            when count(*) over cross_section >= 3 and var_pop(eci) over cross_section > 1e-18
                then regr_slope(log_gdp, eci) over cross_section
        end as slope,
        avg(eci) over cross_section as mean_eci,
        avg(log_gdp) over cross_section as mean_log_gdp,
        var_pop(eci) over cross_section
        / nullif(var_pop(log_gdp) over cross_section, 0) as variance_ratio
    from logged
    window cross_section as (partition by dataset, year, series)
)

select
    dataset,
    year,
    series,
    location,
    location_name,
    eci,
    gdp,
    log_gdp,
    mean_log_gdp + slope * (eci - mean_eci) as fitted_log_gdp,
    log_gdp - fitted_log_gdp as residual,
    slope,
    mean_log_gdp - slope * mean_eci as intercept,
    slope * slope * variance_ratio as r_squared,
    version
from fitted
