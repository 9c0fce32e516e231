"""Renders charts and text as HTML, for the report and for the explorer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2

from balassa.core.database import read_sql
from balassa.core.formula_guard import FORMULA_PATTERN
from balassa.core.version import __version__
from balassa.report import provenance
from balassa.report.chart import convert_to_json
from balassa.report.contents import SectionSpec
from balassa.report.scope import Scope
from balassa.report.sections import build_sections
from balassa.report.summaries import Summary
from balassa.report.tables import serialize_table
from balassa.report.theme import LAYOUT_TEMPLATE

SCRIPTS = ("entities.js", "tables.js", "charts.js", "downloads.js", "page.js")

# The [code, name] pairs that the search boxes offer, for "location" and "product".
type SearchIndex = dict[str, list[list[str]]]


@dataclass(frozen=True)
class Page:
    title: str
    sections: tuple[SectionSpec, ...] = ()
    summarize: Callable[[Scope], Summary] = lambda scope: Summary([])
    subtitle: str = ""


@cache
def load_template(name: str, *packages: str) -> jinja2.Template:
    """Load `name` from the assets directory of this package or of one of `packages`."""
    loaders = [jinja2.PackageLoader(package, "assets") for package in ("balassa.report", *packages)]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals |= {"scripts": SCRIPTS, "program_version": __version__}
    return environment.get_template(name)


def render_page(
    template: jinja2.Template, scope: Scope, page: Page, search_index: SearchIndex, **context: Any
) -> str:
    sections = build_sections(scope, page.sections)
    charts = {name: chart for section in sections for name, chart in section.drawn_charts.items()}
    # Several charts may share a table, which the page then holds once.
    tables = list(dict.fromkeys(chart.table for chart in charts.values()))
    data = {
        "theme": LAYOUT_TEMPLATE,
        "warnings": provenance.list_warnings(scope),
        "subject": scope.location_name or scope.product_name,
        "formulaPattern": FORMULA_PATTERN,
        "names": search_index,
        "tables": [serialize_table(table, scope) for table in tables if table],
        "charts": {
            name: {
                "figure": convert_to_json(chart.figure),
                "table": tables.index(chart.table),
                "source": provenance.format_source_line(scope, chart),
            }
            for name, chart in charts.items()
        },
    }
    return template.render(
        page=page,
        scope=scope,
        sections=sections,
        summary=page.summarize(scope),
        data=data,
        sources=provenance.tabulate_sources(scope),
        versions=provenance.tabulate_versions(scope),
        series_settings=provenance.format_series_settings(scope),
        **context,
    )


def build_search_index(scope: Scope, *, all_locations: bool) -> SearchIndex:
    """A report is shared, so it omits locations that are in neither its dataset nor its series."""
    locations = scope.fetch_frame(read_sql("searchable_locations"), all_locations=all_locations)
    return {
        "location": locations[["location", "location_name"]].to_numpy().tolist(),
        "product": scope.products[["product", "product_name"]].to_numpy().tolist(),
    }
