"""BACI-sized years: reading one against bare DuckDB, and building ten in bounded memory."""

import json
import sys
from dataclasses import replace

import inputs
import numpy as np
from harness import SCRIPTS, Job, fetch
from markdown import format_cost, format_ratio, print_table


def run(bench):
    for case in bench.select_cases(CASES):
        CASES[case](bench, inputs.HS6.at_scale(bench), bench.scratch / "bilateral.duckdb")


def _read_one_year(bench, shape, warehouse):
    [source] = inputs.write_baci_files(bench, replace(shape, years=1))
    answer = bench.scratch / "sums.json"
    bare, ours = bench.time_alternately(
        {
            "duckdb": Job([sys.executable, SCRIPTS / "sum_with_duckdb.py", source, answer]),
            "balassa": bench.create_job(warehouse, "load", "trade", source, "--no-build"),
        }
    ).values()
    sums = fetch(warehouse, "select count(*), sum(value) from exports")
    agrees = np.allclose(sums, json.loads(answer.read_text()), rtol=1e-9)
    rows = [
        {"Contestant": "DuckDB, read_csv with GROUP BY", **format_cost(bare)},
        {
            "Contestant": "balassa load trade --no-build",
            **format_cost(ours),
            **format_ratio(ours, bare),
            "Answers": bench.check(agrees, "bilateral: DuckDB's sums differ from ours"),
        },
    ]
    print_table(f"One bilateral year of {source.stat().st_size / 1e6:,.0f} MB", rows)


def _build_ten_years(bench, shape, warehouse):
    rows = []
    for years, limits in ((1, []), (5, []), (10, []), (10, ["--memory", "4GB"])):
        sources = inputs.write_baci_files(bench, replace(shape, years=years))
        timing = bench.run(bench.create_job(warehouse, *limits, "load", "trade", *sources))
        rows.append(
            {
                "Years": " ".join([str(years), *limits]),
                **format_cost(timing),
                "Seconds a year": f"{timing.wall / years:.2f}",
            }
        )
    print_table("Bilateral years, loaded and built (one run each)", rows)


CASES = {"baci-year": _read_one_year, "baci-decade": _build_ten_years}
