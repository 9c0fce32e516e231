"""The subject of a page: a dataset, a series, their years, and optional locations or a product."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from balassa.core.database import Row
from balassa.core.engine import quote_literal
from balassa.queries.cache import PARAMETER_PATTERN, QueryCache, Table
from balassa.queries.entities import Entity
from balassa.report.terminology import Terminology
from balassa.report.theme import assign_sector_colours


@dataclass(frozen=True)
class Scope:
    """`years`, `gdp_years`, `all_datasets` and `all_series` list the available choices.

    `notes` explains, for "dataset" or "series", how the selection differs from the request.
    """

    cache: QueryCache
    dataset: str | None
    year: int | None
    series: str | None
    gdp_year: int | None
    years: list[int]
    gdp_years: list[int]
    all_datasets: list[str]
    all_series: list[str]
    notes: dict[str, str]
    location: str | None = None
    location_name: str | None = None
    product: str | None = None
    product_name: str | None = None
    compared: tuple[Entity, ...] = ()

    def _bind_parameters(self, sql: str, extra_parameters: Row) -> Row:
        """Return the values for the parameters in `sql`, since DuckDB rejects unused ones."""
        parameters = {
            "dataset": self.dataset,
            "year": self.year,
            "series": self.series,
            "gdp_year": self.gdp_year,
            "location": self.location,
            "product": self.product,
            "compared": list(self.compared_names),
            **extra_parameters,
        }
        return {name: parameters[name] for name in PARAMETER_PATTERN.findall(sql)}

    def fetch_table(self, sql: str, **parameters: Any) -> Table:
        return self.cache.fetch_table(sql, **self._bind_parameters(sql, parameters))

    def fetch_frame(self, sql: str, **parameters: Any) -> pd.DataFrame:
        return self.fetch_table(sql, **parameters).rows

    def fetch_rows(self, sql: str, **parameters: Any) -> list[Row]:
        return self.cache.fetch_rows(sql, **self._bind_parameters(sql, parameters))

    def fetch_row(self, sql: str, **parameters: Any) -> Row:
        """Return the first row, or an empty dict."""
        return next(iter(self.fetch_rows(sql, **parameters)), {})

    def fetch_value(self, sql: str, **parameters: Any) -> Any:
        return next(iter(self.fetch_row(sql, **parameters).values()), None)

    def join_sectors(self, table: Table, order_by: str, *, classified_only: bool = False) -> Table:
        """Add a sector column to `table`, which must be sorted by `order_by`.

        The relation `products` scans every year, so this joins its cached rows in pandas.
        """
        products = self.products[self.products.is_classified | (not classified_only)]
        rows = table.rows.merge(products[["product", "sector"]], on="product")
        rows.insert(list(rows).index("product_name") + 1, "sector", rows.pop("sector"))
        condition = f"dataset = {quote_literal(self.dataset)}"
        condition += " and is_classified" if classified_only else ""
        sql = (
            f"select {', '.join(rows.columns)} from (\n{textwrap.indent(table.sql, '    ')}\n"
            f") inner join (\n    select product, sector from products where {condition}\n"
            f") using (product) order by {order_by}"
        )
        return Table(rows, sql)

    @property
    def compared_names(self) -> dict[str, str]:
        """The compared locations' names, by code."""
        return {location.code: location.name for location in self.compared}

    @property
    def location_label(self) -> str:
        return self.location_name or " or ".join(self.compared_names.values())

    @cached_property
    def dataset_info(self) -> Row:
        return self.fetch_row("from datasets where dataset = $dataset") if self.dataset else {}

    @cached_property
    def series_info(self) -> Row:
        return self.fetch_row("from series where series = $series")

    @property
    def gdp_measure(self) -> str | None:
        return self.series_info.get("measure")

    @property
    def has_amounts(self) -> bool:
        return bool(self.dataset_info["presence"] != "given")

    @property
    def is_smooth(self) -> bool:
        """Whether presence is the weight RCA / (1 + RCA) instead of 0 or 1."""
        return bool(self.dataset_info["presence"] == "smooth")

    @property
    def amount_title(self) -> str:
        unit = self.dataset_info["unit"]
        return self.terms.amount.capitalize() + (f" ({unit})" if unit else "")

    @cached_property
    def products(self) -> pd.DataFrame:
        return self.fetch_frame(
            """select product, product_name, sector, is_classified from products
            where dataset = $dataset order by product"""
        )

    @property
    def classified_products(self) -> pd.Series[str]:
        return self.products["product"][self.products.is_classified]

    @property
    def sector_colours(self) -> dict[str, str]:
        return assign_sector_colours(self.products.sector)

    @cached_property
    def terms(self) -> Terminology:
        info = self.dataset_info
        has_countries = self._has_countries("eci where dataset = $dataset and year = $year")
        return Terminology(info.get("is_exports", True), info.get("measure"), has_countries)

    @cached_property
    def gdp_terms(self) -> Terminology:
        return Terminology(has_countries=self._has_countries("gdp where series = $series"))

    def _has_countries(self, from_clause: str) -> bool:
        """Whether most locations in `from_clause` are countries, allowing a few unknown labels."""
        sql = f"""select avg(is_country::integer) > 0.8 from locations
            where location in (select location from {from_clause})"""
        return bool(self.fetch_value(sql))
