"""The tokenizer's first pass: years and parts of years, anywhere in a text."""

import re
from functools import lru_cache
from typing import NamedTuple

from balassa.ingest.text.label_columns import normalize_characters
from balassa.ingest.text.vocabulary import CACHE_SIZE, TRANSLATIONS, load_vocabulary

_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_INDEXES = {
    spelling: _MONTH_NAMES.index(english)
    for spelling, english in (*TRANSLATIONS.items(), *((name, name) for name in _MONTH_NAMES))
    if english in _MONTH_NAMES
}
_LAST_YEAR = 2200
_STATUSES = {"f": "forecast", "e": "estimate"}


def _compile_pattern(name: str) -> re.Pattern[str]:
    pattern = load_vocabulary("periods")[name].replace("MONTH", "|".join(_MONTH_INDEXES))
    return re.compile(pattern.replace("\n", ""), re.IGNORECASE)


_BARE_YEAR, _DATE, _YEAR, _PART, _OTHER_DATE, _PRICE_BASE, _FILLER = map(
    _compile_pattern, ("bare_year", "date", "year", "part", "other_date", "price_base", "filler")
)


class Period(NamedTuple):
    """The time that a text states, as written in `text`. `remainder` is the rest of that text.

    `months` are numbered from 0, and empty for a whole year. `status` is estimate or forecast.
    `day` is a date without its year.
    """

    years: tuple[int, ...] = ()
    months: tuple[int, ...] = ()
    status: str = ""
    day: str = ""
    text: str = ""
    remainder: str = ""

    @property
    def year(self) -> int | None:
        """The only year, or the first of a fiscal year such as 2019/2020."""
        is_fiscal = len(self.years) == 2 and self.years[0] + 1 == self.years[1]
        return self.years[0] if len(self.years) == 1 or is_fiscal else None


@lru_cache(maxsize=CACHE_SIZE)
def parse_period(text: str, *, has_price_base: bool = True) -> Period:
    """Return the period in `text`. Unless `has_price_base` is False, "2017 USD" states none."""
    text = normalize_characters(text)
    if (match := _BARE_YEAR.fullmatch(text)) and (year := int(re.sub(r"\D", "", match[1]))):
        return Period((year,), text=text) if year <= _LAST_YEAR else Period(remainder=text)
    if match := _DATE.fullmatch(text):
        return Period((int(match[1] or match[4]),), day=match[2] or match[3], text=text)
    remainder = masked = text[:1000]  # Some patterns take quadratic time.
    for pattern in (_OTHER_DATE, _PRICE_BASE) if has_price_base else (_OTHER_DATE,):
        masked = pattern.sub(lambda match: "#" * len(match[0]), masked)
    year_matches = list(_YEAR.finditer(masked))
    # Without a year, one month's name among other words may be a place or a verb.
    part_matches = [
        match
        for match in _PART.finditer(masked)
        if year_matches or match["last"] or not match["first"] or match[0] == text
    ]
    matches = sorted([*year_matches, *part_matches], key=re.Match.start)
    for match in reversed(matches):
        before, after = remainder[: match.start()], remainder[match.end() :]
        remainder = f"{before.rstrip('_')} {after.lstrip('_')}"
    spans = {*map(_list_months, matches)} - {()}
    months = spans.pop() if len(spans) == 1 else ()
    flag = "".join(match["flag"] or "" for match in year_matches).lower()
    return Period(
        years=tuple(sorted({int(match["year"]) for match in year_matches})),
        months=months if len(months) < 12 else (),
        status="forecast" if flag.startswith("proj") else _STATUSES.get(flag[:1], ""),
        text=" ".join(text[match.start() : match.end()].strip() for match in matches),
        remainder=" ".join(_FILLER.sub("", remainder).split()) if matches else text,
    )


def _list_months(match: re.Match[str]) -> tuple[int, ...]:
    groups = {name: text.lower() for name, text in match.groupdict().items() if text}
    if "first" in groups:
        first = _MONTH_INDEXES.get(groups["first"], 0)
        count = (_MONTH_INDEXES.get(groups.get("last", ""), first) - first) % 12 + 1
        return tuple(month % 12 for month in range(first, first + count))
    # A group's name ends in the length of its part in months. `leading` parts start the year.
    for name, text in groups.items():
        if name[-1].isdecimal():
            length = int(name[-1])
            first = 0 if name.startswith("leading") else (int(text) - 1) * length
            return tuple(range(first, first + length))
    return ()


def parse_year(text: str) -> int | None:
    """Return the year of a cell that holds a period and nothing else."""
    period = parse_period(text)
    return None if period.remainder else period.year


def is_year_header(text: str) -> bool:
    """Return whether `text` is only a period of a four-digit year. 101 is more likely a code."""
    return (parse_year(text) or 0) >= 1000


def format_months(months: tuple[int, ...]) -> str:
    """Return a range such as Jan-Jun, or "" for no month or a whole year."""
    if not 0 < len(months) < 12:
        return ""
    return f"{_MONTH_NAMES[months[0]]}-{_MONTH_NAMES[months[-1]]}".title()
