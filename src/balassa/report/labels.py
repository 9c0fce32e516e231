"""Formatting of numbers, labels and axis titles."""

import re
import textwrap
from collections.abc import Iterable


def format_amount(amount: float) -> str:
    """Round to an integer, or to three significant digits if `amount` is under 100."""
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def format_large_amount(amount: float) -> str:
    """Like `format_amount`, but in millions, billions or trillions where `amount` reaches them."""
    scales = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"))
    scaled = (f"{amount / scale:,.1f} {name}" for scale, name in scales if amount >= scale)
    return next(scaled, format_amount(amount))


def format_share(share: float) -> str:
    """Round to a whole percentage, without rounding a proper fraction to 0% or 100%."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 - 1e-12 else f"{share:.0%}"


def format_ordinal(number: int) -> str:
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{'th' if 11 <= number % 100 <= 13 else suffix}"


def truncate_label(label: str, max_length: int = 46) -> str:
    return label if len(label) <= max_length else f"{label[: max_length - 1].rstrip()}…"


def wrap_labels(labels: Iterable[str], width: int = 44, max_lines: int = 3) -> list[str]:
    """Insert line breaks, since Plotly does not wrap text."""
    wrapper = textwrap.TextWrapper(
        width, max_lines=max_lines, placeholder="…", break_long_words=False
    )
    return [label if len(label) <= width else wrapper.fill(label) for label in labels]


def format_gdp_title(measure: str | None, prefix: str = "GDP per head", suffix: str = "") -> str:
    """Return an axis title. The series' `measure` replaces the default `prefix` if it has one."""
    if measure and prefix == "GDP per head" and re.search("per (capita|head)", measure, re.I):
        return "\n".join(filter(None, (*wrap_labels([measure], 50, 2), suffix)))
    lines = (f"{prefix} {suffix}".strip(), measure)
    return "\n".join(truncate_label(line, 50) for line in lines if line)
