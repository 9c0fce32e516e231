"""In-process readers-writer lock for one database path. File locks cover other processes."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

_READER_TIMEOUT_SECONDS = 60


class ReadWriteLock:
    """`write_lock` serializes writers, who block readers only within `exclude_readers`."""

    def __init__(self) -> None:
        self.write_lock = threading.RLock()
        self._entry_lock = threading.Lock()
        self._counts_changed = threading.Condition()
        self._read_counts: Counter[int] = Counter()

    @contextmanager
    def register_reader(self) -> Iterator[None]:
        thread_id = threading.get_ident()
        # A thread that is reading already must not queue behind a writer that waits for it.
        entry_lock = nullcontext() if self._read_counts[thread_id] else self._entry_lock
        with entry_lock, self._counts_changed:
            self._read_counts[thread_id] += 1
        try:
            yield
        finally:
            with self._counts_changed:
                self._read_counts -= Counter([thread_id])
                self._counts_changed.notify_all()

    @contextmanager
    def exclude_readers(self) -> Iterator[None]:
        """Block new reads, and wait with a timeout for those of other threads to finish."""
        this_thread = {threading.get_ident()}
        with self._entry_lock:
            with self._counts_changed:
                self._counts_changed.wait_for(
                    lambda: self._read_counts.keys() <= this_thread, _READER_TIMEOUT_SECONDS
                )
            yield


_locks_by_path: dict[Path, ReadWriteLock] = {}


def get_path_lock(resolved_path: Path) -> ReadWriteLock:
    return _locks_by_path.setdefault(resolved_path, ReadWriteLock())
