-- The ranked locations that do not specialize in a product, the likeliest entrant first.
select location, eci.location_name, probability as entry_probability,
    coalesce(rca, 0) as rca, density
from eci inner join opportunities using (dataset, year, location)
left join rca using (dataset, year, location, product)
left join entry_forecasts using (dataset, year, location, product)
where dataset = $dataset and year = $year and product = $product
    and eci is not null and is_present is not true
order by probability desc nulls last, rca desc, location asc
