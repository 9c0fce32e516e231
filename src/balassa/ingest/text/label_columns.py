"""Dictionary encoding, so that Python handles each distinct label once."""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

from balassa.numerics.arrays import BoolArray, IntArray, take_in_blocks

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a\0"))
# Spreadsheet users protect a leading zero as ="01" or '01. Quotes after a space stay in a field.
_PROTECTED = re.compile(r"""=?"([^"]*)"|'(?!000$)([0-9A-Z]+)""")

_POWER_OF_TEN = re.compile(r"\b10(?=[³⁶⁹])")
_FOOTNOTE_MARK = re.compile(r"(?<=\d)(?: ?⁽?[⁰¹²³⁴-⁹]+[⁾)]?)+")


class LabelColumn(NamedTuple):
    """Row i holds `labels[codes[i]]`. The labels are distinct, and each is used."""

    labels: list[Any]
    codes: IntArray

    def get_label(self, row: int) -> Any:
        return self.labels[self.codes[row]]

    def list_rows(self) -> list[Any]:
        return [self.labels[code] for code in self.codes.tolist()]

    def map_labels(self, function: Callable[[Any], Hashable]) -> LabelColumn:
        """Return the column with `function` applied to each label. Equal results merge."""
        mapping = encode_labels(map(function, self.labels))
        if len(mapping.labels) == len(self.labels):
            return LabelColumn(mapping.labels, self.codes)
        if len(mapping.labels) == 1:
            return repeat_label(mapping.labels[0], len(self.codes))
        return LabelColumn(mapping.labels, take_in_blocks(mapping.codes, self.codes))

    def match_labels(self, predicate: Callable[[Any], object]) -> BoolArray:
        matches = np.array([bool(predicate(label)) for label in self.labels], dtype=bool)
        if matches.all() or not matches.any():
            return (np.ones if matches.all() else np.zeros)(len(self.codes), dtype=bool)
        return take_in_blocks(matches, self.codes)

    def take_rows(self, rows: IntArray) -> LabelColumn:
        if len(self.labels) == 1:
            return repeat_label(self.labels[0], len(rows))
        used_codes, codes = _renumber_keys(take_in_blocks(self.codes, rows), len(self.labels))
        return LabelColumn([self.labels[code] for code in used_codes.tolist()], codes)


def encode_labels(labels: Iterable[Hashable]) -> LabelColumn:
    indexes: dict[Hashable, int] = {}
    codes = [indexes.setdefault(label, len(indexes)) for label in labels]
    return LabelColumn(list(indexes), np.array(codes, dtype=np.int32))


def repeat_label(label: Hashable, row_count: int) -> LabelColumn:
    return LabelColumn([label] if row_count else [], np.broadcast_to(np.int32(0), row_count))


def concatenate_columns(columns: Sequence[LabelColumn]) -> LabelColumn:
    merged = encode_labels(label for column in columns for label in column.labels)
    if len(merged.labels) == 1:
        return repeat_label(merged.labels[0], sum(len(column.codes) for column in columns))
    mappings = np.split(merged.codes, np.cumsum([len(column.labels) for column in columns[:-1]]))
    codes = map(take_in_blocks, mappings, (column.codes for column in columns), strict=True)
    return LabelColumn(merged.labels, np.concatenate(list(codes)))


def zip_columns(columns: Sequence[LabelColumn]) -> LabelColumn:
    """Return a column whose labels are the tuples that occur in `columns`."""
    varying = [column for column in columns if len(column.labels) > 1]
    if len(varying) < 2:
        main = (varying or columns)[0]
        cycles = (islice(cycle(column.labels), len(main.labels)) for column in columns)
        return LabelColumn(list(zip(*cycles, strict=False)), main.codes)
    keys = compute_keys(varying)
    used_keys, codes = _renumber_keys(keys, int(keys.max()) + 1)
    rows = np.zeros(len(used_keys), dtype=np.int32)
    rows[codes] = np.arange(len(codes), dtype=np.int32)
    parts = [[column.labels[code] for code in column.codes[rows].tolist()] for column in columns]
    return LabelColumn(list(zip(*parts, strict=True)), codes)


def compute_keys(columns: Sequence[LabelColumn]) -> IntArray:
    """Return one integer for each row, which orders the rows as the codes of `columns` do."""
    columns = [column for column in columns if len(column.labels) > 1] or columns[:1]
    is_small = math.prod(len(column.labels) for column in columns) < 2**31
    keys: IntArray = columns[0].codes.astype(np.int32 if is_small else np.int64)
    for column in columns[1:]:
        if not is_small and int(keys.max()) * len(column.labels) >= 2**62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys *= len(column.labels)
        keys += column.codes
    return keys


def _renumber_keys(keys: IntArray, key_count: int) -> tuple[IntArray, IntArray]:
    """Return the distinct `keys` in order, and each row's index among them."""
    if key_count > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(key_count, dtype=bool)
    is_used[keys] = True
    if not is_used.all():
        keys = take_in_blocks(np.cumsum(is_used, dtype=np.int32) - 1, keys)
    return np.flatnonzero(is_used), keys


def normalize_characters(text: str) -> str:
    """Return `text` in NFKC. Superscripts, which would join a number's digits, become ^3 or *."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _FOOTNOTE_MARK.sub("*", _POWER_OF_TEN.sub("10^", text)))


def clean_text(text: str) -> str:
    """Return a cell's text without the padding and the invisible marks that saving may add."""
    if text.isascii() and text.isalnum():
        return text
    # Full-width letters and digits become plain ones, unless the text is not Latin.
    narrow = normalize_characters(text)
    text = narrow if narrow.isascii() else unicodedata.normalize("NFC", text)
    text = " ".join(text.translate(_INVISIBLE).split())
    protected = _PROTECTED.fullmatch(text)
    return (protected[1] or protected[2] or "") if protected else text
