-- One row per trade dataset: its classification, its extent and its settings.
-- key: dataset
-- classification: Code list of its products.
-- system: HS, SITC or WTO. NULL for plain labels.
-- revision: Revision of the system, such as HS92 or SITC2. NULL where it is unknown.
-- is_revision_inferred: Whether the revision was not stated, and follows from the codes.
-- digits: Length of its product codes. NULL for plain labels and the WTO's groups.
-- unit: Unit of its values, where the source states one.
-- currency: Currency of its values, where the source or --unit states one.
-- measure: What its values are, such as exports or employment, where the source says.
-- is_exports: Whether its values are exports. Where no source says, true for countries or for
-- a trade classification.
-- first_year: First year with exports.
-- last_year: Last year with exports.
-- years: Number of years with exports.
-- locations: Number of locations with exports.
-- presence: How exports become the matrix M: rca, smooth, rpop or given.
-- threshold: The RCA from which a product is present.
-- min_share: Least share of the year's exports to be ranked. NULL where the default applies.
-- min_population: Least population to be ranked.
-- window_years: Number of years over which exports are averaged.
-- complex_end: The location that was named to be on the complex side of ECI, if any.
-- intervals: Whether bootstrap intervals are solved.
-- forecast: Whether the entry forecast is solved.
-- source: The dataset from which it is derived, if any.
-- origin: The dataset whose loads hold its rows: itself, unless it is derived.
-- reference: The dataset against whose world it is scored, if any.
-- to_revision: The HS revision that --to names, if any.
-- ranked: The only locations to rank, separated by commas. NULL for all.
-- unranked: Locations not to rank, separated by commas.
-- without_products: Products that leave the matrix, separated by commas.
-- min_product_share: Least share of the year's exports for a product to stay in the matrix.
-- unclassified: Products that are marked as unclassified, separated by commas.
-- extras: Which years of a large matrix get the further measures: latest or all.
-- incomplete_years: Whether incomplete years are ranked: rank or skip.
-- last_complete_year: Last year that is not incomplete.
with complete_years as (
    select
        dataset,
        max(year) as last_year
    from _store.year_coverage
    where incomplete_reason is null
    group by dataset
),

extents as (
    select
        dataset,
        min(year) as first_year,
        max(year) as last_year,
        count(distinct year) as years,
        count(distinct location) as locations,
        bool_or(is_country) as has_countries
    from _store.baskets
    group by all
)

select
    stored.dataset,
    coalesce(dataset_classifications.classification, active_loads.classification) as classification,
    classifications.system,
    coalesce(dataset_classifications.revision, classifications.revision) as revision,
    classifications.is_revision_inferred
    or (classifications.revision is null and dataset_classifications.revision is not null)
        as is_revision_inferred,
    coalesce(classifications.digits, stored.digits) as digits,
    active_loads.unit,
    active_loads.currency,
    max(active_loads.measure) over (partition by stored.dataset) as measure,
    coalesce(
        max(active_loads.measure) over (partition by stored.dataset) = 'exports',
        active_loads.classification != 'labels' or coalesce(extents.has_countries, false)
    ) as is_exports,
    extents.first_year,
    extents.last_year,
    coalesce(extents.years, 0) as years,
    coalesce(extents.locations, 0) as locations,
    stored.presence,
    stored.threshold,
    stored.min_share,
    stored.min_population,
    stored.window_years,
    stored.complex_end,
    stored.intervals,
    stored.forecast,
    stored.extras,
    stored.former_states,
    stored.source,
    active_loads.name as origin,
    stored.reference,
    stored.to_revision,
    array_to_string(stored.ranked, ',') as ranked,
    array_to_string(stored.unranked, ',') as unranked,
    array_to_string(stored.without_products, ',') as without_products,
    stored.min_product_share,
    array_to_string(stored.unclassified, ',') as unclassified,
    coalesce(stored.incomplete_years, 'skip') as incomplete_years,
    complete_years.last_year as last_complete_year
from _store.datasets as stored
inner join _store.active_loads
    on active_loads.kind = 'trade' and coalesce(stored.origin, stored.dataset) = active_loads.name
left join _store.dataset_classifications on stored.dataset = dataset_classifications.dataset
left join _store.classifications
    on
        stored.dataset = classifications.dataset
        and coalesce(dataset_classifications.classification, active_loads.classification)
        = classifications.classification
left join extents on stored.dataset = extents.dataset
left join complete_years on stored.dataset = complete_years.dataset
qualify active_loads.load_id = max(active_loads.load_id) over (partition by stored.dataset)
