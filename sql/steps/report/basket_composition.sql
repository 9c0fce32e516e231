-- One location's products in one year, the largest first.
select product, exports.product_name, value as exports, value / sum(value) over () as share, pci
from exports left join pci using (dataset, year, product)
where dataset = $dataset and year = $year and location = $location
order by value desc, product asc
