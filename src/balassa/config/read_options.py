"""Options that control how a load reads its files. They are recorded with the load."""

from collections.abc import Mapping
from dataclasses import field

from balassa.config.fields import OptionGroup, declare_option
from balassa.config.list_types import ColumnMapping, Repeated, RowFilters
from balassa.config.option_types import YEAR, Choice, Flag, Integer, Text
from balassa.core.engine import ResourceLimits

_LEVEL = Integer(1, 20)


class ReadOptions(OptionGroup):
    """Options of every kind of load."""

    resources: ResourceLimits = field(default_factory=ResourceLimits)
    table: str | None = declare_option(
        None, Text("NAME"), "Which sheet, or which file of an archive."
    )
    where: tuple[tuple[str, str], ...] = declare_option(
        (), RowFilters(), "Read only these rows. Repeatable."
    )
    ignore: tuple[str, ...] = declare_option(
        (), Repeated("COLUMN"), "This column does not matter. Repeatable."
    )


class ProductReadOptions(ReadOptions):
    columns: Mapping[str, str] = declare_option(
        {},
        ColumnMapping("product", "name", "sector"),
        "product=A,name=B,sector=C, where the headers do not make it plain.",
    )


class ValueReadOptions(ReadOptions):
    """Options for tables of values by location and year."""

    columns: Mapping[str, str] = declare_option(
        {},
        ColumnMapping("location", "product", "value", "year"),
        "location=A,product=B,value=C,year=D, where the headers do not make it plain.",
    )
    year: int | None = declare_option(None, YEAR, "The year of a file that has none.")
    location: str | None = declare_option(
        None, Text("NAME"), "The location of a file that has none."
    )
    # The fallback, used with a warning, if neither the table nor `year` gives a year.
    assumed_year: int | None = None
    sum: tuple[str, ...] = declare_option(
        (),
        Repeated("COLUMN"),
        "Rows that differ in this column add up: months, partners, ports. Repeatable.",
    )
    fill: tuple[str, ...] = declare_option(
        (), Repeated("COLUMN"), "A blank in this column repeats the label above it. Repeatable."
    )
    keep: tuple[str, ...] = declare_option(
        (),
        Repeated("LABEL"),
        "This product or location is no total of others, nor a part of one. Repeatable.",
    )
    total: tuple[str, ...] = declare_option(
        (), Repeated("LABEL"), "This product or location is a total of others. Repeatable."
    )
    unit: str | None = declare_option(
        None, Text(), 'The currency and scale, such as "EUR million".'
    )
    decimal: str | None = declare_option(None, Choice("point", "comma"), "How numbers are written.")
    location_level: int | None = declare_option(
        None,
        _LEVEL,
        "Which level of nested locations, as the account numbers them. Default: the finest.",
    )


class TradeReadOptions(ValueReadOptions):
    flow: str | None = declare_option(
        None, Choice("exports"), "A file that does not say so holds exports."
    )
    classification: str | None = declare_option(
        None, Text("NAME|none"), "The products' code list, such as HS92 or SITC2. none: labels."
    )
    digits: int | None = declare_option(
        None, Integer(1, 10), "Roll HS or SITC codes up to this level."
    )
    remainder: bool = declare_option(
        False, Flag(), "Keep what the products leave of a Total row, as an unclassified product."
    )
    product_level: int | None = declare_option(
        None,
        _LEVEL,
        "Which level of nested products, as the account numbers them. Default: the finest.",
    )


class SeriesReadOptions(ValueReadOptions):
    column: str | None = declare_option(None, Text("HEADER"), "The measure to take, of several.")
