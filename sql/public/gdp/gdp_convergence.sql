-- One row per series, year, panel and lag: whether incomes drew together over the lag, among the
-- countries with a value at both ends.
-- key: series, year, panel, lag
-- earlier_sigma: Sample standard deviation of log GDP, lag years before.
-- sigma: Sample standard deviation of log GDP in the year. Below earlier_sigma, the spread shrank.
-- beta: Slope of yearly log growth on the earlier log GDP. Negative where poorer countries grew
-- faster. NULL for fewer than three countries, or equal earlier values.
-- beta_std_error: Ordinary least-squares standard error of beta.
-- beta_robust_std_error: Standard error of beta that allows growth to vary more at some incomes
-- than at others: HC1, as Stata's option robust gives it.
-- r_squared: Share of the variance of growth that the earlier GDP explains.
-- half_life: Years in which a gap in log GDP halves at this beta. NULL where gaps do not shrink.
with logs as (
    select
        *,
        ln(earlier_value) as start,
        ln(value / earlier_value) / lag as growth
    from _store.panel_lags
),

deviations as (
    select
        *,
        start - avg(start) over span as start_gap,
        growth - avg(growth) over span as growth_gap,
        regr_slope(growth, start) over span as slope
    from logs
    window span as (partition by series, year, panel, lag)
),

spreads as (
    select
        series,
        year,
        panel,
        lag,
        count(*) as countries,
        stddev_samp(start) as earlier_sigma,
        stddev_samp(ln(value)) as sigma,
        var_samp(growth) as growth_variance,
        sum(pow(start_gap * (growth_gap - slope * start_gap), 2))
        / pow(sum(start_gap * start_gap), 2) as sandwich,
        case
            when count(*) > 2 and stddev_samp(start) > 1e-12 then regr_slope(growth, start)
        end as beta
    from deviations
    group by series, year, panel, lag
),

fitted as (
    select
        spreads.*,
        series_prices.is_nominal,
        pow(spreads.beta * spreads.earlier_sigma, 2) as explained,
        1 + spreads.beta * spreads.lag as gap_left
    from spreads
    inner join _store.series_prices on spreads.series = series_prices.series
)

select
    series,
    year,
    panel,
    lag,
    countries,
    earlier_sigma,
    sigma,
    beta,
    sqrt(abs(growth_variance - explained) / (countries - 2)) / earlier_sigma as beta_std_error,
    case
        when beta is not null and growth_variance > 1e-24 then least(explained / growth_variance, 1)
    end as r_squared,
    lag * ln(0.5)
    / ln(case when gap_left between 1e-12 and 1 - 1e-12 then gap_left end) as half_life,
    case
        when beta is not null then sqrt(sandwich * countries / (countries - 2))
    end as beta_robust_std_error,
    is_nominal
from fitted
