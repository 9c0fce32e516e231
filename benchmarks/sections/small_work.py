"""Start-up, and two small real files against scripts that an analyst would write."""

import sys
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from harness import BALASSA, SCRIPTS, Job, fetch
from markdown import format_cost, format_ratio, print_table

from balassa.core.assets import DATA_DIRECTORY

SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"
JAMES_COLUMN = "IMF USD (2005 base year)"


def run(bench):
    _time_start_up(bench)
    if not SHARED_DATA.is_dir():
        print("\nThe WTO and James files were skipped: they are not in ../shared/data.")
        return
    # Without scikit-learn, which kmedoids would spend a second importing.
    python = bench.create_environment("scripts", ("pandas", "openpyxl", "scipy", "kmedoids"))
    rows = [*_time_workbook(bench, python), *_time_james(bench, python)]
    print_table("Small real files", rows)


def _time_start_up(bench):
    warehouse = bench.scratch / "start_up.duckdb"
    bench.run_balassa(
        warehouse, "load", "trade", inputs.write_trade_file(bench, inputs.HS4.at_scale(bench))
    )
    query = (
        f"select location, eci from eci where year = {inputs.LAST_YEAR} order by eci_rank limit 10"
    )
    jobs = {"import duckdb": Job([sys.executable, "-c", "import duckdb"])}
    for arguments in (["--help"], ["status"], ["query", query]):
        jobs[f"balassa {arguments[0]}"] = Job([BALASSA, "--db", warehouse, *arguments])
    timings = bench.time_alternately(jobs)
    floor = timings.pop("import duckdb")
    rows = [
        {"Command": name, **format_cost(timing), **format_ratio(timing, floor)}
        for name, timing in timings.items()
    ]
    print_table("Start-up", [{"Command": "import duckdb", **format_cost(floor)}, *rows])


def _time_workbook(bench, python):
    source = SHARED_DATA / "wto" / "exports_2015_2020.xlsx"
    warehouse = bench.scratch / "workbook.duckdb"
    timings = bench.time_alternately(
        {
            "pandas": Job(
                [python, SCRIPTS / "wto_with_pandas.py", source, DATA_DIRECTORY, bench.scratch]
            ),
            "balassa": bench.create_job(warehouse, "load", "trade", source),
        }
    )
    # The script keeps the WTO's names, so the two are compared in order of score.
    ours = fetch(warehouse, "select year, eci from eci where eci is not null order by all")
    theirs = pd.read_csv(bench.scratch / "eci.csv").sort_values(["year", "eci"])
    return _rows(bench, "WTO workbook", timings, _is_close(ours, theirs))


def _time_james(bench, python):
    source = SHARED_DATA / "gdp" / "james_1950_2015.csv"
    warehouse = bench.scratch / "james.duckdb"
    script = [python, SCRIPTS / "james_with_pandas.py", source, JAMES_COLUMN, bench.scratch]
    load = ["load", "gdp", source, "--column", JAMES_COLUMN, "--former-states", "keep"]
    timings = bench.time_alternately(
        {"pandas, SciPy, kmedoids": Job(script), "balassa": bench.create_job(warehouse, *load)}
    )
    answers = {
        "years": "gdp_moments join gdp_inequality using (series, year) order by year",
        "ranks": "gdp_rank_correlation where year < other_year order by year, other_year",
        "best": "gdp_cluster_scores where is_best",
    }
    agrees = all(
        _is_close(fetch(warehouse, f"from {sql}"), pd.read_csv(bench.scratch / f"{name}.csv"))
        for name, sql in answers.items()
    )
    return _rows(bench, "James file", timings, agrees)


def _is_close(ours, theirs):
    shared = ours.columns.intersection(theirs.columns)
    return len(ours) == len(theirs) and np.allclose(ours[shared], theirs[shared], atol=1e-6)


def _rows(bench, file, timings, agrees):
    script, ours = timings.values()
    rows = [
        {"File": file, "Contestant": name, **format_cost(timing)}
        for name, timing in timings.items()
    ]
    rows[-1] |= format_ratio(ours, script)
    rows[-1]["Answers"] = bench.check(agrees, f"{file}: the script's answers differ from ours")
    return rows
