-- One row per series, year, panel, lag and pair of income quintiles: the moves between them over
-- the lag. Both ends rank the same countries, at least five. Equal values share their mid-rank's
-- quintile.
-- key: series, year, panel, lag, from_quintile, to_quintile
-- from_quintile: Quintile lag years before, from 1 (poorest) to 5.
-- to_quintile: Quintile in the year, from 1 (poorest) to 5.
-- moves: Number of countries that went from the one quintile to the other.
-- share: The moves as a share of the countries that began in from_quintile.
with ranked as (
    select
        series,
        year,
        panel,
        lag,
        count(*) over (partition by series, year, panel, lag) as countries,
        -- Twice the mid-rank, less one.
        rank() over at_start - 1 + count(*) over at_start as earlier_place,
        rank() over at_end - 1 + count(*) over at_end as place
    from _store.panel_lags
    window
        at_start as (partition by series, year, panel, lag order by earlier_value),
        at_end as (partition by series, year, panel, lag order by value)
),

moved as (
    select
        series,
        year,
        panel,
        lag,
        countries,
        (5 * earlier_place // (2 * countries) + 1)::integer as from_quintile,
        5 * place // (2 * countries) + 1 as reached
    from ranked
    where countries >= 5
)

select
    moved.series,
    moved.year,
    moved.panel,
    moved.lag,
    moved.from_quintile,
    quintiles.quintile::integer as to_quintile,
    count(*) filter (where moved.reached = quintiles.quintile) as moves,
    avg((moved.reached = quintiles.quintile)::integer) as share,
    moved.countries
from moved
cross join generate_series(1, 5) as quintiles (quintile)
group by
    moved.series, moved.year, moved.panel, moved.lag, moved.from_quintile, quintiles.quintile,
    moved.countries
