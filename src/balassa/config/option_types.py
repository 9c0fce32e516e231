"""The base class of option types, and the scalar types."""

import math
import os
import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from balassa.core.errors import UsageError


class OptionType:
    """Parses command-line text and Python values alike, and formats the parsed value."""

    metavar = "TEXT"

    def parse_value(self, value: Any) -> Any:
        """Return the canonical form, idempotently, or raise a ValueError naming the valid ones."""
        raise NotImplementedError

    def parse_argument(self, name: str, value: Any) -> Any:
        """Like `parse_value`, but raise a UsageError that names the option or argument `name`."""
        try:
            return self.parse_value(value)
        except ValueError as error:
            message = f"Invalid value for {name}: {error}."
            raise UsageError(message, code="invalid_option_value") from error

    def format_value(self, value: Any) -> list[str]:
        """Return one command-line argument for each occurrence of the option."""
        return [str(value)]


@dataclass(frozen=True)
class Flag(OptionType):
    """On the command line, `is_negatable` adds --no-NAME, and `short_name` a one-letter form."""

    is_negatable: bool = False
    short_name: str = ""

    def parse_value(self, value: Any) -> bool:
        if value not in (True, False):
            raise ValueError(f"{value!r} is neither True nor False")
        return bool(value)


@dataclass(frozen=True)
class Text(OptionType):
    metavar: str = "TEXT"

    def parse_value(self, value: Any) -> str:
        if not isinstance(value, str | Integral):
            raise ValueError(f"{value!r} is not text")
        if not str(value).strip():
            raise ValueError("it cannot be empty")
        return str(value).strip()


class PathText(OptionType):
    """A path, kept as a string because a trailing slash marks a directory."""

    metavar = "PATH"

    def parse_value(self, value: Any) -> str:
        if not isinstance(value, str | os.PathLike) or not os.fspath(value):
            raise ValueError(f"{value!r} is not a path")
        return str(os.fspath(value))


class Choice(OptionType):
    def __init__(self, *choices: str) -> None:
        self.choices = choices
        self.metavar = f"[{'|'.join(choices)}]"

    def parse_value(self, value: Any) -> str:
        for choice in self.choices:
            if choice.lower() == str(value).lower():
                return choice
        raise ValueError(f"{value!r} is not one of {', '.join(self.choices)}")


@dataclass(frozen=True)
class Integer(OptionType):
    minimum: int
    maximum: int
    metavar: str = "N"

    def parse_value(self, value: Any) -> int:
        match = re.fullmatch(r"\s*([0-9]{1,18})(\.0)?\s*", str(value))
        if not match or not self.minimum <= int(match[1]) <= self.maximum:
            raise ValueError(f"{value!r} is not an integer from {self.minimum} to {self.maximum}")
        return int(match[1])


@dataclass(frozen=True)
class Number(OptionType):
    """A finite, non-negative number."""

    maximum: float = math.inf
    allows_zero: bool = True
    metavar: str = "X"

    def parse_value(self, value: Any) -> float:
        try:
            number = float(value) if isinstance(value, str | Real) else math.nan
        except ValueError:
            number = math.nan
        if math.isfinite(number) and 0 <= number <= self.maximum and (number or self.allows_zero):
            return number
        lower_bound = "from 0" if self.allows_zero else "above 0"
        upper_bound = f" to {self.maximum:g}" if math.isfinite(self.maximum) else ""
        raise ValueError(f"{value!r} is not a finite number {lower_bound}{upper_bound}")


class MemorySize(OptionType):
    metavar = "SIZE"

    def parse_value(self, value: Any) -> str:
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)?\s*[MGT]i?B", str(value), re.IGNORECASE):
            raise ValueError(f"{value!r} is not a size such as 500MB or 4GB")
        return str(value)


class Nullable(OptionType):
    """Extends `inner_type` with `null_keyword`, which parses to None and so resets a setting."""

    def __init__(self, inner_type: OptionType, null_keyword: str = "auto") -> None:
        self.inner_type, self.null_keyword = inner_type, null_keyword
        self.metavar = f"{inner_type.metavar}|{null_keyword}"

    def parse_value(self, value: Any) -> Any:
        if value in (None, self.null_keyword):
            return None
        try:
            return self.inner_type.parse_value(value)
        except ValueError as error:
            raise ValueError(f"{error}, nor is it {self.null_keyword}") from error

    def format_value(self, value: Any) -> list[str]:
        return [self.null_keyword] if value is None else self.inner_type.format_value(value)


YEAR = Integer(1, 9999, "YEAR")
NAME = Text("NAME")
