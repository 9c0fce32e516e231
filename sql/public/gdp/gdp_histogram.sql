-- One row per series, year, scale and bin: the share of countries in it. Empty bins are present.
-- key: series, year, scale, bin
select * exclude (panel)
from _store.panel_histograms
where panel = 'all'
