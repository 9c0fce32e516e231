"""Assigns roles to a table's columns by their headers, and suggests others by their contents."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice, product

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.sources.source_table import SourceTable
from balassa.ingest.text.periods import is_year_header, parse_period, parse_year
from balassa.ingest.text.tokenizer import QUANTITY, tokenize
from balassa.ingest.text.vocabulary import (
    load_vocabulary,
    matches_header,
    normalize_header,
    translate_header,
)
from balassa.reference.location_resolver import find_country

type ColumnRoles = dict[str, int]

ROLE_KEYS = {role: keys.split() for role, keys in load_vocabulary("headers")["roles"].items()}
NOUNS = {kind: words.split() for kind, words in load_vocabulary("headers")["nouns"].items()}
_OTHER_KINDS = ("breakdown", "part_of_year", "note")
_REGION_NOUNS = (*NOUNS["subnational"], "region", "area")


class MissingColumnsError(RefusedError):
    """A table lacks required columns. It is skipped if another table of the source has them."""


def create_roles_error(
    table: SourceTable, missing_roles: Sequence[str], suggestions: Sequence[Suggestion] = ()
) -> RefusedError:
    message = (
        f"{table.name}: no column is plainly the {' or the '.join(missing_roles)}. Its headers are "
        f"{format_list(map(quote_text, table.headers), 12)}. Name the columns with --columns "
        f"{','.join(f'{role}=HEADER' for role in missing_roles)}."
    )
    if "location" in missing_roles:
        message += " If it is all of one location, name that with --location."
    return MissingColumnsError(message, suggestions, code="unidentified_columns")


def assign_roles(
    table: SourceTable,
    role_keys: Mapping[str, Sequence[str]],
    named: Mapping[str, str],
    ignored: Collection[int] = (),
) -> ColumnRoles:
    """Give each role the column that the user `named`, or else that of its most preferred key."""
    if unknown := [role for role in named if role not in role_keys]:
        message = f"{table.name} needs no {unknown[0]}. Leave it out of --columns."
        raise RefusedError(message, code="unused_column_role")
    roles = {role: get_named_column(table, header) for role, header in named.items()}
    if len(set(roles.values())) < len(roles):
        message = f"--columns gives one column of {table.name} two roles. Give each one."
        raise RefusedError(message, code="duplicate_column_role")
    # Keys as written are tried first, then in each looser spelling.
    spellings = list(
        zip(*map(_list_spellings, table.levels, table.headers, strict=True), strict=True)
    )
    for role, keys in role_keys.items():
        if role in roles:
            continue
        if not keys and (code_role := role.removesuffix("_name")) in roles:
            keys = _list_name_keys(spellings[1][roles[code_role]])
        free = sorted({*range(len(table.keys))} - {*roles.values(), *ignored})
        for spelling in spellings:
            if key := next(filter({spelling[column] for column in free}.__contains__, keys), None):
                matches = [column for column in free if spelling[column] == key]
                # "Value (2018)" and "Value (2019)" are columns of years.
                years = {parse_period(table.headers[column]).years for column in matches}
                if role != "value" or len(years) == 1:
                    roles[role] = _get_only_column(table, matches, role)
                break
    return roles


def _list_spellings(levels: Sequence[str], header: str) -> Iterator[str]:
    yield normalize_header(header)
    for text in (next(filter(None, levels[::-1]), ""), next(filter(None, levels), "")):
        key = normalize_header(text)
        for pattern, replacement in load_vocabulary("headers")["suffixes"].items():
            key = re.sub(pattern, replacement, key)
        yield key
    yield normalize_header(re.sub(load_vocabulary("headers")["unit_note"], "", header[:200]))


def _list_name_keys(code_key: str) -> list[str]:
    """Return the keys under which names may stand beside a column of codes."""
    noun = re.sub(r"(iso3code|iso3|isocode|iso|code|id)$", "", code_key)
    nouns = [noun]
    if code_key in ROLE_KEYS["product"] and re.search("hs|sitc", code_key):
        nouns += ["product", "commodity"]
    elif noun in ("", "iso3c", "iso2", "iso2c", "alpha3"):
        nouns = [*NOUNS["countries"], *NOUNS["activities"]]
    keys = [word + suffix for word in nouns for suffix in (*NOUNS["name_suffixes"], "")]
    is_known = noun in (*NOUNS["countries"], *_REGION_NOUNS, *ROLE_KEYS["partner"])
    if nouns == [noun] and not is_known and code_key in ROLE_KEYS["location"]:
        # Beside "ITL code", a column "ITL" holds the level, and "Region name" the name.
        keys[-1:-1] = [f"{word}name" for word in _REGION_NOUNS]
    return [*keys, "name"] if code_key in ROLE_KEYS["location"] else keys


def get_named_column(table: SourceTable, name: str) -> int:
    if not (columns := table.find_columns(name)):
        names = map(quote_text, map(table.get_column_name, range(len(table.keys))))
        raise MissingColumnsError(
            f"{table.name} has no column {quote_text(name)}. Choose from {format_list(names, 30)}.",
            code="column_not_found",
        )
    return _get_only_column(table, columns)


def _get_only_column(table: SourceTable, columns: Sequence[int], role: str = "") -> int:
    if any(table.get_sample(column) != table.get_sample(columns[0]) for column in columns[1:]):
        headers = [table.headers[column] for column in columns]
        can_choose = role in ("location", "product", "value", "year") and len({*headers}) > 1
        raise RefusedError(
            f"{table.name}: {' and '.join(map(quote_text, headers))} could each be meant. "
            + ("Choose one." if can_choose else "Rename one."),
            [Suggestion({"columns": {role: header}}) for header in headers if can_choose],
            code="ambiguous_column_role",
        )
    return columns[0]


def holds_years(table: SourceTable, column: int) -> bool:
    """Return whether most cells are recent years. A footer may stand below them."""
    sample = table.get_sample(column)
    years = [parse_year(text) or 0 for text in sample if text[0].isdigit() or is_year_header(text)]
    return 2 * len(years) > len(sample) and all(1900 < year < 2100 for year in years)


def holds_countries(table: SourceTable, column: int) -> bool:
    labels = set(table.get_sample(column))
    countries = [text for text in labels if not text.isdecimal() and find_country(text)]
    return 2 * len(countries) > len(labels)


def suggest_roles(
    table: SourceTable, roles: ColumnRoles, candidates: Mapping[str, Sequence[int]]
) -> list[Suggestion]:
    """Return ways to give each role of `candidates` one of its columns, the likeliest first."""
    rankings = []
    for role, columns in candidates.items():
        objections = {column: _list_objections(table, roles, role, column) for column in columns}
        ranking = sorted(columns, key=objections.__getitem__)
        # Only the columns that are as good as the best in the gravest respects are offered.
        best = (
            column for column in ranking if objections[column][:3] == objections[ranking[0]][:3]
        )
        rankings.append(list(enumerate(map(table.get_column_name, islice(best, 4)))))
    choices = sorted(product(*rankings), key=lambda choice: sum(rank for rank, _ in choice))
    names = ([name for _, name in choice] for choice in choices)
    return [
        Suggestion({"columns": dict(zip(candidates, headers, strict=True))})
        for headers in names
        if len({*headers}) == len(headers)
    ][:6]


def _list_objections(table: SourceTable, roles: ColumnRoles, role: str, column: int) -> list[int]:
    """Return what speaks against `column` for `role`, gravest first."""
    sample, words = table.get_sample(column), {*translate_header(table.headers[column]).split()}
    if role not in ("location", "product"):
        tokens = tokenize(table.headers[column])
        is_named = tokens.is_informative or "value" in words
        is_repetitive = len({*sample}) < len(sample) / 2
        is_average = matches_header("average", table.headers[column])
        is_other = not tokens.flow and tokens.measure not in ("employment", "GDP")
        return [tokens.measure == QUANTITY, is_average, not is_named, is_other, is_repetitive]
    other_role = "product" if role == "location" else "location"
    others = table.get_sample(roles[other_role]) if other_role in roles else []
    pair_count = len({*zip(sample, others, strict=False)})
    return [
        not sample or any(matches_header(kind, table.headers[column]) for kind in _OTHER_KINDS),
        bool(others) and pair_count == len({*others}) >= len({*sample}),
        not words & {*ROLE_KEYS[role], "name"},
        bool(words & {*ROLE_KEYS[other_role]}),
        holds_countries(table, column) != (role == "location"),
        all(re.fullmatch(r"[\d.,]+", text) for text in sample) and role == "location",
        len({*sample}) in (1, len(sample)),
        len({*sample}) < 4,
        -len({*sample}) if role == "location" else 0,
    ]
