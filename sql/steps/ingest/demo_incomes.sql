-- Each country's log GDP per capita and log population, in its year nearest to $year.
with gdp (country, year, income) as (from read_parquet($directory || '/gdp.parquet')),

people as (from read_parquet($directory || '/population.parquet')),

joined as (
    select
        gdp.*,
        people.population
    from gdp
    inner join people on gdp.country = people.country and gdp.year = people.year
)

select distinct on (country)
    country,
    ln(income) as log_income,
    ln(population) as log_population
from joined
order by country, abs(year - $year), year
