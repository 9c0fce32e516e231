-- The cells that have the same key as a marked cell.
select cells.cell_index
from cells
semi join cells as marked on cells.cell_key = marked.cell_key and marked.is_marked
