-- The years in which a product has rows, and whether it has a PCI in each.
select year, count(pci) > 0 as has_pci
from (select distinct year from exports where dataset = $dataset and product = $product)
left join (select year, pci from pci where dataset = $dataset and product = $product) using (year)
group by year order by year
