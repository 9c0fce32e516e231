"""RCA, ECI, PCI, density, COI and COG for every year: we and `economic-complexity`."""

import sys
from dataclasses import replace

import inputs
import pandas as pd
from agreement import compute_max_differences, compute_max_location_differences
from harness import SCRIPTS, Job
from markdown import print_table

REQUIREMENTS = ("economic-complexity==0.3.0", "pandas<3", "pyarrow", "polars")
# The peer requires pandas 2, which has no wheel for Python 3.15.
SYSTEM_PYTHON = "/usr/bin/python3"
# It stops after 20 reflections, short of the eigenvector.
TOLERANCE = 1e-3
CASES = {
    "hs4": inputs.HS4,
    "hs6": inputs.HS6,
    "regions": inputs.REGIONS,
    "one-year": replace(inputs.HS4, years=1),
}


def run(bench):
    python = bench.create_environment("economic-complexity", REQUIREMENTS, SYSTEM_PYTHON)
    # A small input is enough to fill the caches of compiled code.
    _time_file(replace(bench, repeats=1, faults=[]), python, "", inputs.Shape(80, 100, 2))
    for title, time_case in (("a CSV file", _time_file), ("a DataFrame", _time_frame)):
        shapes = {case: CASES[case].at_scale(bench) for case in bench.select_cases(CASES)}
        rows = [
            row for case, shape in shapes.items() for row in time_case(bench, python, case, shape)
        ]
        print_table(f"Against economic-complexity, from {title}", rows)


def _time_file(bench, python, case, shape):
    source, warehouse = inputs.write_trade_file(bench, shape), bench.scratch / "peers.duckdb"
    # An eigenvector's sign is a convention, and the peer's is that of diversity alone.
    end = inputs.find_most_complex_location(bench.seed, shape)
    jobs = {
        "balassa": bench.create_job(warehouse, "load", "trade", source, "--complex-end", end),
        "peer": Job([python, SCRIPTS / "with_economic_complexity.py", source, bench.scratch]),
    }
    timings = bench.time_alternately(jobs, warm_up=False).values()
    return [
        _row(bench, f"{case}: {shape}", *timings, compute_max_differences(warehouse, bench.scratch))
    ]


def _time_frame(bench, python, case, shape):
    """A notebook solves one year again and again, so that case has its second call timed too."""
    calls = ("", ", second call") if shape.years == 1 else ("",)
    source, jobs = inputs.write_trade_file(bench, shape), {}
    end = inputs.find_most_complex_location(bench.seed, shape)
    for name, interpreter in (("balassa", sys.executable), ("peer", python)):
        (directory := bench.scratch / case / name).mkdir(parents=True)
        script = SCRIPTS / "from_a_frame.py"
        jobs[directory] = Job([interpreter, script, name, source, directory, len(calls), end])
    timings = bench.time_alternately(jobs, warm_up=False)
    seconds = {each: pd.read_json(each / "seconds.jsonl", lines=True).median() for each in jobs}
    gaps = compute_max_location_differences(*jobs)
    return [
        _row(
            bench,
            f"{case}: {shape}{note}",
            *(replace(timings[each], wall=seconds[each][call]) for each in jobs),
            gaps,
        )
        for call, note in enumerate(calls)
    ]


def _row(bench, case, ours, peer, gaps):
    worst = max(gaps, key=gaps.get)
    answers = bench.check(gaps[worst] <= TOLERANCE, f"{case}: {gaps}")
    return {
        "Case": case,
        "Balassa": f"{ours.wall:.2f} s, {ours.megabytes:,.0f} MB",
        "Peer": f"{peer.wall:.2f} s, {peer.megabytes:,.0f} MB",
        "Peer's time over ours": f"{peer.wall / ours.wall:.2f}",
        "Answers": f"{answers} ({worst} by {gaps[worst]:.0e})",
    }
