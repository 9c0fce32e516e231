"""Plans and runs all yearly measures together, so that each year's matrix is read once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import batched, groupby

lazy from threadpoolctl import threadpool_limits

from balassa.config.settings import DatasetSettings
from balassa.core.columnar import concatenate_columns
from balassa.core.database import Columns, Database, Row, read_sql
from balassa.core.progress import track_progress
from balassa.datasets.settings_repository import read_all_settings
from balassa.measures import orientation_cache
from balassa.measures.base import MATRIX_SETTINGS, YearMeasure
from balassa.measures.inputs.year_reader import read_year_inputs
from balassa.measures.orientation_cache import DatasetYear
from balassa.measures.plans import Job, Plan, Subject
from balassa.measures.result_writer import ResultWriter
from balassa.measures.year_solution import YearSolution
from balassa.numerics.complexity.orientation import Orientation

# Above this size, only a dataset's latest year has the costly measures, unless --extras is all.
SMALL_MATRIX_CELLS = 100_000
# Each worker holds one year's dense matrices in memory.
_MAX_WORKERS = 4


class YearBuilder:
    """The yearly part of one build. Call `orient_datasets`, `plan_versions`, then `run_jobs`."""

    def __init__(self, database: Database, measures: Sequence[YearMeasure]) -> None:
        self._database = database
        self._measures = {measure.name: measure for measure in measures}
        self._settings = read_all_settings(database, DatasetSettings)
        self.years = _read_year_digests(database, self._settings)
        self._orientations: dict[DatasetYear, Orientation] = {}
        # From `orient_datasets`, so that `run_jobs` does not read or decompose these years again.
        self._solutions: dict[DatasetYear, YearSolution] = {}

    def orient_datasets(self, datasets: Collection[str]) -> None:
        """Compute the uncached eigenvectors of `datasets`, then orient every cached year."""
        fingerprints = {
            key: self._create_plan(key, "unoriented_scores", MATRIX_SETTINGS).fingerprint
            for key in self.years
        }

        def compute_scores(item: tuple[DatasetYear, YearSolution]) -> Columns:
            key, solution = item
            columns = orientation_cache.tabulate_scores(key, fingerprints[key], solution)
            solution.release_matrices()
            self._solutions[key] = solution
            return columns

        if keys := orientation_cache.evict_stale_scores(self._database, fingerprints, datasets):
            blocks, solutions = [], self._iterate_solutions(keys)
            with self._create_pool() as pool, track_progress("Reading", len(keys)) as advance:
                for columns in pool.map(compute_scores, solutions, buffersize=4 * _MAX_WORKERS):
                    blocks.append(columns)
                    advance(1)
            self._database.append_columns("unoriented_scores", concatenate_columns(blocks))
        self._orientations = {
            (dataset, year): oriented.orientation
            for dataset, years in orientation_cache.orient_datasets(self._database).items()
            for year, oriented in years.items()
        }

    def plan_versions(self) -> list[Plan]:
        sql = read_sql("years_without_extras")
        rows = self._database.fetch_rows(sql, max_cells=SMALL_MATRIX_CELLS)
        without_extras = {(row["dataset"], row["year"]) for row in rows}
        return [
            self._create_plan(key, measure.name, measure.settings, is_oriented=measure.is_oriented)
            for measure in self._measures.values()
            for key in self.years
            if measure.is_enabled(self._settings[key[0]])
            and not (measure.is_costly and key in without_extras)
        ]

    def run_jobs(self, jobs: Sequence[Job]) -> None:
        """Solve and store `jobs` on a thread pool, so that inserts overlap linear algebra."""
        writer = ResultWriter(self._database)

        def run_task(task: tuple[Job, YearSolution]) -> None:
            job, solution = task
            measure = self._measures[job.plan.subject.result]
            with writer.record_failure(measure, job):
                writer.store_tables(measure, job, measure.solve(solution))

        with self._create_pool() as pool, track_progress("Solving", len(jobs)) as advance:
            for _ in pool.map(run_task, self._schedule_jobs(jobs)):
                advance(1)
        writer.flush_tables()

    def _create_plan(
        self, key: DatasetYear, result: str, settings: Iterable[str], *, is_oriented: bool = False
    ) -> Plan:
        (dataset, year), row = key, self.years[key]
        digest = row["inputs"] + ("|incomplete" if row["is_skipped"] else "")
        if is_oriented and (orientation := self._orientations.get(key)):
            digest += f"|{orientation.sign}|{orientation.rule}"
        values = {name: getattr(self._settings[dataset], name) for name in settings}
        return Plan(Subject(result, year, dataset=dataset), digest, values, row["load_ids"])

    def _iterate_solutions(
        self, keys: Iterable[DatasetYear]
    ) -> Iterator[tuple[DatasetYear, YearSolution]]:
        """Yield each dataset's years, latest first, since that one has the costly measures."""
        for dataset, group in groupby(sorted(keys, reverse=True), lambda key: key[0]):
            retained = {key[1]: self._solutions.pop(key, None) for key in group}
            unread = [year for year, solution in retained.items() if not solution]
            skipped = {year for year in unread if self.years[dataset, year]["is_skipped"]}
            reference = self._settings[dataset].reference
            inputs = read_year_inputs(self._database, dataset, unread, reference, skipped)
            for year in list(retained):
                yield (dataset, year), retained.pop(year) or YearSolution(next(inputs))

    def _schedule_jobs(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, YearSolution]]:
        """Interleave the jobs of one year for each worker. A year is freed after its last job."""
        jobs_by_year = defaultdict(list)
        for job in jobs:
            jobs_by_year[str(job.plan.subject.dataset), job.plan.subject.year].append(job)
        solutions = self._iterate_solutions(jobs_by_year)
        for group in batched(solutions, self._worker_count, strict=False):
            tasks = []
            for key, unoriented in group:
                solution = unoriented.apply_orientation(self._orientations.get(key))
                tasks += [(index, job, solution) for index, job in enumerate(jobs_by_year[key])]
            yield from (task[1:] for task in sorted(tasks, key=lambda task: task[0]))

    @cached_property
    def _worker_count(self) -> int:
        return min(self._database.thread_count, _MAX_WORKERS)

    @contextmanager
    def _create_pool(self) -> Iterator[ThreadPoolExecutor]:
        with (
            threadpool_limits(self._database.thread_count // self._worker_count),
            ThreadPoolExecutor(self._worker_count) as pool,
        ):
            yield pool


def _read_year_digests(
    database: Database, settings: Mapping[str, DatasetSettings]
) -> dict[DatasetYear, Row]:
    """Return the rows of `matrix_inputs`, each extended by its reference's digest and loads."""
    sql = read_sql("matrix_inputs")
    rows = {(row["dataset"], row["year"]): row for row in database.fetch_rows(sql)}
    for (dataset, year), row in rows.items():
        if reference := settings[dataset].reference:
            world = rows[reference, year]
            row["inputs"] += f"|{world['inputs']}|{settings[reference].complex_end}"
            row["load_ids"] = sorted({*row["load_ids"], *world["load_ids"]})
    return rows
