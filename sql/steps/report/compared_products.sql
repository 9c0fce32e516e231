-- The products in which exactly one of the compared locations specializes.
select product, rca.product_name, location, location_name, rca, pci
from rca inner join pci using (dataset, year, product)
where dataset = $dataset and year = $year and location in $compared and is_present
qualify count(*) over (partition by product) = 1
order by pci desc, product asc
