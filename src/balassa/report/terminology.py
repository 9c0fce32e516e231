"""The nouns for a dataset's dimensions and values, so that employment is not called exports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Terminology:
    is_exports: bool = True
    measure: str | None = None
    has_countries: bool = True

    def select_term(self, export_term: str, generic_term: str) -> str:
        return export_term if self.is_exports else generic_term

    @property
    def product(self) -> str:
        return self.select_term("product", "activity")

    @property
    def products(self) -> str:
        return self.select_term("products", "activities")

    @property
    def amount(self) -> str:
        return self.select_term("exports", self.measure or "total")

    @property
    def location(self) -> str:
        return "country" if self.has_countries else "location"

    @property
    def locations(self) -> str:
        return "countries" if self.has_countries else "locations"

    def format_location_count(self, count: int) -> str:
        return f"{count:,} {self.location if count == 1 else self.locations}"

    def format_product_count(self, count: int) -> str:
        return f"{count:,} {self.product if count == 1 else self.products}"
