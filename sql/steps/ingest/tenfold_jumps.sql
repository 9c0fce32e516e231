-- Each value that is over ten times, or under a tenth of, that of the year before. Largest first.
select
    earlier.cell_index as earlier_index,
    later.cell_index as later_index
from cells as earlier
inner join cells as later on earlier.cell_key = later.cell_key and earlier.year + 1 = later.year
where abs(log10(later.value) - log10(earlier.value)) > 1
order by abs(log10(later.value) - log10(earlier.value)) desc, earlier.cell_index asc
