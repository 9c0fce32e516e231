"""Conversion of HS codes to an earlier revision, or to fewer digits."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from balassa.core.assets import DATA_DIRECTORY
from balassa.core.engine import ResourceLimits, open_connection
from balassa.reference.classifications import HS_REVISIONS, is_classified, is_product_code

CONCORDANCE_DIGITS = 6
# The outcomes for a code that does not map to exactly one target code.
SPLIT, SPLIT_EQUALLY, UNLINKED = "split by weight", "split equally", "unlinked"
# Chapter 99 holds special transactions, whose codes differ between reporters.
_SPECIAL_CHAPTER = "99"


class CodeConversion(NamedTuple):
    """`weights` maps each target code to its share of the value. The shares sum to 1."""

    weights: dict[str, float]
    outcome: str | None = None


def truncate_code(code: str, digits: int) -> str:
    """Return `code` at `digits` digits. A label that is not a code becomes X repeated."""
    if not is_product_code(code):
        return "X" * max(digits, 2)
    padded = code if is_classified(code) else code.ljust(digits, code[0])
    return padded[: digits if code[0].isdecimal() else max(digits, 2)]


@cache
def convert_code(code: str, revision: str, target_revision: str, digits: int) -> CodeConversion:
    """Return the target codes of `code`. A chapter or heading weights its subheadings equally."""
    if revision == target_revision or not is_classified(code) or code.startswith(_SPECIAL_CHAPTER):
        return CodeConversion({truncate_code(code, digits): 1.0})
    # The empty code stands for a code without a concordance entry.
    subheadings = _get_subheadings(revision).get(code[:CONCORDANCE_DIGITS], [""])
    shares = dict.fromkeys(subheadings, 1 / len(subheadings))
    is_equal_split = False
    for step in HS_REVISIONS[
        HS_REVISIONS.index(revision) : HS_REVISIONS.index(target_revision) : -1
    ]:
        source_shares, shares = shares, defaultdict(float)
        for source_code, share in source_shares.items():
            links = _load_concordances()[step].get(source_code, {"": 1.0})
            # The concordance of the latest revision has no trade weights.
            is_equal_split |= step == HS_REVISIONS[-1] and len({key[:digits] for key in links}) > 1
            for target_code, weight in links.items():
                shares[target_code] += share * weight
    weights: dict[str, float] = defaultdict(float)
    for target_code, share in shares.items():
        weights[truncate_code(target_code, digits)] += share
    if len(weights) == 1:
        return CodeConversion(dict.fromkeys(weights, 1.0), UNLINKED if [*shares] == [""] else None)
    return CodeConversion(dict(weights), SPLIT_EQUALLY if is_equal_split else SPLIT)


@cache
def _load_concordances() -> dict[str, dict[str, dict[str, float]]]:
    """Return weights, keyed by revision, code, and code in the preceding revision."""
    links: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    with open_connection(ResourceLimits(threads=1)) as connection:
        for revision, code, earlier_code, weight in connection.execute(
            """select revision, code, earlier_code,
                weight / sum(weight::double) over (partition by revision, code)
            from read_parquet($path) order by revision, code, earlier_code""",
            {"path": str(DATA_DIRECTORY / "classifications" / "hs_links.parquet")},
        ).fetchall():
            links[revision].setdefault(code, {})[earlier_code] = weight
    return links


@cache
def _get_subheadings(revision: str) -> dict[str, list[str]]:
    """Return the six-digit codes of `revision`, keyed by chapter, heading and subheading."""
    subheadings = defaultdict(list)
    for code in _load_concordances()[revision]:
        for digits in (2, 4, CONCORDANCE_DIGITS):
            subheadings[code[:digits]].append(code)
    return dict(subheadings)
