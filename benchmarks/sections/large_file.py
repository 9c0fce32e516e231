"""Small writes to a warehouse of 3 GB, each of which starts from a copy or a clone of the file."""

import duckdb
import inputs
from markdown import format_cost, print_table

PADDING_ROWS = 375_000_000


def run(bench):
    warehouse = bench.scratch / "large.duckdb"
    small = inputs.write_trade_file(bench, inputs.Shape(80, 100, 2))
    bench.run_balassa(warehouse, "load", "trade", small)
    commands = {
        "alias": lambda turn: ("alias", f"L000{turn}", "--aggregate"),
        "A small load": lambda turn: ("load", "trade", small, "--dataset", f"again{turn}"),
    }
    rows = []
    for turn, padding in enumerate((0, round(PADDING_ROWS * bench.scale)), 1):
        with duckdb.connect(warehouse) as connection:
            connection.execute(
                f"create or replace table padding as select hash(range) from range({padding})"
            )
        size = f"{warehouse.stat().st_size / 1e9:.2f}"
        for name, command in commands.items():
            timing = bench.run_balassa(warehouse, *command(turn))
            rows.append({"Command": name, "File (GB)": size, **format_cost(timing)})
    print_table("Small writes to a small and a large file (one run each)", rows)
