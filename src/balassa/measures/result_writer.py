"""Storage of every measure's tables and failures under their version ids."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from balassa.core.columnar import concatenate_columns
from balassa.core.database import Columns, Database
from balassa.measures.base import Measure
from balassa.measures.plans import Job
from balassa.measures.result_tables import NoResultError, Tables

# A smaller table is buffered, so that one statement inserts all its versions.
_MIN_UNBUFFERED_ROWS = 100_000


class ResultWriter:
    """Thread-safe. Call `flush_tables` after the last job."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._buffer: list[tuple[int, str, Columns]] = []

    def store_tables(self, measure: Measure, job: Job, tables: Tables) -> None:
        assert tables.keys() <= {*measure.tables, "result_exclusions"}
        for table, columns in tables.items():
            row_count = len(next(iter(columns.values())))
            if row_count >= _MIN_UNBUFFERED_ROWS:
                with self._database.open_cursor() as cursor:
                    cursor.append_columns(table, columns, version_id=job.version_id)
            elif row_count:
                version_ids = np.full(row_count, job.version_id)
                self._buffer.append((job.version_id, table, {**columns, "version_id": version_ids}))

    @contextmanager
    def record_failure(self, measure: Measure, *jobs: Job) -> Iterator[None]:
        """Catch `NoResultError`, and store its reason and its partial tables for each of `jobs`."""
        try:
            yield
        except NoResultError as error:
            with self._database.open_cursor() as cursor:
                cursor.execute_write(
                    "update _store.versions set outcome = $reason where version_id in $ids",
                    reason=str(error),
                    ids=[job.version_id for job in jobs],
                )
            for job in jobs:
                self.store_tables(measure, job, error.tables)

    def flush_tables(self) -> None:
        """Insert the buffered tables in version order, whichever thread finished first."""
        groups = defaultdict(list)
        for _, table, columns in sorted(self._buffer, key=lambda entry: entry[0]):
            groups[table, *columns].append(columns)
        self._buffer.clear()
        for (table, *_), blocks in groups.items():
            self._database.append_columns(table, concatenate_columns(blocks))
