"""Parses numbers as people, spreadsheets and statistical offices write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balassa.core.columnar import convert_to_arrow, convert_to_numpy
from balassa.ingest.text.label_columns import (
    LabelColumn,
    clean_text,
    encode_labels,
    normalize_characters,
    repeat_label,
)
from balassa.ingest.text.vocabulary import matches_label
from balassa.numerics.arrays import BoolArray, FloatArray

_SIGN = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|JPY|CHF"
# The flag letters are Eurostat's, which exclude units such as t, kg and m.
_ANNOTATED_NUMBER = re.compile(
    rf"(?P<minus>[-+−–(]?)(?P<before>{_SIGN})? ?(?P<digits>-?[.,]?\d[\d.,'’ ]*?(?:[eE][-+]?\d+)?)"
    rf"(?P<scale>[kKMB]?) ?(?P<after>{_SIGN})?(?P<end>[-)]?)"
    r" ?(?P<flag>(?!bn|cr|eur|usd|pc|pp)[bcdefnprsuz]{1,3}|[EFPRU]|[(\[][a-zA-Z]{1,3}[)\]]|[*†]+)?"
)
_EXPONENTS = {"": "", "k": "e3", "K": "e3", "M": "e6", "B": "e9"}
# A number with the decimal mark D and the thousands separator T. A space has become _.
_NUMBER = (
    r"^[-+]?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:[T_][0-9]{2,3})*[T_][0-9]{3})(?:[D][0-9]*)?|[D][0-9]+)"
    r"(?:[eE][-+]?[0-9]+)?$"
)
_WITH_POINT, _WITH_COMMA = (_NUMBER.translate(str.maketrans("DT", marks)) for marks in (".,", ",."))


class Annotation(NamedTuple):
    """The non-numeric content of a value cell.

    `kind` is empty, flag, currency, suppressed, text, ambiguous or other separator.
    """

    kind: str = ""
    text: str = ""


def parse_numbers(
    columns: Sequence[pa.ChunkedArray], decimal: str | None, *, presume_point: bool
) -> tuple[FloatArray, LabelColumn]:
    """Return the numbers in `columns`, with NaN where there is none, and their annotations.

    Only columns of text are parsed. `decimal` is point, comma, or None to infer it.
    """
    chunks = [chunk for column in columns for chunk in column.chunks]
    cells = pa.chunked_array([chunk for chunk in chunks if chunk.type == pa.string()], pa.string())
    with suppress(pa.ArrowInvalid):
        values = convert_to_numpy(chunks, np.float64)
        # A value such as 1234 shows that points do not separate thousands.
        has_point = decimal == "point" or (not decimal and presume_point and (values >= 1000).any())
        is_certain = has_point or not pc.any(pc.match_substring(cells, ".")).as_py()
        if is_certain and not np.isinf(values).any():
            return values, repeat_label(Annotation(), len(values))
    encoded = cells.fill_null(convert_to_arrow([""])[0]).combine_chunks().dictionary_encode()
    parsed, annotations = _parse_texts(encoded.dictionary, decimal, presume_point)
    is_text = np.repeat([chunk.type == pa.string() for chunk in chunks], [*map(len, chunks)])
    values, codes = np.empty(len(is_text)), np.zeros(len(is_text), dtype=np.int32)
    typed_chunks = [chunk for chunk in chunks if chunk.type != pa.string()]
    values[~is_text] = convert_to_numpy(typed_chunks, np.float64)
    indexes = np.from_dlpack(encoded.indices)
    values[is_text], codes[is_text] = parsed[indexes], annotations.codes[indexes]
    is_infinite = np.isinf(values)
    codes[is_infinite], values[is_infinite] = len(annotations.labels), np.nan
    return values, LabelColumn([*annotations.labels, Annotation("text", "inf")], codes)


def _parse_texts(
    cells: pa.Array, decimal: str | None, presume_point: bool
) -> tuple[FloatArray, LabelColumn]:
    cells = pc.utf8_trim_whitespace(cells)
    is_irregular = ~_match_texts(cells, f"{_WITH_POINT}|{_WITH_COMMA}")
    mask = convert_to_arrow(is_irregular)
    split = [split_annotation(text) for text in cells.filter(mask).to_pylist()]
    texts = pc.replace_with_mask(cells, mask, convert_to_arrow([digits for digits, _ in split]))
    annotations = dict(zip(np.flatnonzero(is_irregular), (pair[1] for pair in split), strict=True))
    fits_point, fits_comma = _match_texts(texts, _WITH_POINT), _match_texts(texts, _WITH_COMMA)
    decimal = decimal or _infer_decimal_mark(texts, fits_point, fits_comma, presume_point)
    is_number = fits_comma if decimal == "comma" else fits_point
    if decimal is None:
        is_number = is_number & ~(fits_comma & _match_texts(texts, "[.,]"))
    for row in np.flatnonzero(~is_number & _match_texts(texts, ".")):
        kind = "other separator" if decimal else "ambiguous"
        is_numeric = fits_point[row] or fits_comma[row]
        annotations[row] = Annotation(kind if is_numeric else "text", str(cells[row]))
    texts = texts.filter(convert_to_arrow(is_number))
    texts = pc.replace_substring_regex(texts, "[_.]" if decimal == "comma" else "[_,]", "")
    values = np.full(len(cells), np.nan)
    values[is_number] = convert_to_numpy(pc.replace_substring(texts, ",", "."), np.float64)
    encoded = encode_labels([Annotation(), *annotations.values()])
    codes = np.zeros(len(cells), dtype=np.int32)
    codes[list(annotations)] = encoded.codes[1:]
    return values, LabelColumn(encoded.labels, codes)


def _infer_decimal_mark(
    texts: pa.Array, fits_point: BoolArray, fits_comma: BoolArray, presume_point: bool
) -> str | None:
    """Return the mark that cells such as 2.5 or 1.000.000 prove, unless they may be typos."""
    points, commas = (fits_point & ~fits_comma).sum(), (fits_comma & ~fits_point).sum()
    decimal = "comma" if commas > points else "point" if points or presume_point else None
    ambiguous = fits_point & fits_comma & _match_texts(texts, "," if commas > points else r"\.")
    # 624 beside 1.934 suggests thousands, since a list of decimals has few integers.
    integers, proofs = _match_texts(texts, "^[1-9][0-9]{0,2}$").sum(), int(max(points, commas))
    is_doubtful = ambiguous.sum() > proofs and integers >= max(proofs, presume_point)
    return None if is_doubtful and not _match_texts(texts, "^-?[0-9]{4}").any() else decimal


def split_annotation(cell: str) -> tuple[str, Annotation]:
    """Return the digits of `cell`, with _ for a space between thousands, and its annotation."""
    text = clean_text(normalize_characters(cell)).removeprefix("'")
    if matches_label("blank", text):
        return "", Annotation()
    match = _ANNOTATED_NUMBER.fullmatch(text) if len(text) < 60 else None
    if not match or (match["minus"] == "(") != (match["end"] == ")"):
        return "", Annotation("suppressed" if matches_label("suppressed", text) else "text", text)
    minus = "-" if match["minus"].strip("+") or match["end"] else ""
    digits = minus + re.sub("['’ ]", "_", match["digits"].strip()) + _EXPONENTS[match["scale"]]
    if sign := match["before"] or match["after"]:
        return digits, Annotation("currency", sign)
    flag = match["flag"]
    return digits, Annotation("flag", flag.strip("()[]")) if flag else Annotation()


def are_mostly_numbers(texts: Sequence[str]) -> bool:
    """Return whether at least half of the `texts` that are not blank or suppressed are numbers."""
    split = [split_annotation(text) for text in texts if not text.replace(".", "", 1).isdecimal()]
    others = [annotation for digits, annotation in split if not digits]
    number_count = len(texts) - len(others)
    # A letter marks suppression only among numbers: a column of A, B and C holds labels.
    words = (kind == "text" or (not number_count and text.isalpha()) for kind, text in others)
    return number_count >= sum(words)


def _match_texts(texts: pa.Array, pattern: str) -> BoolArray:
    return convert_to_numpy(pc.match_substring_regex(texts, pattern), np.uint8).astype(bool)
