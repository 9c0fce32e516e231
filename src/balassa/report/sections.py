"""Draws a page's charts and groups them into sections."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

from balassa.report.chart import Chart
from balassa.report.charts.reasons import explain_missing_source
from balassa.report.contents import SectionSpec
from balassa.report.scope import Scope

# With fewer products, a few of them determine a location's whole score.
_MIN_DETAILED_PRODUCTS = 50
_MAX_THREADS = 4


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str
    charts: dict[str, Chart]

    @property
    def drawn_charts(self) -> dict[str, Chart]:
        return {name: chart for name, chart in self.charts.items() if chart.table}

    @property
    def wide_charts(self) -> set[str]:
        """The charts that span a row: the wide ones, and any narrow one that has no partner."""
        wide: set[str] = set()
        for is_wide, group in groupby(self.drawn_charts, lambda name: self.charts[name].is_wide):
            names = list(group)
            wide.update(names if is_wide else names[len(names) // 2 * 2 :])
        return wide

    @property
    def missing_titles(self) -> dict[str, list[str]]:
        """The titles of the charts that could not be drawn, by reason."""
        titles: dict[str, list[str]] = {}
        for chart in self.charts.values():
            if chart.caption and not chart.table:
                titles.setdefault(chart.caption, []).append(chart.title)
        return titles


def build_sections(scope: Scope, specs: tuple[SectionSpec, ...]) -> list[Section]:
    """The first section on the dataset, and the first on the series, introduce that source."""
    functions = {
        name: draw for spec in specs if spec.has_data(scope) for name, draw in spec.charts.items()
    }
    with ThreadPoolExecutor(min(scope.cache.database.thread_count, _MAX_THREADS)) as pool:
        futures = {name: pool.submit(draw, scope) for name, draw in functions.items()}
    sections, seen_sources = [], set()
    for spec in specs:
        new_source = spec.source if spec.source not in seen_sources else None
        seen_sources.add(spec.source)
        if spec.has_data(scope):
            title = spec.title.format(products=scope.terms.products.capitalize())
            introduction = _INTRODUCTIONS[new_source](scope) if new_source else ""
            charts = {name: futures[name].result() for name in spec.charts}
            sections.append(Section(title, introduction, charts))
        elif (
            new_source
            and scope.location_label
            and (reason := explain_missing_source(scope, new_source))
        ):
            sections.append(Section(spec.title, reason, {}))
    return sections


def _describe_dataset(scope: Scope) -> str:
    text = f"From the dataset “{scope.dataset}”."
    if source := scope.dataset_info["source"]:
        text += f" It is derived from “{source}”."
    if reference := scope.dataset_info["reference"]:
        text += (
            f" Its locations are scored against “{reference}”, on that scale, and ranked among "
            "themselves."
        )
    product_count = scope.fetch_value(
        "select count(pci) from pci where dataset = $dataset and year = $year"
    )
    if 0 < product_count < _MIN_DETAILED_PRODUCTS:
        text += (
            f" With only {product_count} {scope.terms.products} the scores are coarse, and can "
            "swing from year to year. A ranking to act on needs more detailed data."
        )
    return text


def _describe_series(scope: Scope) -> str:
    unit = f"as “{scope.gdp_measure}”" if scope.gdp_measure else "in the unit of its source file"
    text = f"From the series “{scope.series}”, which gives GDP per head {unit}."
    if scope.series_info["prices"] == "current":
        text += " Prices are current, so growth includes inflation."
    if not scope.location_label:
        text += (
            f" Unless a line says otherwise, each {scope.gdp_terms.location} counts once, whatever "
            "its size. Charts of the distribution over time skip years that have under a third of "
            f"the fullest year's {scope.gdp_terms.locations}."
        )
    return text


_INTRODUCTIONS = {"dataset": _describe_dataset, "series": _describe_series}
