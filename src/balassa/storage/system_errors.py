"""Translates memory, disk and interrupt errors into `RefusedError` or `KeyboardInterrupt`."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from balassa.core.errors import RefusedError


@contextmanager
def translate_system_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (MemoryError, duckdb.OutOfMemoryException) as error:
        raise RefusedError(
            "Out of memory; the warehouse is unchanged. Raise --memory, lower --threads, or "
            "load fewer years at a time.",
            code="out_of_memory",
        ) from error
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise RefusedError(
            f"{error}\nThe warehouse is unchanged. Check the permissions and the free disk "
            "space: a write needs room for a second copy of the file.",
            code="io_error",
        ) from error
    except RuntimeError as error:
        # DuckDB reports a Ctrl-C in the middle of a statement this way.
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise
