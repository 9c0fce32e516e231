"""Publishers' layouts, as `data/publishers.toml` declares them."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from balassa.core.assets import DATA_DIRECTORY
from balassa.ingest.sources.source_table import SourceTable
from balassa.ingest.text.vocabulary import load_vocabulary

type Rules = Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Publisher:
    """Defaults for reading a table. The user's options and the file override them."""

    # The default name of the dataset or series. A plain table has none.
    name: str = ""
    description: str = "plain table"
    # Alternatives, each of header patterns between spaces, all of which the table must have.
    signatures: Sequence[str] = ()
    # Must also occur in the file's name and first rows, as lines of tab-separated cells.
    pattern: str = ""
    # Occurs in "sheet or file name, newline, header keys" of a table that comes with the data.
    companions: str = "(?!)"
    # The headers of each role, most preferred first. `extra_columns` changes a plain table's.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Whether columns without a role may matter, as in a plain table. If not, they are ignored.
    has_unknown_columns: bool = False
    # As --unit and --flow, --decimal and --classification.
    unit: str = ""
    decimal: str | None = None
    classification: str = ""
    # Whether no reporter or partner contains another, so that two codes of one country add up.
    is_disjoint: bool = False
    # By role, a label's pattern and its replacement, its meaning in words, or why it is excluded.
    rewrites: Mapping[str, Rules] = field(default_factory=dict)
    meanings: Mapping[str, Rules] = field(default_factory=dict)
    exclusions: Mapping[str, Rules] = field(default_factory=dict)
    # By header pattern, the fields of a `ValueColumn`. In a label, {} is the `price_base`.
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    price_base: Rules = field(default_factory=dict)
    # The year of release: a pattern in the notes, or the latest year in a column plus a number.
    release: str = "(?!)"
    release_columns: Mapping[str, int] = field(default_factory=dict)
    has_projections: bool = False
    # Shown with every load, and with one whose currency is not stated.
    notice: str = ""
    unit_notice: str = ""
    # The key of functions in `adapters.py`, for what these fields cannot express.
    adapter: str = ""

    def matches_table(self, table: SourceTable) -> bool:
        keys = "\n".join(table.keys)
        return any(
            all(re.search(f"(?m)^(?:{key})$", keys) for key in signature.split())
            for signature in self.signatures
        ) and bool(not self.pattern or re.search(f"(?i){self.pattern}", _format_head(table)))

    def is_companion(self, table: SourceTable) -> bool:
        text = f"{table.sheet or table.file.stem}\n{' '.join(table.keys)}"
        return bool(re.search(self.companions, text, re.IGNORECASE))

    def get_meaning(self, role: str, label: str) -> str:
        return apply_rules(self.meanings.get(role, {}), label) or label


def _format_head(table: SourceTable) -> str:
    lines = ("\t".join(cell[:100] for cell in row[:400]) for row in table.head if any(row))
    return "\n".join([table.file.file_name, *lines])


def apply_rules(rules: Rules, text: str) -> str:
    """Return the expanded template of the first pattern that matches all of `text`, or ""."""
    matches = ((re.fullmatch(key, text, re.I | re.S), template) for key, template in rules.items())
    return next((match.expand(template) for match, template in matches if match), "")


@cache
def load_publishers(kind: str) -> list[Publisher]:
    """Return the publishers of `kind`, trade or series. The last is the plain table."""
    entries = tomllib.loads((DATA_DIRECTORY / "publishers.toml").read_text(encoding="utf-8"))[kind]
    vocabulary = load_vocabulary("headers")
    plain = {role: vocabulary["roles"].get(role, "") for role in vocabulary["kinds"][kind].split()}
    plain |= vocabulary["series_roles"] if kind == "series" else {}
    plain["location"] += " code name" if kind == "series" else ""

    def create_publisher(entry: dict[str, Any]) -> Publisher:
        columns = entry.pop("columns", None) or plain | entry.pop("extra_columns", {})
        return Publisher(**entry, columns={role: keys.split() for role, keys in columns.items()})

    return [*map(create_publisher, [*entries, {"has_unknown_columns": True}])]
