"""Every kind of sentence that a page may contain, with the SQL that verifies it.

`CHECKS` maps a template to a query. The query returns one row, whose columns are the expected
values of the template's `{}` fields. It must return no row if the sentence must not appear.
`(a|b)` in a template is an alternative. Templates say "product" and "country" for "activity" and
"location" too. Queries may use the page's parameters and the relations of `CONTEXT`.
"""

from pathlib import Path

# `trade` and `income` are the test's input rows, and the other relations are public views.
CONTEXT = """with
year_trade as (from trade where year = $year),
year_eci as (from eci where year = $year),
year_pci as (from pci where year = $year and pci is not null),
year_rca as (from rca where year = $year),
ranked as (from year_eci where eci is not null),
counted as (
    select location from year_trade except select location from exclusions
    where year = $year and starts_with(reason, 'not ranked') and reason not like '%is incomplete%'
),
page_eci as (from year_eci where location = $location),
page_rca as (from year_rca where location = $location),
page_pci as (from year_pci where product = $product),
page_income as (from income where year = $gdp_year and location = $location),
eci_version as (
    from versions where result = 'complexity' and year = $year and is_current
    and not is_out_of_date
),
parts as (
    select product, mcp * pci_on_eci_scale / sum(mcp) over () as part
    from page_rca join year_pci using (product) where mcp > 0
),
change as (
    from eci_changes where year = $year and location = $location and earlier_year = $earlier_year
),
gained as (
    select product from new_products
    where year = $year and location = $location and earlier_year = $earlier_year
    and product in (select product from page_rca where is_present)
),
lacking as (
    from year_pci join products using (product)
    where is_classified and product not in (select product from page_rca where is_present)
),
candidates as (from ranked_opportunities where year = $year and location = $location),
neighbours as (
    select other.product, sum(self.mcp * other.mcp) / greatest(
        (select sum(mcp) from year_rca semi join counted using (location) where product = $product),
        (select sum(mcp) from year_rca as r semi join counted using (location)
            where r.product = other.product)
    ) as proximity
    from year_rca as self join year_rca as other using (location) semi join counted using (location)
    where self.product = $product and other.product != $product and self.mcp * other.mcp > 0
    group by other.product
),
projection as (from growth_projections where location = $location),
errors as (
    select model, 100 * avg(abs(projected_growth - actual_growth)) as mae
    from growth_backtest_models group by model
),
entry_tests as (from entry_backtest where candidates = 'all' and entries > 0),
fit as (
    select year, count(*) as size, corr(eci, ln(value)) ^ 2 as r_squared
    from eci join income using (year, location)
    where eci is not null and year <= $year
        and year not in (select year from out_of_date where result = 'complexity')
    group by year having size >= 3 order by year desc limit 1
),
clusters as (from gdp_clusters where is_default and is_best),
club_tests as (from convergence_tests where scope = 'merged_club'),
year_sizes as (select year, count(*) as size from income group by year)
"""

ECI_RANK = "(select 1 + count(*) from ranked where ranked.eci > page_eci.eci + 1e-9)"
RANKED_COUNT = "(select count(*) from ranked)"
PCI_RANK = """select (select 1 + count(*) from year_pci where year_pci.pci > page_pci.pci + 1e-9),
    (select count(*) from year_pci) from page_pci"""
INCOME_RANK = """(select 1 + count(*) from income where year = $gdp_year
    and income.value > page_income.value), (select count(*) from income where year = $gdp_year)"""
EXCLUSION = """(select replace(min(reason), 'not ranked: ', '') from exclusions
    where year = $year and location = $location and product is null and dataset is not null)"""
TOP_SHARE = """(select list_sum(list(value order by value desc)[:3]) / sum(value) from year_trade
    where {filter}), (select list({key} order by value desc, {key})[:3] from year_trade
    where {filter})"""
OWN_SHARE = TOP_SHARE.format(filter="location = $location", key="product")
IS_SMOOTH = "select true from datasets where presence = 'smooth'"
IS_BINARY = "select true from datasets where presence != 'smooth'"
MAE = "(select mae from errors where model = '{}')"
ENTRY_MEAN = "(select avg({}) from entry_tests where model = '{}')"
ENTRY_RECORD = "select min(year), max(end_year), {}, {} from entry_tests"

CHECKS = {
    # Openings
    "In {}, {} ranks {} of {} countries by economic complexity, with an ECI of {}": (
        f"select year, location_name, {ECI_RANK}, {RANKED_COUNT}, eci from page_eci"
    ),
    "In {}, {} is not ranked [{}], at a projected ECI of {}": (
        f"select year, location_name, {EXCLUSION}, projected_eci from page_eci where eci is null"
    ),
    "and has {} of its (exports|employment) in {}": f"select {OWN_SHARE}",
    "Since {} its score has risen by {}": (
        "select earlier_year, later_eci - earlier_eci from change where later_eci > earlier_eci"
    ),
    "Since {} its score has fallen by {}": (
        "select earlier_year, earlier_eci - later_eci from change where later_eci < earlier_eci"
    ),
    "Since {} its score has held": "select earlier_year from change where abs(eci_change) < 0.005",
    "{} from products gained, {} from products lost, and {} because its old basket is now scored "
    "differently": "select from_entries, from_exits, from_rescoring from change",
    "The largest positive contributions to its score come from {}": (
        "select list((product, part)) from parts where part > 0"
    ),
    "None of its products makes a positive contribution to its score, and the largest negative "
    "ones come from {}": "select list((product, -part)) from parts having max(part) <= 0",
    "Its shortlist of what to try next starts with {}": (
        "select list((product, score)) from candidates semi join lacking using (product)"
        " where screened_out is null"
    ),
    "No candidate passes the shortlist's screens": (
        "select true from candidates having bool_and(screened_out is not null)"
    ),
    "Of {} countries ranked in {}, the most complex are {}": (
        "select count(*), $year, list((location, eci)) from ranked"
    ),
    "In {} it ranks {} of {} products by complexity": f"select $year, * from ({PCI_RANK})",
    "{} of its total in the dataset is (exported by|in) {}": (
        "select " + TOP_SHARE.format(filter="product = $product", key="location")
    ),
    "Its RCA is highest in {}": (
        "select list((location, value)) from year_trade where product = $product"
    ),
    "Its proximity is highest to {}": "select list((product, proximity)) from neighbours",
    "Its GDP per head of {} ranks {} of {} in {}, and there is no growth projection for it": (
        f"select value, {INCOME_RANK}, year from page_income where not exists (from projection)"
    ),
    # Headline figures
    "Rank by ECI, {} = {} of {}": f"select year, {ECI_RANK}, {RANKED_COUNT} from page_eci",
    "ECI, {} = {}": "select year, eci from page_eci",
    "Projected ECI, {} [not ranked] = {}": (
        "select year, projected_eci from page_eci where eci is null"
    ),
    "(Exports|Employment), {} = {}": (
        "select $year, sum(value) from year_trade where location = $location or product = $product"
    ),
    "GDP per head, {} = {}": "select year, value from page_income",
    "Rank by income, {} = {} of {}": f"select year, {INCOME_RANK} from page_income",
    "Rank by PCI, {} = {} of {}": f"select $year, * from ({PCI_RANK})",
    "PCI, {} = {}": "select year, pci from page_pci",
    "Countries that specialize = {}": (
        "select count(*) from year_rca where product = $product and rca >= 1 - 1e-9"
    ),
    # Forecasts
    "Its GDP per head is projected to grow by {} a year from {} to {}, with a 90% interval from {} "
    "to {}": """select projected_growth, year, end_year, growth_lower, growth_upper from projection
        where contains(predictors, 'fitness') or year = (select max(year) from income)""",
    "As of {}, the model [{}] gives {} a year, with a 90% interval from {} to {}": (
        "select year, predictors, projected_growth, growth_lower, growth_upper from projection"
    ),
    "Growth projection, {}–{}": "select year, end_year from projection",
    "across all past forecasts this method missed by {} points a year on average, against {} for "
    "a naive forecast": f"select {MAE.format('projection')}, {MAE.format('naive')}",
    "Without “{}” it missed by {}": (
        f"select dataset, {MAE.format('without trade')} from projection"
    ),
    "this projection has no backtest": "select true where not exists (from errors)",
    "There is none": "select true where not exists (from projection)",
    "it lacks (a rank or )a GDP in {}, from which the projections start": """
        select distinct year from growth_projections as p where not exists (
            from income left join eci using (year, location) where year = p.year
            and location = $location and (p.dataset is null or eci is not null))""",
    "too short a panel: GDP must span {} years up to this one, with 3 spells of {} years that 15 "
    "countries complete": "select 8, 5 from year_sizes having count(*) < 8",
    "the list has no track record on this data": (
        "select true from candidates having count(entry_probability) = 0"
    ),
    "the data has too few years to test the entry forecast on the past": (
        "select true where not exists (from entry_tests)"
    ),
    "in tests on {}–{}, the entry forecast had an average precision of {} out of 1, against {} for "
    "present RCA alone": ENTRY_RECORD.format(
        *(ENTRY_MEAN.format("average_precision", model) for model in ("forecast", "rca"))
    ),
    "in tests on {}–{}, {} of the entry forecast's ten likeliest were taken up five years on, "
    "against {} of the ten with the highest RCA": ENTRY_RECORD.format(
        *(ENTRY_MEAN.format("precision_at_10", model) for model in ("forecast", "rca"))
    ),
    "Ranked countries that do not yet specialize in it, by their chance of entry": (
        "select true from entry_forecasts where year = $year and product = $product"
    ),
    "This is no forecast, and has not been tested on this data": (
        "select true where not exists (from entry_forecasts where year = $year"
        " and product = $product)"
    ),
    # Captions on trade
    "From the dataset “{}”": "select $dataset",
    "With only {} products the scores are coarse, and can swing from year to year": (
        "select count(*) from year_pci"
    ),
    "The ranking has {} countr(y|ies)": "select count(*) from ranked",
    "The ranking has {} product(s), the unclassified aside": (
        "select count(*) from year_pci join products using (product) where is_classified"
    ),
    "The index is estimated without {} countr(y|ies)": (
        f"select count(distinct location) - {RANKED_COUNT} from year_trade"
    ),
    "The years have from {} to {} products, which also moves the scores": (
        "select min(n), max(n) from (select count(*) as n from pci where pci is not null"
        " group by year)"
    ),
    "Its score of {} is the sum over the {} product(s) with a PCI in which it specializes": (
        "select (select projected_eci from page_eci), count(*) from page_rca"
        " semi join year_pci using (product) where is_present"
    ),
    "Its score of {} is the sum over the {} product(s) with a PCI that it has": (
        "select (select projected_eci from page_eci), count(*) from page_rca"
        " semi join year_pci using (product)"
    ),
    "Those not shown add {}": "select list_sum(list(part order by part desc)[10:-7]) from parts",
    "Each counts by its complexity, not by its size": IS_BINARY,
    "Each counts by its complexity, weighted by RCA / [1 + RCA]": IS_SMOOTH,
    "Diversity counts the products in which each specializes": IS_BINARY,
    "Diversity sums RCA / [1 + RCA] over the products": IS_SMOOTH,
    "Blue marks the products in which a ranked country specializes": IS_BINARY,
    "The darker the blue, the higher a ranked country's RCA": IS_SMOOTH,
    "At a proximity of 0.5, at least half of those that specialize in either product also do in "
    "the other": IS_BINARY,
    "Proximity is the summed product of two presence weights, over the larger of their sums": (
        IS_SMOOTH
    ),
    "A tile's area is its share of the total of {}": (
        "select sum(value) from year_trade where location = $location"
    ),
    "Blue ones are more complex": "select true from year_pci",
    "Shares are of each total in “{}”": "select $dataset",
    "Why its complexity moved, {}–{}": "select earlier_year, year from change",
    "Its score went from {} to {}": """select earlier.projected_eci, page_eci.projected_eci
        from page_eci join eci as earlier using (location) where earlier.year = $earlier_year""",
    "New products since {}": "select earlier_year from change",
    "It has gained {} product(s)": "select count(*) from gained",
    "There are none": "select true where exists (from change) and not exists (from gained)",
    "{} specializes in the coloured ones": "select location_name from page_eci",
    "Of its {}, {} would raise its ECI and pass the other screens": """select count(*), count(*)
        filter (pci_on_eci_scale > (select projected_eci from page_eci) and product in (
            select product from candidates where screened_out is null)) from lacking""",
    "The score adds feasibility [the forecast chance of entry] and the prize [{}]": (
        "select 'each one''s complexity, what it opens up, and its overall size' from candidates"
        " where entry_probability is not null"
    ),
    "The score adds feasibility [its present RCA, and density: nearness to what it has] and the "
    "prize [each one's complexity, what it opens up, and {}]": """
        select if(count(world_exports) > 0, 'its overall size',
            'not its size, which is unknown')
        from candidates having count(entry_probability) = 0""",
    "Complexity is that of {}": "select $year",
    "GDP per head is that of {}": "select $gdp_year",
    # Captions on income
    "From the series “{}”, which gives GDP per head in the unit of its source file": (
        "select $series"
    ),
    "This year has a value for {} countr(y|ies)": (
        "select size from year_sizes where year = $gdp_year"
    ),
    "Complexity against income, {}": "select year from fit",
    "Each dot is one of {} countries": "select size from fit",
    "The line explains {} of the variance in log income": "select r_squared from fit",
    "{} is the last year up to {} that has both measures": "select year, $year from fit",
    "Where the two samples part, countries joined or left": (
        "select true from year_sizes having min(size) < max(size)"
    ),
    "Income paths by cluster, {}–{}": "select first_year, year from clusters",
    "It is in cluster {}, of {} countr(y|ies)": """select cluster, count(*) from clusters
        group by cluster having bool_or(location = $location)""",
    "The large dot is the chosen number, {}": "select count(distinct cluster) from clusters",
    "Convergence clubs, {}–{}": "select min(year), max(year) from convergence_paths",
    "The log t test {} convergence, at the 5% level, among the {} countries that have every "
    "year": """
        select if(converges, 'does not reject', 'rejects'), (select count(*) from (
            select location from income group by location
            having count(*) = (select count(*) from year_sizes)))
        from convergence_tests where scope = 'all'""",
    "They form one club": "select true from convergence_clubs having max(merged_club) = 1",
    "Clubs, after merging: {}": "select count(distinct merged_club) from convergence_clubs",
    "In no club: {}": "select count(*) from convergence_clubs where merged_club is null",
    "Each club passes the test, which allows for relative convergence": (
        "select true from club_tests having bool_and(converges)"
    ),
    "The evidence is weak for {}: the estimated speed of convergence is negative, though not "
    "significantly": (
        "select string_agg('club ' || club, ', ' order by club) from club_tests where slope < 0"
    ),
    # Why something is absent
    "{} has no ECI: {}": """select year, rtrim(replace(outcome, 'no ECI: ', ''), '.')
        from eci_version where not exists (from ranked)""",
    "{} has no ECI in {}: {}": (
        f"select location_name, year, {EXCLUSION} from page_eci where projected_eci is null"
    ),
    "The results for {} wait for balassa build": "select year from out_of_date where year = $year",
    "Out of date: {}": """select string_agg(replace(result, '_', ' ') || ' for ' || year, '; '
        order by replace(result, '_', ' ')) from out_of_date""",
    "The dataset has only {}": "select min(year) from trade having min(year) = max(year)",
    "It has rows only in {}": (
        "select min(year) from trade where location = $location having min(year) = max(year)"
    ),
    "The dataset holds comparative advantages, not amounts": (
        "select true from datasets where presence = 'given'"
    ),
    "No year before {} can be compared with it": """select $year where not exists (
        from eci where location = $location and year < $year and projected_eci is not null
        and year not in (select year from out_of_date where result = 'complexity'))""",
    "It is ranked in under two years": (
        "select true from eci where location = $location having count(eci) < 2"
    ),
    "(They|The countries) are ranked in under two years": """select true from eci
        where eci is not null and (len($compared) = 0 or list_contains($compared, location))
        having count(distinct year) < 2""",
    "It has a PCI in under two years": (
        "select true from pci where product = $product having count(pci) < 2"
    ),
    "It has no PCI in this year": "select true where not exists (from page_pci)",
    "No ranked country lacks it": f"""select true from year_rca semi join ranked using (location)
        where product = $product and is_present having count(*) = {RANKED_COUNT}""",
    "Its proximity to every other product is 0 or undefined": (
        "select true where not exists (from neighbours)"
    ),
    "It lacks no classified product that has a PCI": "select true where not exists (from lacking)",
    "Every candidate is screened out": (
        "select true from candidates having bool_and(screened_out is not null)"
    ),
    "would not raise ECI [{}]": (
        "select count(*) from lacking"
        " where pci_on_eci_scale <= (select projected_eci + 1e-9 from page_eci)"
    ),
    "(tiny|dying) world market [{}]": (
        "select count(*) from candidates where screened_out like '% market' group by screened_out"
    ),
    "The dataset “{}” lists {} only in {}": (
        "select $dataset, $product, list(distinct year) from trade where product = $product"
    ),
    "Its charts show {}": "select unnest([$year, $gdp_year])",
    "The series “{}” has no {}, but {}": (
        "select $series, $requested_year, list(year) from year_sizes"
        " having not bool_or(year = $requested_year)"
    ),
    "The series “{}” has {}, but not for {}, for which it has {}": """
        select $series, $requested_year, any_value(location_name), list(year) from gdp
        where location = $location having not bool_or(year = $requested_year)""",
    "The dataset has no rows for {} in {}": """select location_name, $year from locations
        where list_contains($compared, location) and location not in (
            select location from year_trade)""",
    "No GDP is loaded": "select true where not exists (from income)",
    "There is no GDP for {} in “{}”": """select location_name, $series from locations
        where location = $location and location not in (select location from income)""",
    "The series has no GDP for {}": """select location_name from locations
        where list_contains($compared, location) and location not in (
            select location from income)""",
    "No year up to {} has both GDP in “{}” and an up-to-date ECI for three countries": (
        "select $year, $series where not exists (from fit)"
    ),
    "It is in no cluster: {}": """select reason from exclusions where location = $location
        and contains(reason, 'cluster') and location not in (select location from clusters)""",
    "There are none: {}": (
        "select outcome from versions where result in ('clustering', 'clubs')"
        " and outcome != 'solved'"
    ),
    "The series has too few years or countries for this": (
        "select true from year_sizes having count(*) < 2 or min(size) < 4"
    ),
    # Titles and lists
    "(Economic complexity around the world|Economic complexity ranking|Not ranked|The product "
    "space|The most and least complex products|Who exports what|Who does what|What it exports|What "
    "it does|What drives its complexity|Who is most like it|What it could export next|What it "
    "could take up next|Who exports it|Who has it|Who specializes in it|Its neighbours|Who may be "
    "next|Their baskets by sector|What sets each apart)(, by diversity and ubiquity|, by ECI and "
    "PCI|), {}": "select $year",
    "(GDP per head around the world|Ranking by income), {}": "select $gdp_year",
    "Cluster {}, of {} = {}": "select cluster, count(*), list(location) from clusters group by 1",
    "All of cluster {} = {}": """select cluster, list(location) from clusters group by cluster
        having bool_or(location = $location)""",
    "Club {}, of {} = {}": (
        "select merged_club, count(*), list(location) from convergence_clubs group by 1"
    ),
    "In no club = {}": "select list(location) from convergence_clubs where merged_club is null",
    "Legend = {} [{} {}, {}–{}]": """select * exclude (size) from (
        select location_name, if(count(*) over (partition by measure, earlier.year, later.year,
                size) > 1, 'joint-largest', 'largest'),
            if(size > 0, 'rise', 'fall'), earlier.year, later.year, size
        from eci as later join eci as earlier using (location, location_name),
            (values ('rank', earlier.eci_rank - later.eci_rank),
                ('eci', round(later.eci - earlier.eci, 9))) as moves (measure, size)
        where earlier.year < later.year and size != 0
        qualify abs(size) = max(abs(size)) over (
            partition by measure, earlier.year, later.year, size > 0))""",
}

# Headings and explanations, whose truth does not depend on the rows.
STATIC_TEXTS = Path(__file__).with_name("static_sentences.txt").read_text("utf-8").splitlines()
