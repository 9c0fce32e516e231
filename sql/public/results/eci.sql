-- One row per dataset, year and location: its economic complexity.
-- key: dataset, year, location
-- coi: Complexity Outlook Index: nearness to complex products that the location lacks, in standard
-- deviations over the ranked locations.
-- cut_side: Side of the normalized cut: 1 for the more complex one, -1 for the other.
select
    dataset,
    year,
    location,
    location_name,
    eci,
    eci_rank,
    projected_eci,
    coi,
    cut_side,
    version,
    is_current
from _store.location_scores
