"""Looks up the products that a code, a name, a sector or a pattern covers."""

import difflib
import re
from collections import defaultdict
from fnmatch import fnmatchcase

from balassa.core.database import Row
from balassa.core.errors import RefusedError
from balassa.core.formatting import quote_text
from balassa.reference.classifications import HS, WTO, normalize_hs_code
from balassa.reference.wto_groups import load_group_hierarchy


def list_enclosing_groups(code: str) -> list[str]:
    """Return the code and name of the WTO group `code` and of each of its ancestors."""
    group = load_group_hierarchy()[code.removesuffix("_OTHER")]
    return [group.code, group.name, *(list_enclosing_groups(group.parent) if group.parent else [])]


class ProductCatalog:
    """Case-insensitive index of rows that have a `product`, a `product_name` and a `sector`."""

    def __init__(self, rows: list[Row], system: str) -> None:
        self._rows, self._system = rows, system
        self._indexes: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            for column in ("product", "product_name", "sector"):
                self._indexes[column][(row[column] or "").casefold()].append(row)
            for code in self._list_enclosing_codes(row["product"]):
                self._indexes["ancestor"][code.casefold()].append(row)

    def find_products(self, text: str) -> tuple[list[str], list[Row]]:
        """Return the list member `text` in canonical form, and the products that it covers."""
        code = normalize_hs_code(text) if self._system == HS else text
        exact = self._indexes["product"].get(code.casefold(), [])
        descendants = self._indexes["ancestor"].get(code.casefold(), [])
        if exact or descendants:
            # Among plain labels, an existing product 1 does not contain 10 or 11.
            return [code], exact + descendants if self._system else exact or descendants
        if rows := self._indexes["sector"].get(text.casefold()):
            return [text], rows
        if rows := self._indexes["product_name"].get(text.casefold()):
            return [row["product"] for row in rows], rows
        return [text], self._match_pattern(text) if "*" in text else []

    def require_products(self, text: str, dataset: str, field: str) -> tuple[list[str], list[Row]]:
        """Like `find_products`, but raise if `text`, a member of the list `field`, covers none."""
        canonical_members, rows = self.find_products(text)
        if not rows:
            raise RefusedError(
                f"For --{field.replace('_', '-')} (none clears it): {dataset!r} has no product "
                f"{quote_text(text)}, and none inside it. {self._suggest_names(text)}",
                code="unknown_product",
            )
        return canonical_members, rows

    def _suggest_names(self, text: str) -> str:
        rows_by_name = self._indexes["product_name"]
        matches = difflib.get_close_matches(text.casefold(), rows_by_name)
        names = ", ".join(quote_text(rows_by_name[key][0]["product_name"]) for key in matches)
        return f"The nearest are: {names}." if names else "The relation products has all."

    def _match_pattern(self, text: str) -> list[Row]:
        """Only * is a wildcard."""
        pattern = re.sub(r"[?[]", r"[\g<0>]", text.casefold())
        return [
            row
            for row in self._rows
            if any(fnmatchcase(row[key].casefold(), pattern) for key in ("product", "product_name"))
        ]

    def _list_enclosing_codes(self, code: str) -> list[str]:
        if self._system == WTO:
            return list_enclosing_groups(code)
        step = 2 if self._system == HS else 1
        is_hierarchical = self._system or code.isdecimal()
        return [code[:end] for end in range(step, len(code), step)] if is_hierarchical else []
