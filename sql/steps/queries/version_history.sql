-- One row per version of $dataset, $series and $year. A NULL parameter does not filter.
-- summary holds the columns that `history` prints.
select
    *,
    {
        'name': concat_ws(' with ', dataset, series),
        'result': concat_ws(' ', result, method, distance, 'from ' || first_year),
        'year': year,
        'version': version,
        'state': case when is_out_of_date then 'out of date' when is_current then 'current' end,
        'created_at': created_at,
        'loads': loads,
        'outcome': outcome
    } as summary
from versions
where
    ($dataset is null or dataset = $dataset)
    and ($series is null or series = $series)
    and ($year is null or year = $year)
order by dataset, series, result, method, distance, first_year, year, version
