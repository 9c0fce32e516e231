-- One row per load: what was read, and what became of it.
-- key: load_id
-- kind: What was loaded: trade, gdp, population or products.
-- source: The files or addresses, separated by semicolons.
-- checksum: SHA-256 of each source, in the same order.
-- options: The reading options that were given, as a JSON list of the typed words.
-- layout: The publisher's layout that was recognised.
-- classification: Code list of a trade load's products.
-- unit: Unit of a trade load's values, where the source states one.
-- measure: What the values are, where the source says: exports, employment or a GDP measure.
-- currency: Currency of the values, where the source or --unit states one.
-- scale: What the source's values were multiplied by, such as 1000. NULL where it varies by row.
-- prices: constant or current, where the source says.
-- is_sample: Whether this is the generated sample of release 0.1.0, whose figures are invented.
-- is_demo: Whether the demo command made it.
-- loaded_at: Time of the load, in UTC.
-- rows_read: Rows read. In a wide table, a row is one filled cell.
-- rows_kept: Rows that were stored, or summed into stored rows.
-- rows_left_out: Rows that were not. rows_read = rows_kept + rows_left_out.
-- left_out: The rows left out, by reason, as text. load_reasons has the same as rows.
-- state: active, replaced (by a load with --replace, or the demo's by your own) or dropped.
with files as (
    select
        load_id,
        string_agg(source, '; ' order by position) as source,
        string_agg(checksum, '; ' order by position) as checksum
    from _store.load_files
    group by all
),

reasons as (
    select
        load_id,
        sum(rows_left_out)::bigint as rows_left_out,
        string_agg(
            reason || ': ' || rows_left_out, '; ' order by rows_left_out desc, reason asc
        ) as left_out
    from _store.load_reasons
    group by all
)

select
    loads.load_id,
    loads.kind,
    case when loads.kind in ('trade', 'products') then loads.name end as dataset,
    case when loads.kind = 'gdp' then loads.name end as series,
    files.source,
    files.checksum,
    loads.options,
    loads.layout,
    loads.classification,
    loads.unit,
    loads.measure,
    loads.currency,
    loads.scale,
    loads.prices,
    coalesce(loads.is_sample, false) as is_sample,
    loads.is_demo,
    loads.loaded_at,
    loads.rows_read,
    loads.rows_read - coalesce(reasons.rows_left_out, 0) as rows_kept,
    coalesce(reasons.rows_left_out, 0) as rows_left_out,
    reasons.left_out,
    case
        when loads.dropped_at is not null then 'dropped'
        when active_loads.load_id is null then 'replaced'
        else 'active'
    end as state
from _store.loads
inner join files on loads.load_id = files.load_id
left join reasons on loads.load_id = reasons.load_id
left join _store.active_loads on loads.load_id = active_loads.load_id
