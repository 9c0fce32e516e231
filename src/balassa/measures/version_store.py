"""The planned and current versions of results, and the loads that each was solved from."""

import json
from collections.abc import Sequence

from balassa.core.clock import get_utc_now
from balassa.core.database import Database, Row, read_sql
from balassa.core.version import __version__
from balassa.measures.base import Measure
from balassa.measures.plans import Job, Plan

# The fingerprint and the definition, by subject key.
type Signatures = dict[str, tuple[str, int]]


class VersionStore:
    """Reads and writes the versions of `measures`, and no others."""

    def __init__(self, database: Database, measures: Sequence[Measure]) -> None:
        self._database = database
        self._definitions = {measure.name: measure.full_definition for measure in measures}
        self._current_only = [table for measure in measures for table in measure.current_only]

    def record_plans(self, plans: Sequence[Plan]) -> list[Plan]:
        """Store `plans`, retire the versions with no plan, and return the out-of-date plans."""
        database, results = self._database, list(self._definitions)
        rows = [self._build_row(plan) for plan in plans]
        planned = _index_signatures(rows)
        if planned != self._read_signatures("planned_versions"):
            database.execute_write(
                "delete from _store.planned_versions where result in $results", results=results
            )
            database.append_rows("planned_versions", rows)
            database.execute_write(read_sql("adopt_fingerprints"), results=results)
        current = self._read_signatures("versions", "is_current")
        self._retire_versions([key for key in current if key not in planned])
        outdated = {key for key, signature in planned.items() if current.get(key) != signature}
        return [plan for plan in plans if plan.subject.key in outdated]

    def start_jobs(self, plans: Sequence[Plan]) -> list[Job]:
        """Create a new current version for each of `plans`, which must not be empty."""
        database = self._database
        self._retire_versions([plan.subject.key for plan in plans])
        sql = "select subject, max(version) as version from _store.versions group by subject"
        last_versions = {row["subject"]: row["version"] for row in database.fetch_rows(sql)}
        first_id = database.get_next_id("versions", "version_id")
        jobs = [Job(plan, version_id) for version_id, plan in enumerate(plans, first_id)]
        versions = [
            self._build_row(job.plan)
            | {
                "version_id": job.version_id,
                "version": last_versions.get(job.plan.subject.key, 0) + 1,
                "settings": json.dumps(job.plan.settings),
            }
            for job in jobs
        ]
        constants = {"created_at": get_utc_now(), "program_version": __version__}
        database.append_rows("versions", versions, is_current=True, **constants)
        version_loads = [
            {"version_id": job.version_id, "load_id": load_id}
            for job in jobs
            for load_id in job.plan.load_ids
        ]
        database.append_rows("version_loads", version_loads)
        return jobs

    def _build_row(self, plan: Plan) -> Row:
        return {
            **vars(plan.subject),
            "subject": plan.subject.key,
            "fingerprint": plan.fingerprint,
            "definition": self._definitions[plan.subject.result],
        }

    def _read_signatures(self, table: str, condition: str = "true") -> Signatures:
        sql = f"""select subject, fingerprint, definition from _store.{table}
            where {condition} and result in $results"""
        return _index_signatures(self._database.fetch_rows(sql, results=list(self._definitions)))

    def _retire_versions(self, keys: list[str]) -> None:
        sql = "select version_id from _store.versions where is_current and subject in $keys"
        if keys and (ids := self._database.fetch_column(sql, keys=keys)):
            deletions = (f"delete from _store.{table}" for table in self._current_only)
            for statement in ("update _store.versions set is_current = false", *deletions):
                self._database.execute_write(f"{statement} where version_id in $ids", ids=ids)


def _index_signatures(rows: Sequence[Row]) -> Signatures:
    return {row["subject"]: (row["fingerprint"], row["definition"]) for row in rows}
