-- One row per series, panel, year, scale and bin, empty bins included.
select
    panel_bins.series,
    panel_bins.year,
    panel_bins.panel,
    panel_bins.scale,
    bins.bin::integer as bin,
    panel_bins.top * ((bins.bin - 1) / 50) as lower_bound,
    panel_bins.top * (bins.bin / 50) as upper_bound,
    sum(case when panel_bins.bin = bins.bin then panel_bins.members else 0 end)
    / panel_bins.countries as share,
    panel_bins.countries
from _store.panel_bins
cross join generate_series(1, 50) as bins (bin)
group by
    panel_bins.series, panel_bins.year, panel_bins.panel, panel_bins.scale, bins.bin,
    panel_bins.top, panel_bins.countries
