-- Each entry model's precision, averaged over the backtests that had entries.
select model, avg(precision_at_10) as top_ten, avg(average_precision) as overall,
    min(year) as first_year, max(end_year) as last_year
from entry_backtest
where dataset = $dataset and candidates = 'all' and entries > 0 group by model
