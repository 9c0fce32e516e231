-- One row per series and year: inequality between countries. NULL for one country.
-- key: series, year
select * exclude (panel)
from _store.panel_inequality
where panel = 'all'
