-- One row per dataset and year that has an eigenvector: how well ECI and its sign are determined.
-- key: dataset, year
-- sign_rule: What decided which end is complex: complex end, parent or evidence. Where it is
-- undecided, the year has no ECI, and the correlations are for the end that the evidence leans to.
-- diversity_correlation: Correlation of ECI with diversity. NULL where all diversities are equal.
-- ubiquity_correlation: Correlation of ECI with the mean ubiquity of a location's products. It
-- should be negative.
-- size_correlation: Correlation of ECI with log total value. NULL where the dataset holds RCA.
-- world_eci_correlation: Correlation of ECI with the bundled world ECI of 2019. NULL with under
-- four countries that it covers.
-- evidence: The correlations with diversity and size, less that with ubiquity, plus three times
-- that with the world ECI. Its mean over the aligned years must reach 0.5 to decide the sign.
-- spectral_gap: Second eigenvalue less the third. Near zero, small changes can reorder the ranking.
-- normalized_cut: Value of the cut between the two sides, from 0 (no ties across it) to 2.
select
    versions.dataset,
    versions.year,
    eci_diagnostics.sign_rule,
    eci_diagnostics.diversity_correlation,
    eci_diagnostics.ubiquity_correlation,
    eci_diagnostics.spectral_gap,
    eci_diagnostics.normalized_cut,
    eci_diagnostics.size_correlation,
    eci_diagnostics.world_eci_correlation,
    eci_diagnostics.evidence,
    versions.version,
    versions.is_current
from _store.eci_diagnostics
inner join _store.versions on eci_diagnostics.version_id = versions.version_id
