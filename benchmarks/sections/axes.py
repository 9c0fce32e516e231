"""Ten times the usual size along each axis in turn, against the usual size."""

from dataclasses import replace

import inputs
from markdown import format_cost, format_outcome, print_table

CASES = ("locations", "products", "years", "gdp-locations", "gdp-years")


def run(bench):
    warehouse = bench.scratch / "axes.duckdb"
    timings = {}

    def time_load(kind, source):
        if source not in timings:
            # Centuries of growth end in values that no longer look like GDP per head.
            unit = ["--unit", "GDP per head"] if kind == "gdp" else []
            job = bench.create_job(warehouse, "load", kind, source, *unit)
            timings[source] = bench.run(job, may_fail=True)
        return timings[source]

    # Untimed, so that the first row does not pay for a first use.
    bench.run(bench.create_job(warehouse, "load", *_input(bench, "gdp-years", 1)[1:]))
    rows = []
    for axis in bench.select_cases(CASES):
        usual = time_load(*_input(bench, axis, 1)[1:])
        size, kind, source = _input(bench, axis, 10)
        large = time_load(kind, source)
        # A refusal (exit 1) is a fair answer past the stated limits; a kill is not.
        bench.check(large.exit_code in (0, 1), f"ten times the {axis}: exit {large.exit_code}")
        rows.append(
            {
                "Axis": axis,
                "Size": size,
                **format_cost(large),
                "Time against usual": f"{large.wall / usual.wall:.1f}×",
                "Memory against usual": f"{large.megabytes / usual.megabytes:.1f}×",
                "Outcome": format_outcome(large),
            }
        )
    print_table("Ten times each axis (one run each)", rows)


def _input(bench, axis, factor):
    """The size, the kind and the file of a load that is `factor` times the usual along `axis`."""
    if axis.startswith("gdp-"):
        size = {"locations": bench.scale_size(inputs.GDP_LOCATIONS), "years": inputs.GDP_YEARS}
        size[axis.removeprefix("gdp-")] *= factor
        source = inputs.write_series_file(bench, "gdp", **size)
        return "{locations:,} × {years}".format(**size), "gdp", source
    usual = inputs.HS4.at_scale(bench)
    shape = replace(usual, **{axis: factor * getattr(usual, axis)})
    return str(shape), "trade", inputs.write_trade_file(bench, shape)
