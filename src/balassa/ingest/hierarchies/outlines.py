"""Which labels contain which others, by their indentation and their codes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from balassa.core.assets import read_reference_rows
from balassa.ingest.hierarchies.label_tree import Outline

_PART = r"(?:[A-Z]{0,3}[0-9][0-9A-Z.]*|[A-Z]{1,3})"
_CODE = rf"{_PART}(?:(?:[-–_]|, ?){_PART})*[-/]*"
# Alone, before a name as in "0901 Coffee" and "[AT11] Burgenland", or in brackets after one.
_CODE_IN_LABEL = re.compile(
    rf"(?:[A-Z]{{4,5}} (?=[0-9]))?[\[(]?({_CODE})[\])]?(?:[ :].*)?|.* [\[(]({_CODE})[\])]"
)
_RANGE = re.compile(r"([A-Z]*)([0-9]+)[-–T]\1?([0-9]+)|([A-Z]*)([A-Z])[-–]\4([A-Z])")
# A prefix that more labels have is a common word, such as the R of "R abcde", and no code.
_MAX_LABELS_PER_PREFIX = 30


def extract_code(label: str) -> str:
    return (match[1] or match[2]) if (match := _CODE_IN_LABEL.fullmatch(label[:300])) else ""


def expand_prefixes(code: str) -> list[str]:
    """Return how the codes inside `code` begin: 31, 32 and 33 for 31-33, and 11 for 11----."""
    if code.isalnum() and "T" not in code:
        return [code]
    prefixes: list[str] = []
    for part in filter(None, re.split(r"_|, ?", code.rstrip("-/").replace(".", ""))):
        match = _RANGE.fullmatch(part)
        stem, first, last, letters, start, end = match.groups("") if match else [""] * 6
        numbers = range(int(first), int(last) + 1) if 0 < len(first) == len(last) < 7 else range(0)
        span = [f"{stem}{number:0{len(first)}}" for number in numbers[:100]]
        span += [letters + chr(point) for point in range(ord(start), ord(end) + 1)] if start else []
        prefixes += span or [part]
    return prefixes


@cache
def _load_code_ranges() -> dict[str, dict[str, str]]:
    """Return, by scheme, the codes that contain codes which do not begin with them."""
    ranges: dict[str, dict[str, str]] = defaultdict(dict)
    for row in read_reference_rows("wider_codes.csv"):
        ranges[row["scheme"]][row["code"]] = row["holds"]
    return ranges


def list_outlines(
    labels: Sequence[str], indents: Mapping[int, int], is_additive: bool
) -> Iterator[tuple[list[Outline], bool]]:
    """Yield each way in which `labels` may nest as alternatives, and whether it may be chance.

    `indents` is in the order of the file.
    """
    indented = _nest_by_indentation(indents)
    # One label may have a stray space.
    yield [indented], not is_additive or sum(map(len, indented.values())) < 2
    codes = [extract_code(label) for label in labels]
    numbered = [re.fullmatch(r"([A-Z]*)([0-9]{1,9})", code) for code in codes if code]
    stems = {match[1] for match in numbered if match}
    numbers = {int(match[2]) for match in numbered if match}
    # P1 does not hold P10, nor 1000 1001. But a few codes such as 100 to 102 may well be nested.
    is_one_series = len(numbers) == len(numbered) and len(stems) == 1
    first = min(numbers) if len(numbers) > 100 else 0
    if is_one_series and len(numbers) >= 0.8 * (max(numbers) - first):
        return
    is_serial = all(match and re.fullmatch("0|[1-9].{0,3}", match[2]) for match in numbered)
    may_be_chance = (
        # AT1 and AT11 are plainly NUTS codes.
        (is_serial and min(numbers, default=0) < 10 and {*map(len, stems)} != {2})
        or not any(re.search(r"[-0-9]", code) for code in codes)
        or (not is_additive and "".join(codes).isdecimal())
    )
    schemes = _load_code_ranges()
    codes = [schemes[""].get(code, code) for code in codes]
    yield [plain := nest_by_prefix(codes)], may_be_chance
    # Sections over bare divisions, whose ranges differ between revisions.
    used = [scheme for name, scheme in schemes.items() if name and scheme.keys() & codes]
    yield [nest_by_prefix([scheme.get(code, code) for code in codes]) for scheme in used], True
    # One code in ten ends in a zero, and only sums can tell whether that makes it a parent.
    for padding in () if plain else ("000$", "0+$") if is_additive else ("000$",):
        stripped = [re.sub(padding, "", code) if len(code) > 3 else code for code in codes]
        yield [nest_by_prefix(stripped)], True


def nest_by_prefix(codes: Sequence[str]) -> Outline:
    if len({*map(len, codes)} - {0}) < 2 and not re.search(r"\W|_|\dT", "".join(codes)):
        return {}  # Plain codes of one length cannot contain one another.
    spans = {code: expand_prefixes(code) for code in {*codes}}
    owners: dict[str, list[int]] = defaultdict(list)
    for label, code in enumerate(codes):
        for prefix in spans[code]:
            owners[prefix].append(label)
    owners = {key: found for key, found in owners.items() if len(found) <= _MAX_LABELS_PER_PREFIX}

    def find_owners(code: str) -> set[int]:
        # Letters alone grow one at a time: DE holds DEA, but N does not hold NRP.
        ends = range(len(code) - 1 if code.isalpha() else 1, len(code) + 1)
        return {label for end in ends for label in owners.get(code[:end], ())}

    parents = {key: set.intersection(*map(find_owners, spans[key])) for key in spans if spans[key]}
    outline: Outline = defaultdict(list)
    for label, code in enumerate(codes):
        for parent in parents.get(code, ()):
            if spans[codes[parent]] != spans[code] or len(codes[parent]) > len(code):
                outline[parent].append(label)
    return outline


def _nest_by_indentation(indents: Mapping[int, int]) -> Outline:
    outline: Outline = defaultdict(list)
    ancestors: list[int] = []
    for label, indent in indents.items():
        ancestors = [parent for parent in ancestors if indents[parent] < indent]
        for parent in ancestors:
            outline[parent].append(label)
        ancestors.append(label)
    return outline
