-- The active loads behind a page: its series, population, its dataset and that one's reference.
with subject as (select reference from datasets where dataset = $dataset)

select * from loads
where state = 'active' and (series = $series or kind = 'population' or dataset in (
    select origin from datasets where dataset in ($dataset, (select reference from subject))
))
order by load_id
