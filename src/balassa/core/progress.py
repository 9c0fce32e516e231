"""Progress reporting: to `active_display` if it is set, else to a Jupyter notebook if any."""

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

type ProgressCallback = Callable[[float], None]
type ProgressDisplay = Callable[[str, float | None], AbstractContextManager[ProgressCallback]]

active_display: ContextVar[ProgressDisplay | None] = ContextVar("display", default=None)
_UPDATE_INTERVAL_SECONDS = 0.2


def track_progress(
    description: str, total: float | None = None
) -> AbstractContextManager[ProgressCallback]:
    """Show a bar, or a spinner if `total` is None. Yields a callback that adds an amount to it."""
    if display := active_display.get():
        return display(description, total)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return _track_in_notebook(description, total)
    return nullcontext(lambda amount: None)


@contextmanager
def _track_in_notebook(description: str, total: float | None) -> Iterator[ProgressCallback]:
    completed, updated_at = 0.0, time.monotonic()

    def render_bar() -> dict[str, str]:
        attributes = f' value="{completed}" max="{total}"' if total else ""
        markup = f"<progress{attributes}></progress> {html.escape(description)}"
        return {"text/html": markup, "text/plain": description}

    def advance(amount: float) -> None:
        nonlocal completed, updated_at
        completed += amount
        if time.monotonic() - updated_at > _UPDATE_INTERVAL_SECONDS:
            handle.update(render_bar(), raw=True)
            updated_at = time.monotonic()

    handle = sys.modules["IPython"].display.display(render_bar(), raw=True, display_id=True)
    try:
        yield advance
    finally:
        handle.update({"text/plain": ""}, raw=True)
