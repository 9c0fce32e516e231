"""Splits a header, a title or a label into period, flow, measure, unit and remainder."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from balassa.ingest.text.periods import Period, parse_period
from balassa.ingest.text.vocabulary import CACHE_SIZE, load_vocabulary, translate_words

EXPORT_FLOWS = ("exports", "gross exports", "domestic exports")
NATIONAL_CURRENCY = "national currency"
GDP, POPULATION, QUANTITY, RCA = "GDP", "population", "quantity", "RCA"
OTHER_INDICATOR = "another indicator"

_WORDS = load_vocabulary("statements")
VAGUE_CURRENCIES = {NATIONAL_CURRENCY, *_WORDS["vague_currencies"]}
_CURRENCY_CODES = {code.upper(): code for code in _WORDS["currency_codes"].split()}
_CURRENCIES = {**_WORDS["currencies"], **_CURRENCY_CODES, **_WORDS["vague_currencies"]}
_CAPITAL_CODES = "|".join(_WORDS["capital_codes"].split())
_CAPITAL_CODE = re.compile(rf"(?<![A-Za-z])({_CAPITAL_CODES})(?![A-Za-z])")
_FACTORS = {name: scale["factor"] for name, scale in _WORDS["scales"].items()}
_SCALES = {name: scale["pattern"] for name, scale in _WORDS["scales"].items()}
_KNOWN_WORDS = set(_WORDS["known_words"].split())


@dataclass(frozen=True)
class Tokens:
    """What a text states about values. An unstated field is empty, zero or False.

    `remainder` is the other words, and `possible_scale` those of them that may be a scale.
    """

    flow: str = ""
    measure: str = ""
    currency: str = ""
    scale: float = 0.0
    prices: str = ""
    base_year: str = ""
    is_per_capita: bool = False
    is_rate: bool = False
    remainder: str = ""
    possible_scale: str = field(default="", compare=False)
    period: Period | None = field(default=None, compare=False)

    @property
    def is_informative(self) -> bool:
        return replace(self, remainder="") != Tokens()

    @property
    def is_statement(self) -> bool:
        """Whether the text describes values and says nothing else, as "EUR million" does."""
        return self.is_informative and not self.remainder

    @property
    def is_export_amount(self) -> bool:
        """Whether nothing contradicts that the values are exports, or amounts with no flow."""
        is_ratio = self.is_rate or self.is_per_capita or self.measure == OTHER_INDICATOR
        return self.flow in ("", *EXPORT_FLOWS) and not is_ratio

    @property
    def unknown_words(self) -> list[str]:
        words = self.remainder.split()
        return [word for word in words if word not in _KNOWN_WORDS and not word.isdecimal()]

    @property
    def unscaled(self) -> Tokens:
        """What two texts must share for their values to be comparable."""
        return replace(self, scale=0, currency=self.currency_code or "")

    @property
    def currency_code(self) -> str | None:
        return "USD" if self.currency == "dollars" else self.currency or None

    @property
    def unit_text(self) -> str:
        scale = next((name for name, factor in _FACTORS.items() if factor == self.scale), "")
        return " ".join(filter(None, [self.prices, self.base_year, self.currency_code, scale]))


@lru_cache(maxsize=CACHE_SIZE)
def tokenize(text: str, *, is_title: bool = False) -> Tokens:
    """Return the tokens of `text`. A title may mention growth or shares without holding them."""
    period = parse_period(text)
    # Without this, the scale "1000" would be a year.
    words = (text if text.isdecimal() else period.remainder)[:1000]
    capital_code, words = _CAPITAL_CODE.search(words), _CAPITAL_CODE.sub(" $ ", words)
    for pattern, replacement in _WORDS["spellings"].items():
        words = re.sub(pattern, replacement, words)
    words = re.sub(_WORDS["threshold"], " ", translate_words(words))
    base_year = re.search(_WORDS["base_year"], words)

    def consume_match(patterns: Mapping[str, str], placeholder: str = "") -> str:
        """Remove the matches of all `patterns` from `words`, and return the first one's key."""
        nonlocal words
        if not _compile_words("|".join(patterns.values())).search(words):
            return ""
        keys = [key for key, pattern in patterns.items() if _compile_words(pattern).search(words)]
        for key in keys:
            words = " ".join(_compile_words(patterns[key]).sub(f" {placeholder} ", words).split())
        return keys[0]

    rate = _WORDS["rate"] if is_title else f"{_WORDS['rate']}|{_WORDS['rate_in_brief']}"
    is_rate = consume_match({"rate": rate})
    prices, currency = consume_match(_WORDS["prices"]), consume_match(_CURRENCIES, "¤")
    adjacent = re.findall(r"(\S+) (?:of )?(?=¤)", words) + re.findall(r"¤ \(? ?(\S+)", words)
    is_per_capita, scale = (
        consume_match({"per capita": _WORDS["per_capita"]}),
        consume_match(_SCALES),
    )
    flow, measure = consume_match(_WORDS["flows"]), consume_match(_WORDS["measures"])
    remainder = _compile_words(_WORDS["fillers"] + "|[¤()]").sub("", words).split()
    possible_scale = [word for word in remainder if _may_be_scale(word, adjacent)]
    return Tokens(
        flow,
        measure,
        capital_code[0] if capital_code else currency,
        _FACTORS.get(scale, 0.0),
        prices,
        (base_year[1] or base_year[2]) if base_year else "",
        bool(is_per_capita),
        bool(is_rate or re.search(_WORDS["eurostat_rate"], text)) and measure != RCA,
        " ".join(remainder),
        " ".join(possible_scale),
        period,
    )


def _may_be_scale(word: str, beside_currency: Sequence[str]) -> bool:
    pattern = _WORDS["scale_beside_currency" if word in beside_currency else "ambiguous_scale"]
    return word not in _KNOWN_WORDS and bool(re.fullmatch(pattern, word))


def merge_tokens(tokens: Iterable[Tokens]) -> Tokens:
    """Return each field's first stated value, with the remainders of all `tokens`."""
    records = [vars(item) for item in tokens]
    merged = {name: value for record in records[::-1] for name, value in record.items() if value}
    remainders = dict.fromkeys(record["remainder"] for record in records if record["remainder"])
    merged["remainder"] = " ".join(remainders)
    return Tokens(**merged)


@cache
def _compile_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)".replace("\n", ""))
