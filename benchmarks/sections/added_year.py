"""Adding the next year to the HS4 warehouse, against building all the years at once."""

from dataclasses import replace

import inputs
import numpy as np
from harness import fetch
from markdown import format_cost, format_ratio, print_table


def run(bench):
    shape = inputs.HS4.at_scale(bench)
    next_year = replace(shape, years=1, last_year=shape.last_year + 1)
    whole, grown, alone = (bench.scratch / f"{name}.duckdb" for name in ("whole", "grown", "alone"))

    def load(part):
        return "load", "trade", inputs.write_trade_file(bench, part), "--dataset", "hs4"

    build, add = bench.time_alternately(
        {
            "build": bench.create_job(whole, *load(shape)),
            "add": bench.create_job(grown, *load(next_year), start_from=whole),
        }
    ).values()

    bench.run_balassa(alone, *load(next_year))
    scores = "select year, eci from eci order by year, location"
    ours = fetch(grown, scores)
    expected = np.concatenate([fetch(whole, scores), fetch(alone, scores)])
    agrees = ours.shape == expected.shape and np.allclose(ours, expected, equal_nan=True)
    rows = [
        {"Job": f"Build {shape.years} years", **format_cost(build)},
        {
            "Job": "Add one",
            **format_cost(add),
            **format_ratio(add, build),
            "Answers": bench.check(agrees, "added year: ECI differs from that of separate loads"),
        },
    ]
    print_table(f"Adding a year to {shape}", rows)
