"""Index of countries and aggregates, built from pycountry's ISO 3166 and `data/locations`."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import pycountry

from balassa.core.assets import read_reference_rows
from balassa.reference.entities import Location

_WORD_REPLACEMENTS = {
    "boliv": "bolivarian",
    "dem": "democratic",
    "fed": "federal",
    "fmr": "former",
    "isds": "islands",
    "plurin": "plurinational",
    "rep": "republic",
    "st": "saint",
    "of": "",
    "the": "",
}
# BACI and Comtrade append a former state's last year to its name: "Sudan (...2011)".
_LAST_YEAR_SUFFIX = re.compile(r"\(\.\.\.\d{4}\)")
_WORD = re.compile(r"[^\W_]+")
# The OEC prefixes the ISO code with a continent code: "afago".
_OEC_ID = re.compile(r"(?:AF|AN|AS|EU|NA|OC|SA)([A-Z]{3})")


@dataclass(frozen=True)
class CountryEntry:
    """The country for one code, number or name. A code takes precedence over an ambiguous name."""

    location: Location
    is_superseded: bool = False
    is_ambiguous: bool = False


def _split_words(text: str) -> list[str]:
    """Return the case-folded words of `text`, without accents or punctuation."""
    if not text.isascii():
        with suppress(UnicodeError):  # BACI's country table is UTF-8 encoded twice.
            text = text.encode("cp1252").decode()
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _WORD.findall(_LAST_YEAR_SUFFIX.sub("", text).casefold().replace("&", " and "))


def split_parenthesis(name: str) -> tuple[str, str]:
    """Split "Ireland (Eire)" in two. A name without a trailing parenthesis has no second part."""
    head, separator, tail = name.partition("(")
    return (head.rstrip(), tail[:-1]) if separator and tail.endswith(")") else (name, "")


def normalize_name(name: str) -> str:
    """Return a look-up key that ignores case, accents, punctuation and common abbreviations."""
    return "".join([_WORD_REPLACEMENTS.get(word, word) for word in _split_words(name)])


class Gazetteer:
    """Exact-match index of countries and aggregates. Names are keyed by `normalize_name`."""

    def __init__(self) -> None:
        self._countries_by_code: dict[str, CountryEntry] = {}
        self.countries_by_name: dict[str, CountryEntry] = {}
        self._add_iso_countries()
        self._add_aliases()

        labels_by_kind = defaultdict(list)
        for table in ("aggregates", "unallocated"):
            for row in read_reference_rows(f"locations/{table}.csv"):
                labels_by_kind[row["kind"]].append(row["label"])
        self.aggregate_names = set(map(normalize_name, labels_by_kind["name"]))
        self.residual_codes = set(labels_by_kind["leftover"])
        self._aggregate_codes = {*labels_by_kind["code"], *labels_by_kind["number"]}
        self._aggregate_codes |= self.residual_codes
        self._aggregate_pattern = re.compile("|".join(labels_by_kind["pattern"]))
        self._union_pattern = re.compile("|".join(labels_by_kind["union"]))
        self._unallocated_pattern = re.compile("|".join(labels_by_kind["unallocated"]))
        self._coverage_pattern = re.compile("|".join(labels_by_kind["coverage"]))
        # A composite name denotes an aggregate only in a file that also lists one of its members.
        self.members_by_composite = {
            normalize_name(row["name"]): set(map(normalize_name, row["beside"].split(";")))
            for row in read_reference_rows("locations/wholes.csv")
        }

    def find_by_code(self, code: str) -> CountryEntry | None:
        """Return the country for a letter code, a number without leading zeros or an OEC id."""
        code = code.upper()
        oec_match = _OEC_ID.fullmatch(code)
        return self._countries_by_code.get(oec_match[1] if oec_match else code)

    def is_union(self, text: str) -> bool:
        """Return whether `text`, such as EU28, is an aggregate in any list of locations."""
        return bool(self._union_pattern.search(" ".join(_split_words(text))))

    def is_likely_aggregate(self, text: str) -> bool:
        """Return whether `text`, which matches no country, is an aggregate in a country list."""
        is_listed = text.upper() in self._aggregate_codes
        head, qualifier = split_parenthesis(text)
        # "Africa (developing only)" is a group, but "Africa (unallocated)" overlaps no country.
        if qualifier and not self.is_unallocated(qualifier):
            is_listed = normalize_name(head) in self.aggregate_names
        return is_listed or bool(self._aggregate_pattern.search(" ".join(_split_words(text))))

    def is_unallocated(self, text: str) -> bool:
        """Return whether `text` labels the values that are assigned to no location."""
        words = " ".join(_split_words(text))
        is_match = bool(self._unallocated_pattern.search(words))
        return is_match and not self._coverage_pattern.search(words)

    def _add_iso_countries(self) -> None:
        names = {row["code"]: row["name"] for row in read_reference_rows("locations/names.csv")}
        for country in pycountry.countries:
            fields = dict(country)
            code = fields["alpha_3"]
            name = names.pop(code, fields.get("common_name", fields["name"]))
            entry = CountryEntry(Location(code, name, is_country=True))
            for key in (code, fields["alpha_2"], str(int(fields["numeric"]))):
                self._countries_by_code[key] = entry
            for spelling in {name, fields["name"], fields.get("official_name", name)}:
                self._add_name(spelling, entry)
            # The IMF writes "Kingdom of Bahrain" as "Bahrain, Kingdom of".
            state_form, _, territory = fields.get("official_name", "").partition(" of ")
            if territory:
                self._add_name(f"{territory} {state_form}", entry)
        # The remaining codes are not in ISO 3166-1.
        for code, name in names.items():
            entry = CountryEntry(Location(code, name, is_country=True))
            self._countries_by_code[code] = entry
            self._add_name(name, entry)

    def _add_aliases(self) -> None:
        for row in read_reference_rows("locations/aliases.csv"):
            entry = CountryEntry(
                self._countries_by_code[row["code"]].location,
                is_superseded=row["note"] == "superseded",
                is_ambiguous=row["note"] == "ambiguous",
            )
            if row["kind"] == "name":
                self._add_name(row["alias"], entry)
            else:
                self._countries_by_code[row["alias"]] = entry

    def _add_name(self, name: str, entry: CountryEntry) -> None:
        """Index `name` and its inversion: "Korea, Republic of" also as "Republic of Korea"."""
        self.countries_by_name[normalize_name(name)] = entry
        head, comma, tail = name.partition(",")
        if comma:
            self.countries_by_name[normalize_name(f"{tail} {head}")] = entry


@cache
def get_gazetteer() -> Gazetteer:
    return Gazetteer()


@cache
def get_subdivision_keys(country_code: str) -> frozenset[str]:
    """Return the normalized names and postal codes of the subdivisions of an alpha-3 country."""
    alpha_2 = getattr(pycountry.countries.get(alpha_3=country_code), "alpha_2", None)
    states = [state for state in pycountry.subdivisions if state.country_code == alpha_2]
    return frozenset(
        normalize_name(text) for state in states for text in (state.name, state.code[3:])
    )


def is_region_name(name: str) -> bool:
    """Return whether a subdivision of any country is called `name`, as Georgia is."""
    return normalize_name(name) in {normalize_name(state.name) for state in pycountry.subdivisions}
