"""Look-ups in the word lists of `data/words`."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from itertools import filterfalse
from typing import Any

from balassa.core.assets import DATA_DIRECTORY

# Above the limit on columns, since a smaller cache would miss on every pass over the headers.
CACHE_SIZE = 50_000
_WORD = re.compile(r"[^\W\d_]+|\d+|[$€£¥₹₩₽₺%=()]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@cache
def load_vocabulary(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA_DIRECTORY / "words" / f"{name}.toml").read_text(encoding="utf-8"))


def _strip_accents(text: str) -> str:
    return "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFD", text)))


TRANSLATIONS = {
    spelling: english
    for english, phrases in load_vocabulary("translations")["english"].items()
    for phrase in map(str.strip, phrases.split(","))
    for spelling in (phrase, _strip_accents(phrase) if len(phrase) > 4 else phrase)
}
_CONNECTIVES = load_vocabulary("translations")["connectives"].split(", ")
# Chinese, Japanese and Korean words need no spaces around them. The longest match is taken.
_UNSPACED = "|".join(sorted((word for word in TRANSLATIONS if word >= "\u4e00"), key=len)[::-1])


def normalize_header(text: str) -> str:
    """Return the look-up key of a header, without its case, spacing and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", text.casefold())


@lru_cache(maxsize=CACHE_SIZE)
def translate_words(text: str) -> str:
    """Return the words, numbers and signs of `text` in lower case, and in English if listed."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text.replace("İ", "I")).lower()
    words = _WORD.findall(text if text.isascii() else re.sub(_UNSPACED, r" \g<0> ", text))
    translated, index = [], 0
    while index < len(words):
        size = next((n for n in (3, 2) if " ".join(words[index : index + n]) in TRANSLATIONS), 1)
        translated.append(TRANSLATIONS.get(" ".join(words[index : index + size]), words[index]))
        index += size
    return " ".join(word for word in translated if translated == words or word not in _CONNECTIVES)


@lru_cache(maxsize=CACHE_SIZE)
def translate_header(header: str) -> str:
    """Return `translate_words(header)` without signs."""
    return " ".join(word for word in translate_words(header[:300]).split() if word.isalnum())


def matches_header(kind: str, header: str) -> bool:
    """Return whether `header` fits the pattern `kind` of `headers.toml`."""
    return bool(_compile_pattern("headers", kind).search(translate_header(header)))


def matches_label(kind: str, label: str) -> bool:
    """Return whether the whole of `label` fits the pattern `kind` of `labels.toml`."""
    return bool(_compile_pattern("labels", kind).fullmatch(label[:300]))


@cache
def _compile_pattern(vocabulary: str, kind: str) -> re.Pattern[str]:
    return re.compile(load_vocabulary(vocabulary)["patterns"][kind].replace("\n", ""), re.I)
