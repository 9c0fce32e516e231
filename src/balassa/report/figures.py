"""One chart of the report as a standalone Plotly figure, with its title, warnings and source."""

import plotly.graph_objects as go

from balassa.config.command_options import ChartOptions
from balassa.core.database import Database
from balassa.core.errors import RefusedError
from balassa.queries.cache import QueryCache
from balassa.report.chart import Chart, convert_to_json
from balassa.report.charts.reasons import explain_missing_source
from balassa.report.contents import get_report_sections
from balassa.report.labels import wrap_labels
from balassa.report.provenance import format_source_line, list_warnings
from balassa.report.scope import Scope
from balassa.report.selection import select_scope
from balassa.report.theme import LAYOUT_TEMPLATE

_TITLE_HEIGHT = 70
_LINE_HEIGHT = 18


def build_standalone_figure(database: Database, name: str, options: ChartOptions) -> go.Figure:
    scope = select_scope(QueryCache(database), options)
    chart = _draw_chart(scope, name)
    if chart.figure is None:
        reason = "It is a table, and has no figure." if chart.table else chart.caption
        raise RefusedError(
            f"The chart {name!r} is unavailable. {reason or 'It does not apply to this data.'}",
            code="chart_unavailable",
        )
    subtitle = "\n".join(
        wrap_labels([*list_warnings(scope), format_source_line(scope, chart)], 100)
    )
    top_margin = _TITLE_HEIGHT + _LINE_HEIGHT * len(subtitle.splitlines())
    layout = chart.figure["layout"] | {
        "title": {
            "text": ": ".join(filter(None, (scope.location_name, chart.title))),
            "subtitle": {"text": subtitle},
            "x": 0.01,
            "y": 0.97,
            "yanchor": "top",
        },
        "margin": chart.figure["layout"].get("margin", {}) | {"t": top_margin},
        "height": chart.figure["layout"]["height"] + top_margin,
        "template": {"layout": LAYOUT_TEMPLATE},
    }
    traces = [trace | {"subjects": None} for trace in chart.figure["data"]]
    return go.Figure(convert_to_json({"data": traces, "layout": layout}))


def _draw_chart(scope: Scope, name: str) -> Chart:
    specs = {chart: spec for spec in get_report_sections(scope) for chart in spec.charts}
    if not (spec := specs.get(name)):
        raise RefusedError(
            f"There is no chart {name!r} {'with' if scope.location else 'without'} a location. "
            f"The charts are: {', '.join(specs)}. "
            f"{'Without' if scope.location else 'With'} a location, there are others.",
            code="unknown_chart",
        )
    if spec.source and not spec.has_data(scope):
        reason = explain_missing_source(scope, spec.source)
        message = f"The chart {name!r} requires a {spec.source}. {reason}"
        raise RefusedError(message.strip(), code="chart_unavailable")
    return spec.charts[name](scope)
