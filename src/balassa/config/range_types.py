"""Option types of the form A:B."""

import re
from typing import Any

from balassa.config.option_types import OptionType


class IntegerPair(OptionType):
    """Two integers in either order, from `A:B` or a pair. A single integer is both A and B."""

    metavar = "A:B"

    def parse_value(self, value: Any) -> Any:
        if isinstance(value, range) and value.step == 1:
            value = (value.start, value.stop - 1)
        text = ":".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
        match = re.fullmatch(r"\s*([0-9]{1,6})\s*(?:[:-]\s*([0-9]{1,6})\s*)?", text)
        if not match:
            raise ValueError(f"{value!r} is not of the form A:B")
        return int(match[1]), int(match[2] or match[1])

    def format_value(self, value: Any) -> list[str]:
        return [f"{value[0]}:{value[-1]}"]


class YearRange(IntegerPair):
    """The years from A to B inclusive, as a range."""

    def parse_value(self, value: Any) -> range:
        first, last = super().parse_value(value)
        if first > last:
            raise ValueError(f"{first} is after {last}")
        return range(first, last + 1)


class YearBounds(IntegerPair):
    """The first and last year of `A:B`, as a pair that a setting's column can store."""

    def parse_value(self, value: Any) -> tuple[int, int]:
        years = YearRange().parse_value(value)
        return years[0], years[-1]
