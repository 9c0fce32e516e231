-- One row per ordered pair of a series' clusterings, each at its chosen k: how far they agree on
-- the countries that both hold.
-- key: series, year, first_year, method, distance, other_year, other_first_year, other_method,
-- other_distance
-- other_year: Last year of the other clustering's window.
-- other_first_year: First year of the other clustering's window.
-- other_method: The other clustering's method.
-- other_distance: The other clustering's distance.
-- adjusted_rand: Adjusted Rand index: 1 for the same partition, about 0 for chance. NULL where both
-- put the shared countries all together or all apart.
with chosen as materialized (
    select
        series,
        version_id,
        location,
        cluster
    from _store.cluster_members
    where is_current and is_best
),

cells as (
    select
        own.version_id,
        other.version_id as other_version_id,
        own.cluster,
        other.cluster as other_cluster,
        count(*)::double as members
    from chosen as own
    inner join chosen as other on own.series = other.series and own.location = other.location
    group by all
),

margins as (
    select
        *,
        sum(members) over (partition by version_id, other_version_id, cluster) as own_size,
        sum(members) over (partition by version_id, other_version_id, other_cluster) as other_size
    from cells
),

-- Ordered pairs of countries: all of them, and those that share a cluster.
pairs as (
    select
        version_id,
        other_version_id,
        sum(members)::bigint as countries,
        sum(members) * (sum(members) - 1) as in_all,
        sum(members * (members - 1)) as in_both,
        sum(members * (own_size - 1)) as in_own,
        sum(members * (other_size - 1)) as in_other
    from margins
    group by all
)

select
    own.series,
    own.year,
    own.first_year,
    own.method,
    own.distance,
    other.year as other_year,
    other.first_year as other_first_year,
    other.method as other_method,
    other.distance as other_distance,
    pairs.countries,
    (pairs.in_all * pairs.in_both - pairs.in_own * pairs.in_other) / nullif(
        pairs.in_all * (pairs.in_own + pairs.in_other) / 2 - pairs.in_own * pairs.in_other, 0
    ) as adjusted_rand
from pairs
inner join _store.versions as own on pairs.version_id = own.version_id
inner join _store.versions as other on pairs.other_version_id = other.version_id
