"""The commands. Each calls the `Warehouse` method of the same name, and prints the result."""

from contextlib import suppress
from typing import Any

import click

from balassa.api.warehouse import Warehouse
from balassa.cli.command_factory import create_command
from balassa.cli.console import print_notice, print_result, print_rows
from balassa.cli.parameters import FORMAT_OPTION
from balassa.core.formatting import strip_control_characters

_SOURCES = [click.Argument(["sources"], nargs=-1, required=True)]
_LOAD_HELP = """Load files as downloaded, and build what they change.

A SOURCE is a file, a zip, a directory, an http(s) URL, or - for standard input. A load
replaces the location-years that it contains and keeps the rest. Settings are stored, and apply
until changed.

\b
Example:
  balassa load trade merchandise_values_annual_dataset.zip
"""


def _confirm_drop(warehouse: Warehouse, /, **keywords: Any) -> None:
    if not keywords["yes"]:
        description = strip_control_characters(warehouse.describe_drop(**keywords))
        click.confirm(f"Drop {description} for good?", abort=True, err=True)
    print_result(warehouse.drop(**keywords))


def _serve_explorer(warehouse: Warehouse, /, **keywords: Any) -> None:
    with suppress(KeyboardInterrupt), warehouse.explore(**keywords) as explorer:
        click.echo(explorer)
        print_notice("Press Ctrl-C to stop it.")
        explorer.wait()


def _print_history(warehouse: Warehouse, /, output_format: str, **keywords: Any) -> None:
    print_result(warehouse.history(**keywords), "table" if keywords["script"] else output_format)


def _print_query(warehouse: Warehouse, /, sql: str, output_format: str) -> None:
    with warehouse.stream(sql) as (notices, header, rows):
        for notice in notices:
            print_notice(notice)
        print_rows(header, rows, output_format)


_LOAD_COMMANDS = [
    create_command(
        "load_trade",
        "load trade BACI_HS92_V202501.zip --digits 4",
        parameters=_SOURCES,
        summary="Load exports, or any table of locations by activities.",
    ),
    create_command(
        "load_gdp", 'load gdp james.csv --column "IMF USD (2005 base year)"', parameters=_SOURCES
    ),
    create_command(
        "load_population", "load population API_SP.POP.TOTL_DS2_en_csv_v2.zip", parameters=_SOURCES
    ),
    create_command(
        "load_products", "load products product_hs92.csv --dataset atlas", parameters=_SOURCES
    ),
]
COMMANDS = [
    create_command(
        "alias",
        'alias "Rep. of Nauru Island" NRU',
        'alias "Nordic five" --aggregate',
        "alias Zanzibar --keep",
        parameters=[click.Argument([name], required=False) for name in ("label", "country")],
    ),
    create_command(
        "build",
        "build --dataset wto --presence smooth",
        "build --series wdi --distance features --years 1990:2020",
    ),
    create_command("demo", "--db demo.duckdb demo"),
    create_command(
        "derive",
        "derive no_oil --from atlas --without-products 27",
        "derive hs92 --from baci --to HS92 --digits 4",
        parameters=[click.Argument(["name"])],
    ),
    create_command(
        "diff",
        "diff --dataset wto --year 2020 --versions 1:2",
        "diff --dataset wto --years 2015:2020",
        "diff --dataset no_oil --against atlas",
        "diff --dataset wto --years 2000:2020 --location VNM",
        "diff --series wdi --years 1990:2020",
        parameters=[FORMAT_OPTION],
    ),
    create_command(
        "drop", "drop --load 3", "drop --old-versions --dataset wto", callback=_confirm_drop
    ),
    create_command(
        "explore",
        "explore",
        "explore --port 8080 --no-browser",
        callback=_serve_explorer,
        summary="Browse the warehouse, on a read-only site that only this machine can reach.",
    ),
    create_command(
        "export",
        "export --output results.xlsx",
        "export eci history.eci rca --years 2015:2020 --format parquet --output lake",
        parameters=[click.Argument(["relations"], nargs=-1)],
    ),
    create_command(
        "fetch", "fetch", "fetch atlas wdi", parameters=[click.Argument(["names"], nargs=-1)]
    ),
    create_command(
        "history",
        "history --dataset wto --year 2020",
        "history --script",
        parameters=[FORMAT_OPTION],
        callback=_print_history,
    ),
    click.Group("load", _LOAD_COMMANDS, help=_LOAD_HELP),
    create_command(
        "query",
        'query "select location_name, eci from eci where year = 2020 order by eci_rank"',
        parameters=[click.Argument(["sql"]), FORMAT_OPTION],
        callback=_print_query,
        summary="Run SQL, read-only, and print the rows.",
    ),
    create_command(
        "report",
        "report --output world.html",
        "report --location Ukraine --year 2019 --output ukraine.html",
    ),
    create_command("status", "status"),
]
