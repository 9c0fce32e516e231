"""The commands that produce exports, reports and figures."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import duckdb
lazy import plotly.graph_objects as go

from balassa.config.command_options import (
    EXPORT_FORMATS,
    ChartOptions,
    ExportOptions,
    ReportOptions,
)
from balassa.core.errors import RefusedError, Suggestion, UsageError
from balassa.queries.result import Result
from balassa.storage.backends import Storage
lazy from balassa.datasets import settings_repository
lazy from balassa.export import selection, writer
lazy from balassa.queries import summaries
lazy from balassa.report import figures
lazy from balassa.report import writer as report_writer


def export_relations(storage: Storage, relations: Sequence[str], options: ExportOptions) -> Result:
    """Export `relations`, or the default ones if it is empty. Return one row per written file."""
    output = Path(options.output).expanduser()
    file_format = _infer_export_format(output, options)
    destination = writer.Destination(output, file_format, storage.path, options.overwrite)
    with storage.open_reader() as database:
        settings_repository.validate_owner_names(database, options.dataset, options.series)
        selections = selection.select_relations(
            database, relations, options, with_details=file_format in ("csv", "parquet")
        )
        if not options.all_pairs and file_format != "xlsx":
            writer.validate_pair_counts(database, selections)
        try:
            rows = writer.write_selections(database, selections, destination)
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            message = f"A view failed, so nothing was exported.\n{error}"
            raise RefusedError(message, code="view_failed") from error
        notices = summaries.describe_stale_results(database)
    return Result(notices=notices, tables={"": rows}, rows=rows)


def _infer_export_format(output: Path, options: ExportOptions) -> str:
    """Return the format named by the extension of `output`, else by --format, else csv."""
    extension = output.suffix.lower().removeprefix(".")
    if extension in EXPORT_FORMATS:
        if options.format not in (None, extension):
            message = f"--format {options.format} does not match the extension of {output}."
            raise UsageError(message, code="invalid_option_combination")
        return extension
    is_directory = output.is_dir() or options.output.endswith(("/", os.sep))
    if not is_directory and re.fullmatch(r"[0-9]?[a-z][a-z0-9]*", extension):
        raise RefusedError(
            f"export does not write .{extension} files, but {', '.join(EXPORT_FORMATS)}.",
            [
                Suggestion({"output": str(output.with_suffix(f".{options.format or 'xlsx'}"))}),
                Suggestion({"output": f"{output}/"}, "or, for a directory of that name"),
            ],
            code="unknown_output_format",
        )
    return options.format or "csv"


def write_report(storage: Storage, options: ReportOptions) -> Result:
    output = Path(options.output).expanduser()
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        suggested = output / "report.html" if output.is_dir() else output.with_suffix(".html")
        raise RefusedError(
            f"--output {output} does not name an HTML page. For a PDF, print the page from a "
            "browser.",
            [Suggestion({"output": str(suggested)})],
            code="unknown_output_format",
        )
    with storage.open_reader() as database:
        notices = report_writer.write_report(database, options, output, storage.path)
    return Result([f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB)."], notices)


def build_figure(storage: Storage, name: str, options: ChartOptions) -> go.Figure:
    with storage.open_reader() as database:
        return figures.build_standalone_figure(database, name, options)
