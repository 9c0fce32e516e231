-- One row per dataset of the versions $ids: the locations that lack the population that its
-- settings need.
select
    baskets.dataset,
    baskets.presence,
    list_sort(list(distinct baskets.location_name)) as names
from _store.versions
inner join _store.baskets on versions.dataset = baskets.dataset and versions.year = baskets.year
inner join _store.datasets on versions.dataset = datasets.dataset
where
    versions.version_id in $ids  -- noqa: RF02
    and case
        when baskets.presence = 'rpop' then baskets.population is null
        else
            datasets.min_population > 0
            and baskets.known_population is null
            and baskets.unranked_reason is null
    end
group by all
order by all
