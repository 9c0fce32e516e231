"""The readers' return types, which are independent of the source's layout."""

from collections import Counter
from dataclasses import dataclass, field

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.reference.entities import Exclusion, Location, Product

DOLLARS = "US dollars"
RCA_UNIT = "RCA"


@dataclass(frozen=True)
class ValueUnit:
    """The unit that a source states. A field is None if it is unstated or varies by row.

    `scale` is the factor that converted the values to base units. `prices` is constant or current.
    """

    currency: str | None = None
    scale: float | None = None
    prices: str | None = None


def normalize_product_label(label: str) -> str:
    """Return the key that identifies a product: `label` case-folded, unless it is one letter."""
    return label.casefold() if len(label) > 1 else label


@dataclass(frozen=True)
class SourceFile:
    """A path or URL as the user gave it, and the SHA-256 of its contents."""

    source: str
    checksum: str


@dataclass
class LoadReport:
    """The sources, row counts and exclusions of a load. A wide table has a row per filled cell.

    `excluded_row_counts` is keyed by reason. `default_name` names the dataset or series by default.
    `specs` gives, by table, each inferred part of its layout and unit, its value and its origin.
    """

    files: list[SourceFile]
    layout: str
    default_name: str
    rows_read: int = 0
    excluded_row_counts: Counter[str] = field(default_factory=Counter)
    exclusions: list[Exclusion] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    specs: dict[str, list[tuple[str, str, str]]] = field(default_factory=dict)

    @property
    def rows_kept(self) -> int:
        return self.rows_read - self.excluded_row_counts.total()


@dataclass(frozen=True)
class TradeRows:
    """Annual exports to the world as parallel arrays, sorted by a unique (year, location, product).

    `location` and `product` index `locations` and `products`, which are sorted by code and have no
    unused entry. `value` is finite, non-negative and bitwise reproducible. Products have only the
    names that the sources give. If `is_nested`, they are the WTO's groups and still overlap.
    If the rows span several revisions, `classification` names none, and `revisions` maps each
    (year, location code) to its revision. `unknown_title` is set if the flow is unstated and the
    title is not understood.
    """

    report: LoadReport
    classification: str
    unit: str | None
    is_nested: bool
    locations: list[Location]
    products: list[Product]
    year: IntArray
    location: IntArray
    product: IntArray
    value: FloatArray
    revisions: dict[tuple[int, str], str] = field(default_factory=dict)
    value_unit: ValueUnit = ValueUnit()
    measure: str | None = None
    unknown_title: str = ""


@dataclass(frozen=True)
class SeriesRows:
    """Positive GDP per capita or population as parallel arrays, with a unique (year, location).

    Projections are included. `release_year` is set if the source states it, and `has_projections`
    if the publisher's files are known to contain projections.
    """

    report: LoadReport
    measure: str | None
    release_year: int | None
    locations: list[Location]
    year: IntArray
    location: IntArray
    value: FloatArray
    value_unit: ValueUnit = ValueUnit()
    has_projections: bool = False


@dataclass(frozen=True)
class ProductRows:
    """A table of product names and sectors."""

    report: LoadReport
    products: list[Product]
