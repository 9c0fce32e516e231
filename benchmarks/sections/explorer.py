"""The server's time for each of the explorer's pages."""

import statistics
import time

import inputs
import urllib3
from harness import FailedError
from markdown import print_table

from balassa import Warehouse

CASES = {"explore-hs4": inputs.HS4, "explore-hs6": inputs.HS6}
# The explorer keeps no answers from a file that was written a moment ago.
SETTLING_SECONDS = 2


def run(bench):
    for case in bench.select_cases(CASES):
        shape = CASES[case].at_scale(bench)
        path = _load(bench, bench.scratch / f"{case}.duckdb", shape)
        time.sleep(SETTLING_SECONDS)
        rows = []
        for page, addresses in _addresses(shape, 1 + bench.repeats).items():
            first, *later = _visit(path, addresses)
            wall, cpu, size = map(statistics.median, zip(*later, strict=True))
            rows.append(
                {
                    "Page": page,
                    "Wall (s)": f"{wall:.2f} ({first[0]:.2f})",
                    "CPU (s)": f"{cpu:.2f} ({first[1]:.2f})",
                    "Size (MB)": f"{size / 1e6:.1f}",
                }
            )
        print_table(f"The explorer on {shape} (in brackets, a new server's first page)", rows)


def _load(bench, path, shape):
    for kind, file, options in (
        ("population", inputs.write_series_file(bench, "population", shape.locations), []),
        ("gdp", inputs.write_series_file(bench, "gdp", shape.locations), ["--series", "income"]),
        ("trade", inputs.write_trade_file(bench, shape), ["--dataset", "trade"]),
        ("products", inputs.write_product_names_file(bench, shape), []),
    ):
        bench.run_balassa(path, "load", kind, file, *options)
    return path


def _addresses(shape, count):
    """Each visit is to another location, product or year, so none repeats an earlier one."""
    indexes, products = (
        inputs.generate_location_labels(shape.locations),
        inputs.generate_product_codes(shape.products),
    )
    years = [shape.last_year - visit for visit in range(count)]
    pages = {
        "world": [f"?year={year}" for year in years[: shape.years]],
        "products": [f"products?year={year}" for year in years[: shape.years]],
        "location": [f"location/{place}" for place in indexes[50::7]],
        "product": [f"product/{code}" for code in products[50::7]],
        "compare": [f"compare?locations={','.join(indexes[n::20][:4])}" for n in range(count)],
        "income": [f"income?year={year}" for year in years],
    }
    return {page: addresses[:count] for page, addresses in pages.items()}


def _visit(path, addresses):
    """The wall time, CPU time and size of each, from a server that starts with no answers."""
    timings = []
    with Warehouse(path).explore(port=0, no_browser=True) as explorer:
        for address in addresses:
            wall, cpu = time.perf_counter(), time.process_time()
            answer = urllib3.request("GET", explorer.url + address, timeout=120)
            if answer.status != 200:
                raise FailedError(f"/{address} answered {answer.status}")
            timings.append(
                (time.perf_counter() - wall, time.process_time() - cpu, len(answer.data))
            )
    return timings
