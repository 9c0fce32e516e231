-- The cells of the $group_count fullest groups. A hash spreads the choice among equally full ones.
with chosen as (
    select
        cell_key,
        row_number() over (order by count(*) desc, hash(cell_key) asc) - 1 as group_index
    from cells
    group by cell_key
    qualify group_index < $group_count
)

select
    cells.cell_index,
    chosen.group_index
from cells
inner join chosen on cells.cell_key = chosen.cell_key
