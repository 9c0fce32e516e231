"""A BI tool's first two queries of every public relation, on twenty years of HS4."""

import sys
from dataclasses import replace

import inputs
from harness import SCRIPTS, Job, fetch
from markdown import format_cost, format_outcome, print_table
from sections.queries import load_everything

SHOWN = 12


def run(bench):
    warehouse = bench.scratch / "previews.duckdb"
    shape = load_everything(bench, warehouse, replace(inputs.HS4, years=20))
    relations = fetch(
        warehouse,
        """select table_schema || '.' || table_name, bool_or(column_name = 'year')
        from information_schema.columns
        where table_catalog = current_database() and table_schema != '_store' group by all""",
    )
    timings = {}
    for name, has_year in relations.itertuples(index=False):
        previews = [f"select * from {name} limit 1000", f"select distinct year from {name}"]
        for sql in previews[: 1 + has_year]:
            job = Job([sys.executable, SCRIPTS / "preview.py", warehouse, sql])
            timings[sql] = timing = bench.run(job, may_fail=True)
            bench.check(not timing.exit_code, f"{sql}: {timing.last_words}")
    rows = [
        {"Query": f"`{sql}`", **format_cost(timings[sql]), "Outcome": format_outcome(timings[sql])}
        for sql in sorted(timings, key=lambda sql: -timings[sql].wall)[:SHOWN]
    ]
    print_table(f"The slowest of {len(timings)} previews on {shape} (one run each)", rows)
