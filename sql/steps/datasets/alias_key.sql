-- One row: the key of the alias for $label. That is the stored location whose code or name is
-- $label, else $fallback, in lower case.
select
    lower(coalesce(
        any_value(location) filter (where lower(location) = lower($label)),
        min(location) filter (where lower(location_name) = lower($label)),
        $fallback
    )) as alias_key
from _store.observations
