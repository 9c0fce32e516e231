"""Resolution of a source's location labels to countries, aggregates and other locations."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from balassa.reference.entities import Location, LocationStatus
from balassa.reference.gazetteer import (
    CountryEntry,
    get_gazetteer,
    get_subdivision_keys,
    normalize_name,
    split_parenthesis,
)

# Two-letter codes and bare numbers often match a country by chance, so this share must match.
_MIN_MATCH_SHARE = 0.9
# From this share of countries among the labels, an unknown label is likely an unlisted group.
_MIN_COUNTRY_SHARE = 0.8
# Countries whose two-letter state codes overlap with ISO country codes.
_FEDERATIONS = ("USA", "BRA", "CAN")
_MAX_STATE_COUNT = 70
# Names that identify a WTO file, in which "Saint Martin" is the Dutch part of the island.
_WTO_SPELLINGS = {
    "Aruba, the Netherlands with respect to",
    "Kuwait, the State of",
    "Four East Asian traders",
    "WTO Members",
}
_MISSING_CODES = {"", "-", "..", "N/A", "NULL"}
# The look-behind and the atomic group prevent quadratic backtracking on long labels.
_FOOTNOTE = re.compile(r"(\(\w\)|\[\w\]|\b\w/|(?<![.*†‡¹²³])[.*†‡¹²³]+)$")
_INCLUSION = re.compile(r"incl(\.|uding|udes)? |[&+] ", re.IGNORECASE)
_INTEGER = re.compile(r"(?>0*([0-9]+))(?:\.0*)?")


@dataclass(frozen=True)
class LocationLabel:
    """A location's identifiers in a source. `number` is a UN M49, Comtrade or BACI code."""

    code: str | None = None
    name: str | None = None
    number: int | None = None


@dataclass(frozen=True)
class ResolvedLocation:
    """`is_superseded` marks a country's former code, whose values only fill missing years."""

    location: Location
    is_aggregate: bool = False
    is_unknown: bool = False
    is_superseded: bool = False


@dataclass(frozen=True)
class _LabelMatch:
    """The gazetteer's result for one label, regardless of the source's other labels."""

    code: str
    name: str
    name_key: str
    number: str
    country: CountryEntry | None
    is_confident: bool
    has_aggregate_name: bool
    is_unallocated: bool


def resolve_locations(labels: Sequence[LocationLabel]) -> list[ResolvedLocation]:
    """Return one result per label. `labels` must be all the distinct labels of a load."""
    matches = _mark_composites([_match_label(label) for label in labels])
    non_aggregates = [match for match in matches if not _is_aggregate(match)]
    candidates = [match for match in non_aggregates if not match.is_unallocated]
    federation = _detect_federation(candidates)
    is_country_list = federation is None and _is_country_list(candidates)
    if is_country_list and any(match.name in _WTO_SPELLINGS for match in matches):
        matches = [_apply_wto_convention(match) for match in matches]
    country_count = sum(match.country is not None for match in non_aggregates)
    country_share = country_count / max(len(non_aggregates), 1)

    def get_status(match: _LabelMatch) -> LocationStatus | None:
        if not is_country_list:
            return "unallocated" if match.is_unallocated else None
        is_excluded = country_share >= _MIN_COUNTRY_SHARE and not _is_aggregate(match)
        return "unknown" if is_excluded else None

    source_locations = {
        key: Location(match.code, match.name, is_country=False, status=get_status(match))
        for key, match in _select_spellings(matches).items()
    }

    def resolve_match(match: _LabelMatch) -> ResolvedLocation:
        country, location = match.country, source_locations[match.code.casefold()]
        if not is_country_list:
            is_national_total = country is not None and country.location.code == federation
            return ResolvedLocation(location, match.has_aggregate_name or is_national_total)
        if country:
            return ResolvedLocation(country.location, is_superseded=country.is_superseded)
        is_aggregate = _is_aggregate(match)
        return ResolvedLocation(location, is_aggregate, is_unknown=not is_aggregate)

    return [resolve_match(match) for match in matches]


def find_country(text: str) -> Location | None:
    """Return the country whose code or name is `text`, or None."""
    country = _match_label(LocationLabel(name=text)).country
    return country.location if country else None


def is_national_name(name: str) -> bool:
    """Return whether `name` is a country's, in any of its languages that the aliases list."""
    return len(name) > 3 and normalize_name(name) in get_gazetteer().countries_by_name


def find_national_total(locations: Sequence[Location]) -> int | None:
    """Return the index of a country that is listed among its own subdivisions, or None."""
    keys = [normalize_name(location.name) for location in locations]
    key_set = set(keys)
    for index, key in enumerate(keys):
        entry = get_gazetteer().countries_by_name.get(key)
        if entry is None or locations[index].is_country:
            continue
        state_keys = get_subdivision_keys(entry.location.code)
        if key not in state_keys and len(state_keys & key_set) >= max(2, len(keys) / 4):
            return index
    return None


def _match_label(label: LocationLabel) -> _LabelMatch:
    """Match `label`, and retry without a parenthesis or a footnote marker, as in "Italy 2/"."""
    match = _match_exact_label(label)
    if not (match.is_confident or match.has_aggregate_name) and (
        country := _find_by_qualified_name(match.name)
    ):
        return replace(match, country=country, is_confident=True)
    code, name = (text and _FOOTNOTE.sub("", text) for text in (label.code, label.name))
    if match.country or (code, name) == (label.code, label.name):
        return match
    stripped_match = _match_exact_label(LocationLabel(code, name, label.number))
    if stripped_match.is_confident or stripped_match.has_aggregate_name:
        return replace(stripped_match, code=match.code, name=match.name)
    return match


def _find_by_qualified_name(name: str) -> CountryEntry | None:
    """Return the country before a parenthesis that repeats it or says what it includes.

    Any other parenthesis may select a part or a namesake: "China (Shanghai)", "Georgia (US)".
    """
    head, qualifier = split_parenthesis(name)
    country = get_gazetteer().countries_by_name.get(normalize_name(head)) if qualifier else None
    if country is None:
        return None
    if _INCLUSION.match(qualifier):
        return replace(country, is_superseded=True)
    synonym = _match_exact_label(LocationLabel(name=qualifier)).country
    return synonym if synonym and synonym.location == country.location else None


def _match_exact_label(label: LocationLabel) -> _LabelMatch:
    gazetteer = get_gazetteer()
    code, name = (" ".join((text or "").split()) for text in (label.code, label.name))
    number = "" if label.number is None else str(label.number)
    if code.upper() in _MISSING_CODES and (name or number):
        code = ""
    # A single identifier is tried as both code and name, regardless of its column.
    code, name = code or name or number, name or code or number
    name_key = normalize_name(name)
    integer = _INTEGER.fullmatch(code)
    by_code = gazetteer.find_by_code(integer[1] if integer else code)
    # A numeric code with a name is ignored: 512 is Afghanistan at the IMF and Oman at the UN.
    if integer and code != name:
        by_code = None
    by_name = gazetteer.countries_by_name.get(name_key)
    by_number = gazetteer.find_by_code(number)

    is_union = any(map(gazetteer.is_union, {code, name}))
    # A country's UN number takes precedence over an aggregate's name: BACI has South Africa only
    # as 711, "Southern African Customs Union".
    has_aggregate_name = is_union or (name_key in gazetteer.aggregate_names and not by_number)
    matches_code_only = by_code and not (by_name or by_number) and code != name
    if has_aggregate_name or (matches_code_only and gazetteer.is_likely_aggregate(name)):
        country = None
    elif by_name and not by_name.is_ambiguous:
        # The name takes precedence, as publishers' codes collide: CHI is Chile or Channel Islands.
        country = by_name
    else:
        country = by_code or by_number or by_name
    if country and by_number and by_number.location == country.location:
        country = replace(country, is_superseded=by_number.is_superseded)

    is_distinctive_code = len(code) > 2 and not integer
    is_confident = bool(country and (by_number or by_name or is_distinctive_code))
    is_unallocated = any(map(gazetteer.is_unallocated, {code, name}))
    return _LabelMatch(
        code, name, name_key, number, country, is_confident, has_aggregate_name, is_unallocated
    )


def _mark_composites(matches: Sequence[_LabelMatch]) -> list[_LabelMatch]:
    """Return `matches`, with a composite name marked as an aggregate if a member is also listed."""
    keys = {key for match in matches for key in (match.name_key, match.code.casefold())}
    members_by_composite = get_gazetteer().members_by_composite
    composites = {name for name, members in members_by_composite.items() if members & keys}
    return [
        replace(match, country=None, has_aggregate_name=True)
        if normalize_name(_FOOTNOTE.sub("", match.name)) in composites
        else match
        for match in matches
    ]


def _is_aggregate(match: _LabelMatch) -> bool:
    """Return whether the label is an aggregate, assuming that the source lists countries."""
    if match.country:
        return False
    texts = {match.code, match.name, match.number} - {""}
    return match.has_aggregate_name or any(map(get_gazetteer().is_likely_aggregate, texts))


def _is_country_list(matches: Sequence[_LabelMatch]) -> bool:
    confident_count = sum(match.is_confident for match in matches)
    # A short code counts only without a name: "CA" with "California" is not Canada.
    match_count = sum(
        match.is_confident or (match.country is not None and match.code == match.name)
        for match in matches
    )
    # States and provinces are often numbered from 1, and few countries have such low numbers.
    if not confident_count and all(re.fullmatch("[0-9]{1,2}", match.code) for match in matches):
        return False
    return 2 * confident_count >= len(matches) or match_count >= _MIN_MATCH_SHARE * len(matches)


def _detect_federation(matches: Sequence[_LabelMatch]) -> str | None:
    """Return the code of the country whose states `matches` are, if some also match countries."""
    country_codes = {match.country.location.code for match in matches if match.country}
    are_confident = all(match.is_confident for match in matches)
    if are_confident or not country_codes or len(matches) > _MAX_STATE_COUNT:
        return None
    for federation in _FEDERATIONS:
        states = [match for match in matches if match.name_key in get_subdivision_keys(federation)]
        has_total = federation in country_codes and len(states) < len(matches)
        # US, CA and DE are three countries; US, CA and TX are two states and their total.
        if has_total and all(state.country for state in states):
            continue
        if len(states) > 1 and len(states) + has_total >= _MIN_MATCH_SHARE * len(matches):
            return federation
    return None


def _apply_wto_convention(match: _LabelMatch) -> _LabelMatch:
    if match.name_key == normalize_name("Saint Martin") and match.code == match.name:
        return replace(match, country=get_gazetteer().find_by_code("SXM"))
    return match


def _select_spellings(matches: Iterable[_LabelMatch]) -> dict[str, _LabelMatch]:
    """Return one match per case-folded code, independent of the order of `matches`."""

    def rank_spelling(match: _LabelMatch) -> tuple[bool | str, ...]:
        code, name = match.code, match.name
        return code.islower(), code.isupper(), code, name == code, name.isupper(), name

    preferred: dict[str, _LabelMatch] = {}
    for match in matches:
        key = match.code.casefold()
        preferred[key] = min(preferred.get(key, match), match, key=rank_spelling)
    return preferred
