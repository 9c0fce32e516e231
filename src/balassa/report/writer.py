"""Writes the report: one self-contained HTML file."""

from datetime import UTC, datetime
from pathlib import Path

from plotly.offline import get_plotlyjs

from balassa.config.command_options import ReportOptions
from balassa.core.database import Database
from balassa.core.progress import track_progress
from balassa.io.atomic_write import write_atomically
from balassa.queries.cache import QueryCache
from balassa.report import provenance, summaries
from balassa.report.contents import get_report_sections
from balassa.report.renderer import Page, build_search_index, load_template, render_page
from balassa.report.scope import Scope
from balassa.report.selection import select_scope

_GENERATOR = "Balassa report"
_DEMO_GENERATOR = "Balassa report of the sample"


def write_report(
    database: Database, options: ReportOptions, path: Path, warehouse_path: Path | None
) -> list[str]:
    """Write the report to `path`, and return the warnings that it shows."""
    scope = select_scope(QueryCache(database), options)
    generator = _DEMO_GENERATOR if provenance.is_demo(scope) else _GENERATOR
    # A report replaces an earlier one, except that the demo's never replaces one of user data.
    overwrite = options.overwrite or _has_generator(path, generator, _DEMO_GENERATOR)
    with (
        write_atomically([path], warehouse_path, overwrite=overwrite) as [staging_file],
        track_progress("Drawing"),
    ):
        staging_file.write_text(_render_report(scope, generator), encoding="utf-8")
    return provenance.list_warnings(scope)


def _has_generator(path: Path, *generators: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(300)
    return any(f'<meta name="generator" content="{name}">'.encode() in head for name in generators)


def _render_report(scope: Scope, generator: str) -> str:
    sections = get_report_sections(scope)
    if scope.location_name:
        page = Page(f"{scope.location_name}: a profile", sections, summaries.summarize_location)
    else:
        page = Page("Economic complexity and income", sections, summaries.summarize_world)
    return render_page(
        load_template("report.html"),
        scope,
        page,
        build_search_index(scope, all_locations=False),
        generator=generator,
        other_options=provenance.list_other_options(scope),
        date=f"{datetime.now(UTC):%Y-%m-%d}",
        plotly=get_plotlyjs(),
    )
