-- Datasets in order of preference: user data, then underived, then exports, then the most detailed.
select dataset as name, is_demo from datasets
left join (
    select dataset, count(distinct product) as products from pci group by dataset
) using (dataset)
left join (
    select dataset as origin, bool_and(is_demo) as is_demo, min(load_id) as first_load
    from loads where kind = 'trade' group by dataset
) using (origin)
order by
    is_demo asc, source is not null asc, is_exports desc, products desc, first_load asc, dataset asc
