"""A dataset's loaded products, viewed as the codes of any earlier revision or coarser level."""

from dataclasses import dataclass, field, replace

from balassa.config.settings import PRODUCT_LISTS, DatasetSettings
from balassa.core.database import Row
from balassa.datasets.products.product_catalog import ProductCatalog
from balassa.datasets.products.revision_codes import compute_weights, split_revision_prefix
from balassa.reference.classifications import HS, Classification


@dataclass
class LoadedProducts:
    """The `rows` of the products that have cells in `dataset`, whose codes become `target`."""

    dataset: str
    rows: list[Row]
    target: Classification
    _catalogs: dict[tuple[str, int], ProductCatalog] = field(default_factory=dict)

    @property
    def target_revision(self) -> str:
        return self.target.revision if self.target.system == HS else ""

    def get_catalog(self, revision: str, digits: int = 0) -> ProductCatalog:
        """Return the catalog of the codes of `revision` that the loaded products convert to."""
        if (revision, digits) not in self._catalogs:
            rows: dict[str, Row] = {}
            for row in self.rows:
                for code in compute_weights(row["product"], row["revision"], revision, digits):
                    if code == row["product"]:
                        rows[code] = row
                    rows.setdefault(code, row | {"product": code, "product_name": code})
            self._catalogs[revision, digits] = ProductCatalog([*rows.values()], self.target.system)
        return self._catalogs[revision, digits]

    def find_codes(self, text: str, revision: str, digits: int = 0) -> dict[str, str]:
        """Return the names, by code of `revision`, of the products that `text` covers."""
        _, rows = self.get_catalog(revision, digits).find_products(text)
        return {row["product"]: row["product_name"] for row in rows}

    def restate_lists(self, settings: DatasetSettings) -> DatasetSettings:
        """Return `settings` with product lists that cover the same goods under `target`."""
        changes: Row = {}
        for list_field in PRODUCT_LISTS:
            if members := getattr(settings, list_field):
                level = changes[f"{list_field}_in"] = f"{self.target_revision} {self.target.digits}"
                revision, digits = (getattr(settings, f"{list_field}_in") or level).split(" ")
                groups = (self._restate_member(member, revision, int(digits)) for member in members)
                changes[list_field] = tuple(sorted(set().union(*groups)))
        return replace(settings, **changes)

    def _restate_member(self, member: str, list_revision: str, list_digits: int) -> list[str]:
        """Expand a pattern if the level has changed, and add a prefix if the revision has."""
        prefix, text = split_revision_prefix(member)
        revision = self.target_revision and (prefix or list_revision or self.target_revision)
        texts = [text]
        if "*" in text and list_digits != self.target.digits:
            texts = [*self.find_codes(text, revision, list_digits)] or texts
        return texts if revision == self.target_revision else [f"{revision}:{t}" for t in texts]
