"""Formatting of values for messages."""

import re
from collections.abc import Iterable

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def strip_control_characters(text: str) -> str:
    """Remove all but newlines, so that labels from a file cannot inject terminal escapes."""
    return _CONTROL_CHARACTERS.sub("", text)


def format_list(items: Iterable[object], limit: int = 8) -> str:
    """Join the first `limit` items with commas, and count the others."""
    texts = [str(item) for item in items]
    suffix = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + suffix


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[: max_length - 3]}..."


def quote_text(text: str) -> str:
    """Return the `repr` of `text`, truncated to 60 characters."""
    return repr(truncate_text(text, 60))


def format_year_ranges(years: Iterable[int]) -> str:
    """Return consecutive years as ranges, such as "1990-1993, 1995"."""
    year_set = set(years)
    firsts = sorted(year for year in year_set if year - 1 not in year_set)
    lasts = sorted(year for year in year_set if year + 1 not in year_set)
    ranges = zip(firsts, lasts, strict=True)
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)
