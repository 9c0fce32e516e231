-- One row per version of a result: when it was solved, with which settings and from which loads.
-- key: dataset, series, year, version, result, first_year, method, distance
-- is_out_of_date: Whether this is a current version whose inputs, settings or method have changed.
-- created_at: Time of the solve, in UTC.
-- settings: The settings that the result depends on, as JSON.
-- loads: Numbers of the loads used, separated by commas.
-- checksums: SHA-256 of those loads' sources, separated by semicolons.
-- program_version: Release of Balassa that solved it.
-- outcome: solved, or the reason why this version holds no scores or labels.
with sources as (
    select
        version_loads.version_id,
        array_to_string(list_sort(list(distinct version_loads.load_id)), ',') as loads,
        string_agg(
            load_files.checksum, '; ' order by load_files.load_id, load_files.position
        ) as checksums
    from _store.version_loads
    inner join _store.load_files on version_loads.load_id = load_files.load_id
    group by all
)

select
    versions.dataset,
    versions.series,
    versions.year,
    versions.version,
    versions.result,
    versions.first_year,
    versions.method,
    versions.distance,
    versions.is_current,
    versions.is_current and not coalesce(fresh_versions.is_up_to_date, false) as is_out_of_date,
    versions.created_at,
    versions.settings,
    sources.loads,
    sources.checksums,
    versions.program_version,
    coalesce(versions.outcome, 'solved') as outcome
from _store.versions
left join sources on versions.version_id = sources.version_id
left join _store.fresh_versions on versions.version_id = fresh_versions.version_id
