"""Value objects for locations, products and their exclusion from a dataset."""

from dataclasses import dataclass
from typing import Literal

type LocationStatus = Literal["unknown", "unallocated"]


@dataclass(frozen=True)
class Location:
    """A country with its ISO code and standard name, or another location with its source label.

    A `status` keeps it unranked until it has an alias. An "unknown" label among countries may be a
    group, so it is also excluded from totals. An "unallocated" region counts in them.
    """

    code: str
    name: str
    is_country: bool
    status: LocationStatus | None = None


@dataclass(frozen=True)
class Product:
    code: str
    name: str | None = None
    sector: str | None = None
    is_classified: bool = True
    is_natural_resource: bool | None = None


@dataclass(frozen=True)
class Exclusion:
    """An excluded location or product. A `year` of None applies to all years."""

    reason: str
    year: int | None = None
    location: Location | None = None
    product: Product | None = None
