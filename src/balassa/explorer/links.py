"""Builds and parses the explorer's URLs."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from balassa.queries.entities import Entity


@dataclass(frozen=True)
class UrlBuilder:
    """`parameters` are the dataset, series and year that every link preserves."""

    parameters: dict[str, str]

    def format_query(self, **extra_parameters: str) -> str:
        query = urlencode(extra_parameters | self.parameters, safe=",")
        return f"?{query}" if query else ""

    def build_entity_url(self, entity: Entity) -> str:
        return f"/{entity.kind}/{quote(entity.code, safe='')}{self.format_query()}"

    def build_comparison_url(self, codes: Iterable[str]) -> str:
        return f"/compare{self.format_query(locations=','.join(codes))}"


def split_locations(text: str, known_labels: set[str]) -> list[str]:
    """Split `text` at commas, except those inside one of `known_labels`."""
    tokens, labels, start = text.split(","), [], 0
    max_tokens = 1 + max((label.count(",") for label in known_labels), default=0)
    while start < len(tokens):
        candidates = (",".join(tokens[start : start + size]) for size in range(max_tokens, 1, -1))
        label = next(filter(known_labels.__contains__, candidates), tokens[start])
        labels.append(label.strip())
        start += 1 + label.count(",")
    return list(filter(None, labels))
