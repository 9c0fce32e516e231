"""Serves the application on the loopback interface, from a background thread."""

import html
import socket
import threading
import webbrowser
from typing import Any, Self

from werkzeug.serving import WSGIRequestHandler, make_server

from balassa.config.command_options import EXPLORER_PORT, ExploreOptions
from balassa.core.errors import RefusedError, Suggestion
from balassa.explorer.app import create_app
from balassa.storage.backends import Storage

_LOOPBACK = "127.0.0.1"


class _SilentHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Suppress the request log, which would flood a notebook."""


class Explorer:
    """A running explorer at `url`. It serves until `stop()`, or until Python ends."""

    def __init__(self, storage: Storage, options: ExploreOptions) -> None:
        # Werkzeug exits the process if its port is in use, so it gets an already bound socket.
        with _open_listener(options.port) as listener:
            port = listener.getsockname()[1]
            self._server = make_server(
                _LOOPBACK,
                port,
                create_app(storage),
                threaded=True,
                request_handler=_SilentHandler,
                fd=listener.fileno(),
            )
        self.url = f"http://{_LOOPBACK}:{port}/"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True)
        self._thread.start()
        if not options.no_browser:
            # With some browsers, `webbrowser.open` blocks until they are closed.
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()

    def wait(self) -> None:
        """Block until it is stopped, or until Ctrl-C."""
        # On Windows, Ctrl-C does not interrupt a `join` without a timeout.
        while self._thread.is_alive():
            self._thread.join(0.25)

    def stop(self) -> None:
        self._server.shutdown()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"The explorer is at {self.url}" if self._thread.is_alive() else "A stopped explorer"

    def _repr_html_(self) -> str:
        link = f'<a href="{self.url}" target="_blank">{self.url}</a>'
        return html.escape(repr(self)).replace(self.url, link)


def _open_listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, EXPLORER_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _open_listener(0)
        raise RefusedError(
            f"The explorer cannot listen on port {port}: {error.strerror}.",
            [Suggestion({"port": None}, "let it find a free port")] if port else [],
            code="port_unavailable",
        ) from error
