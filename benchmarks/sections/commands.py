"""Every other command and setting once, each on a new copy of the HS4 warehouse."""

import shlex
from dataclasses import replace

import click
import inputs
from markdown import format_cost, format_outcome, print_table
from sections.queries import load_everything

from balassa.cli.main import main

ON_A_FULL_WAREHOUSE = """
status
history
history --format json
diff --dataset hs4 --years 2000:2020
diff --dataset hs4 --year 2022 --versions 1:2
query 'select * from exports where year = 2022' --format csv
query 'select * from eci' --format json
query 'select * from eci' --format table
build
build --dataset hs4 --threshold 2
build --dataset hs4 --threshold 2 --years 2020:2022
build --dataset hs4 --presence smooth
build --dataset hs4 --presence rpop
build --dataset hs4 --forecast
build --dataset hs4 --min-share 0.001
build --dataset hs4 --min-population 5000000
build --dataset hs4 --window 3
build --dataset hs4 --intervals
build --dataset hs4 --extras all
build --dataset hs4 --former-states keep
derive chapters --from hs4 --digits 2
derive scored --from hs4 --reference hs4
derive strict --from hs4 --threshold 2 --min-product-share 0.0001
diff --dataset hs4 --years 2000:2020 --location L0111
build --series income --horizon 5
build --series income --clusters 11
build --series income --last-year 2015
build --series income --years 1990:2020
build --series income --default
build --series income --method affinity-propagation
build --series income --method markov
build --series income --method biclustering
build --series income --distance l1
build --series income --distance l2
build --series income --distance correlation
build --series income --distance features
load trade {hs4} --dataset hs4
load trade {hs4} --dataset hs4 --replace
load trade {hs4} --dataset hs4 --allow-missing-products
load gdp {gdp} --series again --column value
load trade {hs6} --dataset rolled --digits 4
load products {names} --dataset hs4
load population {population} --replace
alias L0001 --aggregate
alias L0002 NRU
alias L0002 --remove
drop --old-versions --yes
drop --added-clusterings --series income --yes
drop --load 1 --yes
drop --dataset hs4 --yes
drop --series income --yes
export --output results.xlsx --overwrite
export --format parquet --output lake --overwrite
export rca --format csv --output rca.csv --overwrite
export proximity --years 2020:2022 --all-pairs --output proximity.parquet --overwrite
report --output report.html
report --output profile.html --location L0111
"""
ON_A_NEW_WAREHOUSE = """
demo
load trade {hs4}
load trade {hs4} --intervals
load trade {hs4} --no-build
--threads 1 load trade {hs4}
--memory 1GB load trade {hs4}
"""


def run(bench):
    full, copy = bench.scratch / "full.duckdb", bench.scratch / "copy.duckdb"
    shape = load_everything(bench, full)
    # A second version, for `diff` and `drop --old-versions` to work on.
    bench.run_balassa(full, "build", "--dataset", "hs4", "--threshold", 1.01)
    files = {
        "hs4": inputs.write_trade_file(bench, shape),
        "hs6": inputs.write_trade_file(
            bench, replace(shape, products=inputs.HS6.products, years=2)
        ),
        "gdp": inputs.write_series_file(bench, "gdp", shape.locations),
        "names": inputs.write_product_names_file(bench, shape),
        "population": inputs.write_series_file(bench, "population", shape.locations),
    }
    rows = []
    for lines, start_from in ((ON_A_FULL_WAREHOUSE, full), (ON_A_NEW_WAREHOUSE, None)):
        for line in lines.strip().splitlines():
            arguments = [word.format(**files) for word in shlex.split(line)]
            job = bench.create_job(copy, *arguments, start_from=start_from)
            timing = bench.run(job, may_fail=True)
            bench.check(not timing.exit_code, f"{line}: {timing.last_words}")
            rows.append(
                {"Command": f"`{line}`", **format_cost(timing), "Outcome": format_outcome(timing)}
            )
    print_table(f"Other commands and settings on {shape} (one run each)", rows)

    timed = {*(ON_A_FULL_WAREHOUSE + ON_A_NEW_WAREHOUSE).split(), "--db", "--version"}
    if untimed := sorted(set(_vocabulary(main)) - timed):
        print("\nNot timed:", ", ".join(f"`{word}`" for word in untimed))


def _vocabulary(command):
    """The names of all the subcommands and options, so that a new one is not overlooked."""
    yield from (option.opts[0] for option in command.params if isinstance(option, click.Option))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield name
        yield from _vocabulary(subcommand)
