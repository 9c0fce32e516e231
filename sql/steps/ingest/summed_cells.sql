-- One cell for each key. Integer parts and fixed-point fractions are summed exactly, so that the
-- result does not depend on the order of the rows or on the number of threads.
select
    min(cell_index) as cell_index,
    sum(row_count)::integer as row_count,
    sum(trunc(value)) + sum(((value - trunc(value)) * 2 ** 62)::bigint) / 2 ** 62 as value
from cells
group by cell_key
order by cell_key
