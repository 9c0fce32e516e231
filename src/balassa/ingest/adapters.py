"""The parts of publishers' layouts that `data/publishers.toml` cannot declare."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from operator import itemgetter

import numpy as np
import pyarrow as pa

from balassa.core.columnar import convert_to_arrow
from balassa.core.errors import RefusedError, Suggestion
from balassa.ingest.cell_table import CellTable
from balassa.ingest.inference.column_roles import assign_roles
from balassa.ingest.normalization.aggregation import match_shared_keys
from balassa.ingest.normalization.locations import parse_number
from balassa.ingest.sources.containers import Source
from balassa.ingest.sources.source_table import RawColumns, SourceTable
from balassa.ingest.table_spec import LOCATION_ROLES, OTHER_PREFIX, TableSpec
from balassa.ingest.text.label_columns import LabelColumn, repeat_label, zip_columns
from balassa.ingest.text.tokenizer import tokenize
from balassa.ingest.text.vocabulary import load_vocabulary, normalize_header

_BACI_COUNTRY_COLUMNS = {
    "location": ("countryiso3", "iso3digitalpha", "iso3"),
    "location_name": ("countryname", "countrynamefull", "countrynameenglish"),
    "location_number": ("countrycode", "i"),
}
_JAMES_YEARS = range(1950, 2016)
_SDMX_METADATA = ("dataflow", "structure", "structureid", "structurename", "action", "lastupdate")


@dataclass(eq=False)
class _ExpandedTable(SourceTable):
    """The table `inner`, whose first column `expand` turns into `count` columns of text."""

    inner: SourceTable
    count: int
    expand: Callable[[list[str]], list[list[str]]]

    def read_raw_columns(
        self, labels: Sequence[int], values: Sequence[int], decimal: str | None
    ) -> RawColumns:
        later = [index for index in labels if index >= self.count]
        inner_labels = [0, *(index - self.count + 1 for index in later)]
        inner_values = [index - self.count + 1 for index in values]
        raw = self.inner.read_raw_columns(inner_labels, inner_values, decimal)
        expanded = self.expand([str(cell or "") for cell in raw.labels[0].to_pylist()])
        columns = dict(enumerate(pa.chunked_array([convert_to_arrow(part)]) for part in expanded))
        columns |= dict(zip(later, raw.labels[1:], strict=True))
        return raw._replace(labels=[columns[index] for index in labels])

    def locate_row(self, row: int) -> str:
        return self.inner.locate_row(row)


def _expand_table(
    table: SourceTable, headers: list[str], expand: Callable[[list[str]], list[list[str]]]
) -> SourceTable:
    rows = [row for row in table.head[table.header_rows.stop :] if row]
    head = [[*headers, *(table.headers[1:] or ["Value"])]]
    columns = expand([row[0] for row in rows])
    head += [[*cells, *row[1:]] for *cells, row in zip(*columns, rows, strict=True)]
    return _ExpandedTable(
        table.name, table.file, head, range(1), table, len(headers), expand, part=table.part
    )


def _adapt_james_table(table: SourceTable, source: Source) -> SourceTable:
    """Add the header and the years that the cut-down copy of James et al. lacks."""

    def add_years(codes: list[str]) -> list[list[str]]:
        counts = np.unique(list(filter(None, codes)), return_counts=True)[1]
        if len(codes) > len(table.head) and (counts != len(_JAMES_YEARS)).any():
            raise RefusedError(
                f"{table.name} has no header and no years, nor 66 rows a country for 1950 to 2015. "
                "Give it the columns location, year and value.",
                code="missing_header",
            )
        years = cycle(map(str, _JAMES_YEARS))
        return [codes, [next(years) if code else "" for code in codes]]

    return _expand_table(replace(table, header_rows=range(0)), ["ISO3", "Year"], add_years)


def _adapt_sdmx_table(table: SourceTable, source: Source) -> SourceTable:
    """Split Eurostat's packed first column, or name each column of labels after its codes'."""
    if "\\" in table.headers[0]:
        names = table.headers[0].partition("\\")[0].split(",")

        def split_keys(keys: list[str]) -> list[list[str]]:
            return [["".join(key.split(",")[i : i + 1]) for key in keys] for i in range(len(names))]

        return _expand_table(table, names, split_keys)
    headers = [text.partition(":")[0] for text in table.headers]
    if "structurename" in table.keys:
        for index in range(5 if "action" in table.keys else 4, len(headers), 2):
            headers[index] = f"{headers[index - 1]}_LABEL"
    return _replace_headers(table, headers)


def _replace_headers(table: SourceTable, headers: list[str]) -> SourceTable:
    head, last = [*table.head], table.header_rows.stop - 1
    head[last] = headers
    return replace(table, head=head, header_rows=range(last, last + 1))


def _adapt_owid_table(table: SourceTable, source: Source) -> SourceTable:
    """Take each column's full name, and the year of release, from the zip's metadata."""
    for file in (file for file in source.other_files if file.file_name.endswith(".metadata.json")):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            entries = json.loads(file.read_prefix(10**7))["columns"]
            titles = {
                str(text): title for title, entry in entries.items() for text in entry.values()
            }
            # A title that has lost the header's meaning, as "Value" would have, is no better.
            headers = [
                f"{titles[text]} [{text}]" if tokenize(titles.get(text, "")).measure else text
                for text in table.headers
            ]
            date = max(str(entry.get("lastUpdated", "")) for entry in entries.values())
            return replace(_replace_headers(table, headers), descriptions=[f"lastUpdated {date}"])
    return table


def _adapt_sdmx_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Split "FRA: France", and keep a dimension's labels only where they describe the values."""
    for role in ("location", "product", "partner", "year", "frequency"):
        if len(cells) and all(re.match(r"[\w.-]+: ?.", text) for text in cells[role].labels):
            if role not in ("year", "frequency"):
                names = cells[role].map_labels(lambda text: text.partition(":")[2].strip())
                cells = cells.set_columns(**{f"{role}_name": names})
            cells = cells.map_labels(role, lambda text: text.partition(":")[0])
    dropped = [OTHER_PREFIX + key for key in _SDMX_METADATA]
    for role in cells.columns:
        if role.startswith(OTHER_PREFIX) and {text[:2] for text in cells[role].labels} == {"_Z"}:
            dropped += [role, f"{role}label"]  # The dimension does not apply.
        elif any(cells[f"{role}label"].labels):
            dropped += [role if re.search("measure|indicator|flow|price", role) else f"{role}label"]
    return cells.drop_columns(*dropped)


def _adapt_atlas_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Name the one-digit codes of an HS file, which are the Atlas's sectors and not chapters."""
    lengths = {len(code) for code in cells["product"].labels if code.isdecimal()}
    if lengths != {1} or "hs" not in spec.get_header("product").lower():
        return cells
    sectors = load_vocabulary("sectors")["Atlas"].split("; ")
    cells = cells.exclude_labels("product", lambda code: "" if code.isdecimal() else "services")
    names = cells["product"].map_labels(lambda code: sectors[int(code)])
    blank = cells["classification"]  # Overrides the HS that the header states.
    return cells.set_columns(product_name=names, sector=names, classification=blank)


def _adapt_baci_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Look up each exporter's number in the release's table of countries."""
    countries: dict[int | None, tuple[str, ...]] = {}
    if table := next(filter(spec.publisher.is_companion, spec.companions), None):
        roles = assign_roles(table, _BACI_COUNTRY_COLUMNS, {})
        if missing := [role for role in LOCATION_ROLES if role not in roles]:
            raise RefusedError(
                f"{table.name} has no {' or '.join(missing)} column under CEPII's header. "
                "Load the data with BACI's own table of countries, or alone.",
                code="unidentified_columns",
            )
        rows = zip_columns(table.read_columns([*roles.values()]).labels).list_rows()
        countries = {parse_number(row[2]): row for row in rows}

    def get_labels(text: str) -> tuple[str, ...]:
        number = parse_number(text)
        return (text, "", "") if number is None else countries.get(number, ("", "", text))

    labels = cells["location"].map_labels(get_labels)
    columns = (labels.map_labels(itemgetter(index)) for index in range(len(LOCATION_ROLES)))
    return cells.set_columns(**dict(zip(LOCATION_ROLES, columns, strict=True)))


def _adapt_comtrade_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Restore leading zeros, and let domestic exports and re-exports replace missing exports."""

    def pad_code(labels: tuple[str, str]) -> str:
        code, digits = labels
        return code.zfill(int(digits)) if code.isdecimal() and digits in tuple("123456") else code

    codes = cells["product", "digits"].map_labels(pad_code)
    flows = cells["flow", "flow_code"].map_labels(
        lambda pair: spec.publisher.get_meaning("flow", pair[0] or pair[1])
    )
    cells = cells.set_columns(product=codes, flow=flows).drop_columns("digits", "flow_code")
    if "domestic exports" not in flows.labels:
        return cells
    has_parts, has_total = (
        match_shared_keys(cells, ["year", *LOCATION_ROLES], flows.match_labels(flow.__eq__))
        for flow in ("domestic exports", "exports")
    )
    is_part = flows.match_labels(("domestic exports", "re-exports").__contains__)
    is_used = LabelColumn([False, True], (is_part & has_parts & ~has_total).view(np.int8))
    marked = zip_columns([flows, is_used])
    return cells.set_columns(
        flow=marked.map_labels(lambda pair: "exports" if pair[1] else pair[0]),
        origin=marked.map_labels(lambda pair: pair[0] if pair[1] else ""),
    )


def _adapt_imf_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Split a series code such as DEU.PPPPC.A, and name its indicator in full."""
    series = cells["series"].map_labels(
        lambda text: tuple(text.split(".")[:2]) if text.count(".") == 2 else ("", "")
    )
    labels = zip_columns(
        [series.map_labels(itemgetter(1)), cells["indicator_code"], cells["indicator"]]
    )
    codes = labels.map_labels(lambda texts: next(filter(None, texts), ""))

    def get_name(pair: tuple[str, str]) -> str:
        code, text = pair
        name = spec.publisher.meanings["series"].get(code)
        return ", ".join([name, *re.findall(r"ICP benchmark \d{4}", text)[:1]]) if name else text

    indicators = zip_columns([codes, cells["indicator"]]).map_labels(get_name)
    cells = cells.set_columns(indicator=indicators, indicator_code=codes).drop_columns("series")
    if all(country for country, _ in series.labels):
        names = cells["location_name" if "location_name" in cells else "location"]
        cells = cells.set_columns(location=series.map_labels(itemgetter(0)), location_name=names)
    # The IMF's API gives whole units, and its scale says only how the portal shows them.
    is_whole = (cells.values[codes.match_labels("LP".__eq__)] > 10**4).any()
    return cells.drop_columns("scale") if is_whole else cells


def _adapt_oec_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Remove the section from the front of each HS code."""
    if not (level := re.fullmatch(r"hs(\d)id", normalize_header(spec.get_header("product")))):
        return cells
    pattern = re.compile(rf"^\d*(\d{{{level[1]}}})(\.0)?$")
    return cells.map_labels("product", lambda text: pattern.sub(r"\1", text))


def _adapt_wto_cells(cells: CellTable, spec: TableSpec) -> CellTable:
    """Take the indicator from a report's title, and the unit from the indicator's name."""
    if "series" not in cells:
        patterns = r"(?i)^indicator\b|\bindicator$", r"(?i)(im|ex)ports|tariff"
        titles = spec.title.split(" | ")
        lines = [line for pattern in patterns for line in titles if re.search(pattern, line)]
        if not lines and not getattr(spec.options, "flow", None):
            raise RefusedError(
                f"{spec.table.name} has lost the title that says whether it holds exports or "
                "imports.",
                [Suggestion({"flow": "exports"}, "if it holds annual merchandise exports")],
                code="missing_flow",
            )
        cells = cells.set_columns(series=repeat_label([*lines, "exports"][0], len(cells)))
    units = cells["unit", "series"].map_labels(
        lambda pair: pair[0] or (pair[1] if tokenize(pair[1]).currency else "")
    )
    return cells.set_columns(unit=units)


TABLE_ADAPTERS = {"james": _adapt_james_table, "owid": _adapt_owid_table, "sdmx": _adapt_sdmx_table}
CELL_ADAPTERS = {
    "atlas": _adapt_atlas_cells,
    "baci": _adapt_baci_cells,
    "comtrade": _adapt_comtrade_cells,
    "imf": _adapt_imf_cells,
    "oec": _adapt_oec_cells,
    "sdmx": _adapt_sdmx_cells,
    "wto": _adapt_wto_cells,
}
