-- One row per series, scope and club: Phillips and Sul's log t test of whether its members
-- converge.
-- key: series, scope, club
-- year: Last year of the clubs' window: --club-years, or else the series' default window.
-- first_year: First year of that window.
-- scope: The group tested: all (the locations with every year of the window), club or merged_club.
-- club: Number of the club or of the merged club. NULL for all.
-- slope: Twice the speed of convergence. From 0, growth rates converge, and from 2 levels do. NULL
-- for identical members.
-- t_statistic: The slope over its standard error, which allows for autocorrelation.
-- converges: Whether the test fails to reject convergence at 5%: t_statistic is above -1.65. A
-- club for which it is false comes from an earlier release, and `balassa build` replaces it.
select
    versions.series,
    versions.year,
    versions.first_year,
    club_tests.* exclude (version_id),  -- noqa: RF02
    version_prices.is_nominal,
    versions.version,
    versions.is_current
from _store.club_tests
inner join _store.versions on club_tests.version_id = versions.version_id
inner join _store.version_prices on versions.version_id = version_prices.version_id
