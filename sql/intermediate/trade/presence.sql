-- One row per basket and product, zeros included: the one definition of RCA and of M.
with ratios as (
    select
        window_cells.*,
        case
            when window_cells.presence = 'given'
                then window_cells.exports
            else window_cells.exports / (window_cells.export_share * product_totals.product_total)
        end as rca,
        window_cells.exports
        / (window_cells.population_share * nullif(product_totals.populated_total, 0)) as rpop
    from _store.window_cells
    left join _store.product_totals
        on
            window_cells.dataset = product_totals.dataset
            and window_cells.year = product_totals.year
            and window_cells.product_id = product_totals.product_id
)

select
    dataset,
    year,
    next_year,
    observation_id,
    location,
    location_name,
    unranked_reason is null as is_ranked,
    has_reference,
    product_id,
    exports,
    rca,
    case
        when presence = 'smooth' then coalesce(rca / (1 + rca), 0)
        -- The margin keeps rounding from breaking a tie.
        when presence = 'rpop' and rpop >= threshold * (1 - 1e-9) then 1
        when presence != 'rpop' and rca >= threshold * (1 - 1e-9) then 1
        else 0
    end as mcp,
    -- Smooth presence reaches one half at an RCA of 1.
    mcp >= 0.5 * (1 - 1e-9) as is_present
from ratios
