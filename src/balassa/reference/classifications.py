"""Product classifications, and normalization of their codes."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from balassa.core.errors import RefusedError, UsageError
from balassa.core.formatting import quote_text

HS, SITC, WTO = "HS", "SITC", "WTO"
HS_REVISIONS = ("HS92", "HS96", "HS02", "HS07", "HS12", "HS17", "HS22")
_CLASSIFICATION_NAMES = (HS, *HS_REVISIONS, SITC, "SITC1", "SITC2", "SITC3", "SITC4")
_WTO_LABEL = "WTO product groups"
_INTEGER = re.compile(r"([0-9]+)(\.0)?")
_DOTTED_CODE = re.compile(r"([0-9]{1,4})\.([0-9]{1,6})")
_PRODUCT_CODE = re.compile(r"[0-9]{1,12}|X+|Z+|9999[A-Z]{2}")
_UNCLASSIFIED_CODE = re.compile(r"X{2,}|Z{4,}|9999([0-9A-Z]{2})*|unclassified")


@dataclass(frozen=True)
class Classification:
    """A system, revision and code length, such as HS, HS92, 4. Plain labels have no `system`."""

    system: str = ""
    revision: str = ""
    digits: int = 0

    def __str__(self) -> str:
        return (self.revision or self.system).replace("SITC", "SITC Rev.").removesuffix(" Rev.")

    @property
    def label(self) -> str:
        """The text in the `classification` column of `loads` and `datasets`."""
        if self.system in (HS, SITC):
            return f"{self} {self.digits}-digit"
        return _WTO_LABEL if self.system == WTO else "labels"

    @classmethod
    def from_label(cls, label: str) -> Classification:
        if match := re.fullmatch(r"(.+) (\d+)-digit", label):
            return replace(detect_classification(match[1]), digits=int(match[2]))
        return cls(WTO if label == _WTO_LABEL else "")


def detect_classification(text: str) -> Classification:
    """Return the classification that a header, a file name or a cell mentions, or an empty one."""
    text = text.upper()
    # Comtrade's codes are H0 to H6 and S1 to S4.
    if match := re.fullmatch(r"H([0-6])", text):
        return Classification(HS, HS_REVISIONS[int(match[1])])
    if match := re.fullmatch(r"S([1-4])|SITC\W*REV\w*?\W*([1-4])", text):
        return Classification(SITC, SITC + (match[1] or match[2]))
    if re.search(r"(?<![A-Z])(PRODUCT)?SITC", text) or text in ("SS", "ST"):
        return Classification(SITC)
    match = re.search(r"(?<![A-Z])(?:PRODUCT)?HS[ _]?(?:19|20)?(\d\d)(?![0-9])", text)
    if match and HS + match[1] in HS_REVISIONS:
        return Classification(HS, HS + match[1])
    is_hs = re.search(r"(?<![A-Z])HS(CODE|ID|PRODUCTCODE)?(?![A-Z])", text)
    return Classification(HS if is_hs else "")


def parse_classification_name(name: str) -> Classification:
    """Parse the `classification` option. SITC2 is a revision here, but a level in a header."""
    key = re.sub(r"(?<=HS)[\W_]*(19|20)(?=\d\d)|REV(ISION)?|[\W_]", "", name.upper())
    if key == "NONE":
        return Classification()
    if key not in _CLASSIFICATION_NAMES:
        raise UsageError(
            f"Unknown classification {quote_text(name)}. Choose from "
            f"{', '.join(_CLASSIFICATION_NAMES)}. For any other, such as NACE, give none.",
            code="unknown_classification",
        )
    return Classification(key.rstrip("0123456789"), key if key[-1].isdecimal() else "")


def strip_float_suffixes(labels: Collection[str]) -> dict[str, str]:
    """Map each label such as 101.0 to 101, unless another label is a decimal such as 10.1."""
    if any(re.fullmatch(r"[0-9.]+", label) and not _INTEGER.fullmatch(label) for label in labels):
        return {label: label for label in labels}
    return {label: match[1] if (match := _INTEGER.fullmatch(label)) else label for label in labels}


def split_code_and_name(label: str) -> tuple[str, str]:
    """Split a label such as "0901 Coffee". Any other label is returned with an empty name."""
    match = re.fullmatch(r"([0-9][0-9.]*)[ :–-]+([^\W\d].*)", label)
    return (match[1], match[2]) if match else (label, "")


def is_product_code(label: str) -> bool:
    return bool(_PRODUCT_CODE.fullmatch(label))


def is_classified(code: str) -> bool:
    return not _UNCLASSIFIED_CODE.fullmatch(code)


def normalize_codes(labels: Collection[str], system: str, source_name: str) -> dict[str, str]:
    """Map each label to its code in `system`, with leading zeros. Other labels are unchanged."""
    if system == HS:
        return _normalize_hs_codes(labels)
    codes = {label: _strip_separators(label) for label in labels}
    numbers = {code for code in codes.values() if code.isdecimal() and is_product_code(code)}
    if len({*map(len, numbers)}) < 2 or any(code.startswith("0") for code in numbers):
        return codes
    width = max(map(len, numbers))
    longest = [code for code in numbers if len(code) == width]
    has_parent = [any(code[:end] in numbers for end in range(2, width)) for code in longest]
    if all(has_parent) and len(longest) > 1:
        raise RefusedError(
            f"{source_name} has codes of several levels and no leading zeros, so 11 could be 11 or "
            "0011. Download it again and keep the codes as text, or keep one level.",
            code="ambiguous_code_levels",
        )
    return {label: code.zfill(width) if code in numbers else code for label, code in codes.items()}


def _strip_separators(label: str) -> str:
    if label.isdecimal():
        return label
    code = re.sub(r"(?<=[0-9])[., ](?=[0-9])", "", label).upper()
    return code if is_product_code(code) else label


def _normalize_hs_codes(labels: Collection[str]) -> dict[str, str]:
    """Also restore trailing zeros: a spreadsheet that wrote 8703.1 has cut 2709.00 to 2709."""
    codes = {label: normalize_hs_code(label) for label in labels}
    matches = [match for label in labels if (match := _DOTTED_CODE.fullmatch(label))]
    if not any(len(match[1]) % 2 or len(match[2]) % 2 for match in matches):
        return codes
    width = max(len(codes[match[0]]) for match in matches)
    codes = {label: normalize_hs_code(label.removesuffix(".0")) for label in labels}
    parents = {code[:end] for code in codes.values() for end in range(2, len(code[:width]), 2)}
    return {
        label: code.ljust(width, "0") if code.isdecimal() and code not in parents else code
        for label, code in codes.items()
    }


def normalize_hs_code(label: str) -> str:
    """Return `label` without separators, and padded with zeros to an even length if numeric."""
    if match := _DOTTED_CODE.fullmatch(label):
        return "0" * (len(match[1]) % 2) + match[1] + match[2] + "0" * (len(match[2]) % 2)
    # There is no chapter 00, so an odd length means exactly one missing zero.
    code = _strip_separators(label)
    return "0" + code if code.isdecimal() and len(code) % 2 else code
