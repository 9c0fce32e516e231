"""User-facing errors, and the suggestions that they carry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Suggestion:
    """Options to add to a refused call so that it succeeds. A value of None removes an option.

    If `command` is set, `options` are instead the arguments of that command, to be run first.
    """

    options: Mapping[str, Any]
    note: str = ""
    command: str = ""

    def __str__(self) -> str:
        """Return the suggestion in Python syntax, as an indented line."""
        keywords = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        call = f"{self.command}({keywords})" if self.command else keywords
        return f"  {call}" + (f"  # {self.note}" if self.note else "")


class RefusedError(Exception):
    """An input or a request that cannot be processed. `code` is a stable name for the cause.

    `cures` holds alternative suggestions. Python shows each as keywords, and the CLI as a command.
    """

    def __init__(self, message: str, cures: Sequence[Suggestion] = (), *, code: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.cures = list(cures)

    def __str__(self) -> str:
        return "\n".join([self.message, *map(str, self.cures)])

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls the class with `args` alone, which lacks the required keywords.
        return Exception.__new__, (type(self), self.message), vars(self)


class UsageError(RefusedError):
    """Options that are invalid or incompatible, regardless of the warehouse's contents."""
