-- Each cell that repeats the key of an earlier cell, and whether its value differs.
select
    cell_index,
    first(cell_index) over earlier as first_index,
    value != first(value) over earlier as is_conflict
from cells
window earlier as (partition by cell_key order by cell_index)
qualify cell_index > first_index
order by cell_index
