-- One row per series, year and location: its point on the Lorenz curve. Equal values share a point.
-- key: series, year, location
select * exclude (panel)
from _store.panel_lorenz
where panel = 'all'
