"""Maps relation and column names to names that an output format accepts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class NameRules:
    """`max_length` counts UTF-16 code units, as Excel and Windows do."""

    max_length: int
    is_reserved: Callable[[str], object]
    forbidden_pattern: re.Pattern[str] | None = None

    def sanitize_name(self, name: str, suffix: str = "") -> str:
        """Truncate `name` to fit `suffix`, replace forbidden characters, prefix a reserved name."""
        max_bytes = 2 * (self.max_length - len(suffix))
        name = name.encode("utf-16-le")[:max_bytes].decode("utf-16-le", errors="ignore")
        if self.forbidden_pattern:
            name = self.forbidden_pattern.sub("_", name)
        return self.sanitize_name(f"_{name}", suffix) if self.is_reserved(name) else name + suffix


def make_unique_names(names: Sequence[str], rules: NameRules) -> list[str]:
    """Return a valid name for each of `names`, unique regardless of case.

    Names that are already valid are assigned first, so a sanitized name never displaces one.
    """
    unique_names = list(names)
    used_keys: set[str] = set()
    for index, name in sorted(
        enumerate(names), key=lambda item: rules.sanitize_name(item[1]) != item[1]
    ):
        candidate, number = rules.sanitize_name(name), 1
        while candidate.upper() in used_keys:
            number += 1
            candidate = rules.sanitize_name(name, f"_{number}")
        used_keys.add(candidate.upper())
        unique_names[index] = candidate
    return unique_names
