"""Writers of small source files, and wrappers that call the readers with keyword options."""

import csv
import io
import shlex
import zipfile
from collections import Counter

import openpyxl
from click.testing import CliRunner

from balassa import RefusedError
from balassa.cli.main import main
from balassa.config.read_options import ProductReadOptions, SeriesReadOptions, TradeReadOptions
from balassa.ingest import product_reader
from balassa.ingest.gdp import reader as series_reader
from balassa.ingest.trade import reader as trade_reader

LONG_HEADER = ["year", "location", "product", "value"]


def format_csv(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def write_file(path, content, encoding="utf-8"):
    """Write `content`: bytes, text or a list of rows. Rows become a workbook if `path` is .xlsx."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".xlsx" and isinstance(content, list):
        return write_workbook(path, {"Sheet": content})
    content = format_csv(content) if isinstance(content, list) else content
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def write_workbook(path, sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, format_csv(content) if isinstance(content, list) else content)
    return path


def read_trade(*sources, **options):
    """Return the `TradeRows`, after asserting unique sorted keys and no unused label."""
    rows = trade_reader.read_trade(sources, TradeReadOptions.parse_keywords(options))
    keys = list(get_exports(rows))
    assert keys == sorted(keys)
    assert len(keys) == len(rows.value)
    assert [location.code for location in rows.locations] == sorted({key[1] for key in keys})
    assert [product.code for product in rows.products] == sorted({key[2] for key in keys})
    return rows


def read_gdp(*sources, **options):
    """Return the `SeriesRows`, after asserting unique keys and the reported row count."""
    rows = series_reader.read_gdp(sources, SeriesReadOptions.parse_keywords(options))
    assert rows.report.rows_kept == len(rows.value) == len(get_series(rows))
    return rows


def read_population(*sources, **options):
    return series_reader.read_population(sources, SeriesReadOptions.parse_keywords(options))


def read_products(path, **options):
    options = ProductReadOptions.parse_keywords(options)
    return product_reader.read_products([str(path)], options).products


def read_with_suggestions(path):
    """Call `read_trade`, applying the first suggestion of up to two refusals."""
    options = {}
    for _ in range(2):
        try:
            return read_trade(path, **options)
        except RefusedError as error:
            options |= error.cures[0].options
    return read_trade(path, **options)


def get_exports(rows):
    """Map (year, location code, product code) to value."""
    columns = (rows.year, rows.location, rows.product, rows.value)
    records = zip(*(column.tolist() for column in columns), strict=True)
    return {
        (year, rows.locations[location].code, rows.products[product].code): value
        for year, location, product, value in records
    }


def get_series(rows):
    """Map (year, location code) to value."""
    columns = (rows.year.tolist(), rows.location.tolist(), rows.value.tolist())
    return {
        (year, rows.locations[location].code): value
        for year, location, value in zip(*columns, strict=True)
    }


def sum_by_location(rows, year=None):
    """Map location code to the sum of its values in `year`, or in all years."""
    totals = Counter()
    for row_year, location, value in zip(rows.year, rows.location, rows.value, strict=True):
        if year in (None, row_year):
            totals[rows.locations[location].code] += float(value)
    return totals


def join_notices(rows):
    return "\n".join(rows.report.notices)


def parse_suggested_commands(output):
    """Return the arguments of each command that a refusal printed, without the program name."""
    return [shlex.split(line)[1:] for line in output.splitlines() if line.startswith("  balassa ")]


def run_command(arguments):
    """Run the CLI with exactly `arguments`, and assert that it succeeds."""
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
