"""Prints results to standard output, and notices and progress to standard error."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from balassa.cli.suggestions import format_suggestion
from balassa.core.formatting import strip_control_characters
from balassa.core.formula_guard import escape_formula
from balassa.core.progress import ProgressCallback
from balassa.queries.result import Result
from balassa.queries.table_formatting import format_text_table


def print_notice(message: str) -> None:
    click.echo(strip_control_characters(message), err=True)


@contextmanager
def show_progress_bar(description: str, total: float | None) -> Iterator[ProgressCallback]:
    with Progress(console=Console(stderr=True), transient=True) as display:
        task = display.add_task(escape(description), total=total)
        yield lambda amount: display.advance(task, amount)


def print_result(result: Result, output_format: str = "table") -> None:
    for notice in result.notices:
        print_notice(notice)
    for suggestion in result.suggestions:
        print_notice("\n".join(format_suggestion(suggestion)))
    if output_format == "table":
        if text := result.text:
            click.echo(text)
    elif result.rows or output_format == "json":
        header = list(result.rows[0]) if result.rows else []
        print_rows(header, (list(row.values()) for row in result.rows), output_format)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], output_format: str) -> None:
    if output_format == "table":
        click.echo(format_text_table(header, rows))
    else:
        {"csv": _print_csv, "json": _print_json}[output_format](header, rows)


def _print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(escape_formula, header))
    writer.writerows(map(escape_formula, row) for row in rows)


def _print_json(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # Column names may repeat, but JSON keys must be unique.
    keys = [
        f"{name}_{index + 1}" if name in header[:index] else name
        for index, name in enumerate(header)
    ]
    separator = ""
    sys.stdout.write("[")
    for row in rows:
        record = dict(zip(keys, map(_to_json_value, row), strict=True))
        sys.stdout.write(separator + json.dumps(record, default=str, ensure_ascii=False))
        separator = ",\n "
    sys.stdout.write("]\n")


def _to_json_value(value: Any) -> Any:
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_to_json_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _to_json_value(item) for key, item in value.items()}
    return value
