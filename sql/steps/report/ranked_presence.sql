-- The non-zero cells of one year's presence matrix, for the ranked locations.
select location, product, mcp from rca
where dataset = $dataset and year = $year and mcp > 0 and location in (
    select location from eci where dataset = $dataset and year = $year and eci is not null
)
