-- One row per series, year and location of the balanced panel: its point on that panel's Lorenz
-- curve.
-- key: series, year, location
select * exclude (panel)
from _store.panel_lorenz
where panel = 'balanced'
