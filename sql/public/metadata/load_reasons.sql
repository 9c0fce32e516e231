-- One row per load and reason for leaving rows out.
-- key: load_id, reason
-- reason: Why the rows were left out.
-- rows_left_out: How many rows were left out for this reason.
select
    load_id,
    reason,
    rows_left_out
from _store.load_reasons
