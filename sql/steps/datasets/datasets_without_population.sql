-- One row per dataset whose settings need population, while none of its baskets has one.
select datasets.dataset
from _store.datasets
inner join _store.baskets on datasets.dataset = baskets.dataset
where datasets.presence = 'rpop' or datasets.min_population > 0
group by datasets.dataset
having count(if(datasets.presence = 'rpop', baskets.population, baskets.known_population)) = 0
