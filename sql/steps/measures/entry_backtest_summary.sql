-- One row per origin and set of candidates of a backtest: the average precisions, side by side.
select
    year as origin,
    candidates,
    entries,
    round(max(average_precision) filter (where model = 'forecast'), 3) as forecast,
    round(max(average_precision) filter (where model = 'rca'), 3) as rca,
    round(max(average_precision) filter (where model = 'density'), 3) as density
from _store.entry_backtest
where version_id = $version_id
group by all
order by candidates, year
