"""Brings the stored results up to date with the loaded rows and the settings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from balassa.core.database import Database
from balassa.datasets import lineage
from balassa.datasets.build_scope import BuildScope
from balassa.datasets.refresh.runner import refresh_datasets
from balassa.measures.base import Measure, PanelMeasure, SeriesMeasure, YearMeasure
from balassa.measures.plans import Job, Plan, Subject
from balassa.measures.registry import load_measures
from balassa.measures.result_writer import ResultWriter
from balassa.measures.version_store import VersionStore
from balassa.measures.year_builder import YearBuilder


def build_results(database: Database, scope: BuildScope | None) -> list[int]:
    """Record which results are out of date, solve those in `scope`, and return their version ids.

    If `scope` is None, nothing is solved.
    """
    if database.changed.is_set():
        refresh_datasets(database)
    if scope and scope.dataset:
        dependents = lineage.collect_dependents(database, scope.dataset)
        scope = replace(scope, dependents=frozenset(dependents))
    measures = load_measures().values()
    year_measures = [measure for measure in measures if isinstance(measure, YearMeasure)]
    year_builder = YearBuilder(database, year_measures)
    year_builder.orient_datasets(_list_datasets_to_orient(database, year_builder.years, scope))
    if all_jobs := _start_jobs(database, year_measures, year_builder.plan_versions(), scope):
        year_builder.run_jobs(all_jobs)
    for measure in measures:
        if isinstance(measure, PanelMeasure | SeriesMeasure) and (
            jobs := _start_jobs(database, [measure], measure.plan_versions(database), scope)
        ):
            _run_panel_jobs(database, measure, jobs)
            all_jobs += jobs
    return [job.version_id for job in all_jobs]


def _is_in_scope(subject: Subject, scope: BuildScope | None) -> bool:
    # Whether a series is projected without trade depends on every dataset.
    depends_on_all = subject.result == "growth" and subject.dataset is None
    return (
        scope is not None
        and (scope.dataset is None or subject.dataset in scope.dependents or depends_on_all)
        and scope.series in (None, subject.series)
        and scope.result in (None, subject.result)
        and (scope.years is None or subject.year in scope.years)
    )


def _list_datasets_to_orient(
    database: Database, years: Iterable[tuple[str, int]], scope: BuildScope | None
) -> set[str]:
    """The sign of a year in `scope` depends on all years of its dataset, parent and reference."""
    names = {name for name, year in years if _is_in_scope(Subject("complexity", year, name), scope)}
    return {source for name in names for source in lineage.collect_dependencies(database, name)}


def _start_jobs(
    database: Database, measures: Sequence[Measure], plans: list[Plan], scope: BuildScope | None
) -> list[Job]:
    store = VersionStore(database, measures)
    outdated = store.record_plans(plans)
    selected = [plan for plan in outdated if plan.is_ready and _is_in_scope(plan.subject, scope)]
    return store.start_jobs(selected) if selected else []


def _run_panel_jobs(
    database: Database, measure: PanelMeasure[Any] | SeriesMeasure[Any], jobs: list[Job]
) -> None:
    writer = ResultWriter(database)
    if isinstance(measure, PanelMeasure):
        for job in jobs:
            with writer.record_failure(measure, job):
                tables = measure.solve(measure.read_inputs(database, job.plan))
                writer.store_tables(measure, job, tables)
    else:
        for _, group in groupby(jobs, lambda job: job.plan.subject.series):
            batch = list(group)
            with writer.record_failure(measure, *batch):
                results = measure.solve(measure.read_inputs(database, [job.plan for job in batch]))
                for job, tables in zip(batch, results, strict=True):
                    writer.store_tables(measure, job, tables)
    writer.flush_tables()
