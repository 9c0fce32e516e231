"""Product codes and list members across revisions of the HS."""

from balassa.reference.classifications import HS_REVISIONS
from balassa.reference.concordances import CONCORDANCE_DIGITS, convert_code


def split_revision_prefix(member: str) -> tuple[str, str]:
    """Split a list member such as HS22:8517 into its revision ("" if it has none) and its text."""
    revision, _, text = member.partition(":")
    return (revision.upper(), text) if text and revision.upper() in HS_REVISIONS else ("", member)


def get_revision_index(revision: str) -> int:
    """Return the chronological index of an HS revision, or -1 for any other text."""
    return HS_REVISIONS.index(revision) if revision in HS_REVISIONS else -1


def compute_weights(code: str, source: str, target: str, digits: int = 0) -> dict[str, float]:
    """Return the weights of `code` of revision `source` on the codes of revision `target`.

    There are none if `target` is later. If either revision is unknown, they count as equal.
    A `digits` of 0 keeps the length of the code.
    """
    source_index, target_index = get_revision_index(source), get_revision_index(target)
    if source == target or -1 in (source_index, target_index):
        return convert_code(code, source, source, digits).weights if digits else {code: 1.0}
    if source_index < target_index:
        return {}
    return convert_code(code, source, target, digits or min(len(code), CONCORDANCE_DIGITS)).weights
