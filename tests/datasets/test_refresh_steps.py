"""Each refresh step declares the tables that it really uses, and those determine a valid order."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from graphlib import CycleError

import pandas as pd
import pytest
from worlds import COUNTRIES, generate_gdp, generate_hs_trade, relabel_as_regions

from balassa import Warehouse
from balassa.datasets.refresh import runner
from balassa.datasets.refresh.steps import STEPS, Step

# Commands write these tables, so no step produces them.
SOURCE_TABLES = {
    *("aliases", "cells", "group_cells", "load_products", "loads", "observations", "products")
}
WRITE_PATTERN = r"(?:insert into|update|delete from|truncate) _store\.(\w+)"


class RecordingConnection:
    def __init__(self, connection, statements):
        self._connection, self._statements = connection, statements

    def execute(self, statement, *parameters):
        self._statements.append(statement.query)
        return self._connection.execute(statement, *parameters)

    def __getattr__(self, name):
        return getattr(self._connection, name)


def wrap_step(step, statements):
    def run_recorded(context):
        database, connection = context.database, context.database.connection
        database.connection = RecordingConnection(connection, statements)
        try:
            step.run(context)
        finally:
            database.connection = connection

    return replace(step, run=run_recorded)


def exercise_all_steps(warehouse):
    trade, population = generate_hs_trade((2019, 2020)), generate_gdp(COUNTRIES, (2019, 2020))
    groups = pd.DataFrame(
        [(2020, "KEN", *pair) for pair in {"TO": 9, "AG": 2, "MI": 3, "MIFU": 1, "MA": 4}.items()],
        columns=trade.columns,
    )
    warehouse.load_trade(groups, dataset="groups", without_products="AG", no_build=True)
    warehouse.load_population(
        pd.concat([population, relabel_as_regions(population, COUNTRIES)]), no_build=True
    )
    warehouse.load_gdp(population, series="income", no_build=True)
    options = {"classification": "HS22", "no_build": True}
    warehouse.load_trade(
        trade, dataset="world", without_products="2709", unclassified="901", **options
    )
    warehouse.derive(
        "chapters", source="world", digits=2, presence="rpop", unranked="Kenya", no_build=True
    )
    regions = relabel_as_regions(trade, COUNTRIES[:3])
    warehouse.load_trade(regions, dataset="regions", reference="chapters", **options)


@pytest.fixture(scope="module")
def recording():
    """The warehouse, and the statements that each step ran on it, by the step's name."""
    warehouse, statements = Warehouse(), defaultdict(list)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "STEPS", [wrap_step(step, statements[step.name]) for step in STEPS])
        exercise_all_steps(warehouse)
    return warehouse, statements


@pytest.fixture(scope="module")
def view_definitions(recording):
    views = recording[0].query("from duckdb_views() where not internal")
    return {(view.schema_name, view.view_name): view.sql for view in views.itertuples()}


def find_tables(sql, view_definitions):
    """Return the tables of `_store` that `sql` names, directly or through views."""
    sql = re.sub(r'--.*|"|^CREATE VIEW \S+', "", sql).lower()
    local_names = set(re.findall(r"(\w+) as \(", sql)) | {"world_regions"}
    public_names = set(re.findall(r"(?:from|join) (?:main\.)?(\w+)", sql)) - local_names
    relations = {("_store", name) for name in re.findall(r"_store\.(\w+)", sql)}
    relations |= {("main", name) for name in public_names} & view_definitions.keys()
    tables = {name for _, name in relations - view_definitions.keys()}
    views = relations & view_definitions.keys()
    return tables.union(*(find_tables(view_definitions[view], view_definitions) for view in views))


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_step_uses_exactly_the_declared_tables(step, recording, view_definitions):
    sql = "\n".join(recording[1][step.name])
    outputs = step.produces | step.updates
    assert set(re.findall(WRITE_PATTERN, sql)) == outputs
    assert find_tables(sql, view_definitions) == outputs | step.reads | step.reads_early


def test_each_derived_table_has_one_producer():
    producer_counts = Counter(table for step in STEPS for table in step.produces)
    assert set(producer_counts.values()) == {1}
    inputs = set().union(*(step.reads | step.reads_early | step.updates for step in STEPS))
    assert inputs - producer_counts.keys() == SOURCE_TABLES


def test_order_of_declarations_changes_no_table(recording, monkeypatch):
    assert runner.sort_steps(STEPS[::-1]) != runner.sort_steps(STEPS)
    monkeypatch.setattr(runner, "STEPS", STEPS[::-1])
    warehouse = Warehouse()
    exercise_all_steps(warehouse)
    for table in set().union(*(step.produces | step.updates for step in STEPS)):
        query = f"from _store.{table} order by all"
        pd.testing.assert_frame_equal(warehouse.query(query), recording[0].query(query), obj=table)


def test_reader_runs_after_the_producer_and_the_updates():
    reader = Step("reader", print, reads={"a"})
    updater = Step("updater", print, updates={"a"}, reads={"b"})
    early_reader = Step("early reader", print, produces={"b"}, reads_early={"a"})
    producer = Step("producer", print, produces={"a"})
    steps = [reader, updater, early_reader, producer]
    assert runner.sort_steps(steps) == steps[::-1]
    with pytest.raises(CycleError):
        runner.sort_steps([updater, replace(early_reader, reads={"a"})])
