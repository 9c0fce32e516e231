-- One row per series, year, scale and bin: gdp_histogram on the balanced panel.
-- key: series, year, scale, bin
select * exclude (panel)
from _store.panel_histograms
where panel = 'balanced'
