"""The Flask application: routes, error pages and security headers."""

import threading
from collections.abc import Callable
from functools import cache, partial

from flask import Flask, Response, abort, request
from flask.typing import ResponseReturnValue
from plotly.offline import get_plotlyjs

from balassa.core.errors import RefusedError, UsageError
from balassa.core.shell import format_command
from balassa.explorer import pages
from balassa.explorer.cache import WarehouseCache
from balassa.explorer.pages import render_help
from balassa.report.renderer import SCRIPTS, load_template
from balassa.storage.backends import Storage
from balassa.storage.system_errors import translate_system_errors

type Handler = Callable[..., ResponseReturnValue]

_ROUTES: dict[str, Handler] = {
    "/": pages.show_world,
    "/products": pages.show_products,
    "/income": pages.show_income,
    "/compare": pages.show_comparison,
    "/search": pages.handle_search,
    "/location/<path:code>": pages.show_location,
    "/product/<path:code>": pages.show_product,
    "/<path:path>": pages.show_unknown_path,
}
_ASSETS = (*SCRIPTS, "pickers.js", "plotly.js", "page.css", "explorer.css")
_HEADERS = {
    # Plotly writes inline styles, and the PNG download loads its image from a blob.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; img-src data: blob:; "
    "style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create_app(storage: Storage) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Prevents DNS rebinding, by which another site could read the pages.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.url_map.merge_slashes = False
    # Requests are serialized: on Windows, overlapping readers would starve a writer.
    request_lock = threading.Lock()
    warehouse_cache = WarehouseCache(storage)

    def handle_request(handler: Handler, **arguments: str) -> ResponseReturnValue:
        is_open = False
        try:
            with request_lock, translate_system_errors(), warehouse_cache.open_queries() as queries:
                is_open = True
                if queries.fetch_rows("from locations limit 1"):
                    return handler(queries, **arguments)
        except UsageError as error:
            return render_help("Invalid URL", error.message.replace(" for --", " for ")), 400
        except RefusedError as error:
            if is_open:
                return render_help("This cannot be shown", error.message), 404
            if storage.path and storage.path.exists():
                return render_help("The warehouse cannot be read", error.message), 503
        return _render_empty_warehouse(storage)

    for rule, handler in _ROUTES.items():
        app.add_url_rule(rule, rule, partial(handle_request, handler))
    app.add_url_rule("/assets/<name>", view_func=_serve_asset)
    app.register_error_handler(500, _render_internal_error)
    app.after_request(_add_security_headers)
    return app


def _render_internal_error(error: Exception) -> ResponseReturnValue:
    text = "This is a bug in Balassa. The traceback is where you started the explorer."
    return render_help("Internal error", text), 500


def _add_security_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _render_empty_warehouse(storage: Storage) -> str:
    title, text = "The warehouse is empty", "It holds no trade or GDP yet."
    if not storage.path:
        hint = "Call load_trade, load_gdp or demo, and then reload this page."
        return render_help(title, f"{text} {hint}")
    prefix = format_command(["balassa", "--db", storage.path])
    commands = [f"{prefix} demo", f"{prefix} load trade FILE", f"{prefix} load gdp FILE"]
    return render_help(title, text, commands=commands)


def _serve_asset(name: str) -> ResponseReturnValue:
    if name not in _ASSETS:
        abort(404)
    mimetype = "text/css" if name.endswith(".css") else "text/javascript"
    response = Response(_read_asset(name), mimetype=mimetype)
    response.add_etag()
    return response.make_conditional(request)


@cache
def _read_asset(name: str) -> bytes:
    if name == "plotly.js":
        return str(get_plotlyjs()).encode()
    return load_template(name, "balassa.explorer").render().encode()
