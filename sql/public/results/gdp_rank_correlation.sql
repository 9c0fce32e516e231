-- One row per series and ordered pair of years: how alike their rankings are, over the countries
-- present in both.
-- key: series, year, other_year
-- other_year: The year compared with.
-- version: Version of the later year's correlations, with which the pair is stored.
select
    versions.series,
    versions.year,
    rank_correlations.earlier_year as other_year,
    rank_correlations.countries,
    rank_correlations.spearman,
    rank_correlations.kendall,
    versions.version,
    versions.is_current
from _store.rank_correlations
inner join _store.versions on rank_correlations.version_id = versions.version_id
union all
select
    versions.series,
    rank_correlations.earlier_year as year,
    versions.year as other_year,
    rank_correlations.countries,
    rank_correlations.spearman,
    rank_correlations.kendall,
    versions.version,
    versions.is_current
from _store.rank_correlations
inner join _store.versions on rank_correlations.version_id = versions.version_id
where rank_correlations.earlier_year < versions.year
