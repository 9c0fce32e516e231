-- One row per load that still counts: not dropped, and not before a load with --replace.
-- The demo's loads count only under a name that holds no load of the user's.
select *
from _store.loads
where dropped_at is null
window namesakes as (partition by kind, name)
qualify
    load_id >= max(case when replaces_all then load_id else 0 end) over namesakes
    and (not is_demo or bool_and(is_demo) over namesakes)
