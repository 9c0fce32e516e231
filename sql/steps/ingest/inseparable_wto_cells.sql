-- The cells of each location-year whose WTO groups cannot be separated, with the gravest reason.
with baskets as (
    select
        cell_key,
        max(value) filter (where is_total) as total,
        case
            when count(*) = 1 and total is not null then 'total only'
            when count(*) filter (where is_main_group) < $main_group_count
                then 'lacks agricultural products, fuels and mining, or manufactures'
            when total is null and $has_totals
                then 'lacks a total, which its groups must add up to'
            when sum(value) filter (where is_main_group) > 1.25 * total
                then 'its main groups exceed its total by over a quarter'
        end as exclusion_reason
    from cells
    group by cell_key
)

select
    baskets.exclusion_reason,
    cells.cell_index
from cells
inner join baskets on cells.cell_key = baskets.cell_key
where baskets.exclusion_reason is not null
