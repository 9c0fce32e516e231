"""Collects the warnings of one call, which become its `Result.notices`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_active_notices: ContextVar[list[str] | None] = ContextVar("notices", default=None)


def add_warning(text: str) -> None:
    """Append `text` to the enclosing `collect_notices` list, if any, unless it is a duplicate."""
    notices = _active_notices.get()
    if notices is not None and text not in notices:
        notices.append(text)


@contextmanager
def collect_notices() -> Iterator[list[str]]:
    """Yield the list that `add_warning` appends to, in this thread, until the block exits."""
    notices: list[str] = []
    token = _active_notices.set(notices)
    try:
        yield notices
    finally:
        _active_notices.reset(token)
