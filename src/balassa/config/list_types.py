"""Option types whose value is a list or a mapping."""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from balassa.config.option_types import OptionType, Text


def ensure_list(value: Any) -> list[Any]:
    """Return the items of an iterable, or a list of one string or other scalar."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


@dataclass(frozen=True)
class Repeated(OptionType):
    """Distinct strings, from one or from a list. On the command line, the option is repeatable."""

    metavar: str = "TEXT"

    def parse_value(self, value: Any) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(map(Text().parse_value, ensure_list(value))))

    def format_value(self, value: Any) -> list[str]:
        return list(value)


@dataclass(frozen=True)
class RowFilters(Repeated):
    """Pairs of a column and a value, from `COLUMN=VALUE` strings or a dict of values or lists."""

    metavar: str = "COLUMN=VALUE"

    def parse_value(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, Mapping):
            value = [(name, item) for name, items in value.items() for item in ensure_list(items)]
        items = ensure_list(value)
        pairs = [item.split("=", 1) if isinstance(item, str) else item for item in items]
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2 or not str(pair[0]).strip():
                raise ValueError("write it as COLUMN=VALUE")
        return tuple(dict.fromkeys((str(name).strip(), str(text).strip()) for name, text in pairs))

    def format_value(self, value: Any) -> list[str]:
        return [f"{column}={text}" for column, text in value]


class ColumnMapping(OptionType):
    """Headers by role, from `role=header,role=header` or a dict."""

    metavar = "MAP"

    def __init__(self, *roles: str) -> None:
        self.roles = roles

    def parse_value(self, value: Any) -> dict[str, str]:
        if isinstance(value, Mapping):
            pairs = list(value.items())
        else:
            # A header may contain commas, so only a comma before `role=` separates pairs.
            pairs = [pair.partition("=")[::2] for pair in re.split(r",(?=\s*\w+\s*=)", str(value))]
        headers = {str(role).strip().lower(): str(header).strip() for role, header in pairs}
        if len(headers) < len(pairs) or not all(headers.values()) or headers.keys() - self.roles:
            roles = ", ".join(self.roles)
            raise ValueError(f"write ROLE=HEADER pairs, with each of {roles} at most once")
        return headers

    def format_value(self, value: Any) -> list[str]:
        return [",".join(f"{role}={header}" for role, header in value.items())]


class MemberList(OptionType):
    """Location or product codes or names, from a list, a line of CSV or an `@file` reference.

    An empty list and the keyword `none` parse to None, which resets a setting.
    """

    metavar = "LIST|none"

    @staticmethod
    def is_file_reference(text: str) -> bool:
        """Whether `text` is `@PATH`. The code @@@@, which some classifications have, is not."""
        return bool(re.match("@[^@]", text))

    def parse_value(self, value: Any) -> tuple[str, ...] | None:
        if isinstance(value, os.PathLike):
            return (f"@{os.fspath(value)}",)
        if value is None or (isinstance(value, str) and value == "none"):
            return None
        if isinstance(value, str) and not self.is_file_reference(value):
            try:
                rows = list(csv.reader(value.splitlines(), skipinitialspace=True))
            except csv.Error as error:
                raise ValueError("it is not a comma-separated list of codes or names") from error
            value = [member for row in rows for member in row] or [""]
        return Repeated().parse_value(value) or None

    def format_value(self, value: Any) -> list[str]:
        if value is None:
            return ["none"]
        line = io.StringIO()
        csv.writer(line).writerow(value)
        return ['"none"' if value == ("none",) else line.getvalue().removesuffix("\r\n")]
