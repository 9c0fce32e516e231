-- Gives each current version of $results that has no fingerprint that of its plan. An upgrade
-- clears the fingerprint of the versions that were up to date.
update _store.versions set fingerprint = planned.fingerprint
from _store.planned_versions as planned
where
    versions.fingerprint is null
    and versions.is_current
    and versions.subject = planned.subject
    and planned.result in $results  -- noqa: RF02
