-- One row: the revision of the stored tables, and the release that installed the views.
select
    (select alembic_version.version_num from _store.alembic_version) as revision,
    coalesce(any_value(program_version), '0') as program_version,
    any_value(checksum) as definitions_checksum,
    count(*) filter (starts_with(view_name, $prefix)) > 0 as has_displaced_views
from _store.installed_views
