"""Entry point of the `balassa` program and of `python -m balassa`."""

import gc
import io
import signal
import sys

lazy from balassa.cli.main import main


def run_program() -> None:
    """Run the CLI. Ctrl-C exits without a traceback, also while modules are being imported."""
    was_interrupted = False

    def handle_interrupt(*_: object) -> None:
        nonlocal was_interrupted
        was_interrupted = True
        raise KeyboardInterrupt

    try:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, handle_interrupt)
        _configure_streams()
        # Imports allocate most of a command's objects and create no garbage.
        gc.set_threshold(200_000)
        main(prog_name="balassa")
    except KeyboardInterrupt, Exception:
        # An extension module may convert KeyboardInterrupt to another exception during import.
        if not was_interrupted:
            raise
        sys.exit("\nAborted!")
    finally:
        gc.freeze()  # Skips the garbage collection at interpreter shutdown.


def _configure_streams() -> None:
    """Encode redirected output as UTF-8. Windows defaults to the locale's code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


if __name__ == "__main__":
    run_program()
