-- One row per conversion and outcome: its share of the value of $dataset in $years.
select
    conversion,
    outcome,
    list(distinct year) as years,
    sum(value) / sum(sum(value)) over () as share
from _store.mapped_cells
where dataset = $dataset and year in $years and is_own_year and value > 0
group by conversion, outcome
qualify conversion is not null
