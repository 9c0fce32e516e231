"""One location in one year, from every public relation, timed inside an open connection."""

import statistics
import threading
import time

import duckdb
import inputs
from harness import fetch
from markdown import print_table

from balassa.core.engine import quote_identifier, quote_literal

CASES = ("one-dataset", "many-versions")
PATIENCE_SECONDS = 20


def load_everything(bench, warehouse, shape=inputs.HS4):
    """Load the HS4 dataset `hs4`, with population and the GDP series `income` to join it to."""
    shape = shape.at_scale(bench)
    population = inputs.write_series_file(bench, "population", shape.locations)
    gdp = inputs.write_series_file(bench, "gdp", shape.locations)
    bench.run_balassa(warehouse, "load", "population", population)
    bench.run_balassa(warehouse, "load", "gdp", gdp, "--series", "income")
    bench.run_balassa(
        warehouse, "load", "trade", inputs.write_trade_file(bench, shape), "--dataset", "hs4"
    )
    return shape


def run(bench):
    warehouse = bench.scratch / "queries.duckdb"
    shape = load_everything(bench, warehouse)
    queries = _queries(warehouse, shape)
    rows = {name: {"Relation": name} for name in queries}
    for case in bench.select_cases(CASES):
        if case == "many-versions":
            _add_datasets_and_versions(bench, warehouse, shape)
        for name, sql in queries.items():
            count, first, median = _time_query(warehouse, sql, bench.repeats)
            rows[name] |= {"Rows": count, f"{case} (ms)": f"{median:.0f} ({first:.0f})"}
    print_table(f"Queries on {shape} (in brackets, a connection's first run)", rows.values())


def _add_datasets_and_versions(bench, warehouse, shape):
    others = {"hs4_again": shape, "hs6": inputs.HS6.at_scale(bench)}
    for name, other in others.items():
        bench.run_balassa(
            warehouse, "load", "trade", inputs.write_trade_file(bench, other), "--dataset", name
        )
    for step in range(1, 10):
        bench.run_balassa(warehouse, "build", "--dataset", "hs4", "--threshold", 1 + step / 100)


def _queries(warehouse, shape):
    values = {
        "dataset": quote_literal("hs4"),
        "series": quote_literal("income"),
        "year": shape.last_year,
        "location": quote_literal(
            inputs.generate_location_labels(shape.locations)[shape.locations // 2]
        ),
        "product": quote_literal(
            inputs.generate_product_codes(shape.products)[shape.products // 2]
        ),
    }

    def select(relation, keys):
        conditions = " and ".join(f"{key} = {values[key]}" for key in keys)
        return f"select * from {quote_identifier(relation)} where {conditions or 'true'}"

    catalog = fetch(
        warehouse,
        """select table_name, list(column_name) as columns from information_schema.columns
        where table_catalog = current_database() and table_schema = 'main'
        group by table_name order by table_name""",
    )
    queries = {"eci, all years": select("eci", ["dataset", "location"])}
    for relation, columns in catalog.itertuples(index=False):
        owner = "dataset" if "dataset" in columns else "series"
        subject = "location" if "location" in columns else "product"
        queries[relation] = select(
            relation, [key for key in (owner, "year", subject) if key in columns]
        )
    return queries


def _time_query(warehouse, sql, repeats):
    """The number of rows, then the milliseconds of the first run and the median of the next."""
    with duckdb.connect(warehouse, read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")
        times = []
        for _ in range(1 + repeats):
            alarm = threading.Timer(PATIENCE_SECONDS, connection.interrupt)
            alarm.start()
            start = time.perf_counter()
            try:
                count = len(connection.execute(sql).fetchall())
            except duckdb.InterruptException:
                return f"stopped after {PATIENCE_SECONDS} s", float("inf"), float("inf")
            finally:
                alarm.cancel()
            times.append(1000 * (time.perf_counter() - start))
    return count, times[0], statistics.median(times[1:])
