"""The explorer's request handlers. Each selects a scope, and renders the report's sections."""

from dataclasses import replace
from typing import Any

from flask import redirect, request
from flask.typing import ResponseReturnValue

from balassa.config.command_options import ChartOptions
from balassa.core.errors import RefusedError
from balassa.explorer import search
from balassa.explorer.links import UrlBuilder, split_locations
from balassa.queries.cache import QueryCache
from balassa.queries.entities import Entity, list_locations, resolve_locations
from balassa.report import contents, summaries
from balassa.report.charts.basket import fetch_similar_locations
from balassa.report.charts.rankings import fetch_eci_ranking
from balassa.report.renderer import Page, build_search_index, load_template, render_page
from balassa.report.scope import Scope
from balassa.report.selection import select_product, select_scope

_MAX_COMPARED = 8
_SCOPE_PARAMETERS = ("dataset", "series", "year")
_MENU = {"/": "World", "/products": "Products", "/compare": "Compare", "/income": "Income"}


def show_world(cache: QueryCache) -> ResponseReturnValue:
    scope = _select_request_scope(cache)
    if not scope.dataset:
        return show_income(cache)
    title = f"{scope.terms.locations.capitalize()} by economic complexity"
    page = Page(title, contents.WORLD, summaries.summarize_world)
    return _render_charts(_filter_notes(scope, "dataset"), page)


def show_products(cache: QueryCache) -> ResponseReturnValue:
    scope = _drop_series(_select_request_scope(cache))
    if not scope.dataset:
        return render_help("No trade is loaded", "`balassa load trade FILE` adds it.", scope)
    title = f"{scope.terms.products.capitalize()} by complexity"
    return _render_charts(scope, Page(title, contents.PRODUCTS))


def show_income(cache: QueryCache) -> ResponseReturnValue:
    scope = _select_request_scope(cache)
    if not scope.series:
        return render_help("No GDP is loaded", "`balassa load gdp FILE` adds it.", scope)
    page = Page(f"Income across {scope.gdp_terms.locations}", contents.INCOME)
    return _render_charts(_filter_notes(replace(scope, dataset=None), "series"), page, scope)


def show_location(cache: QueryCache, code: str) -> ResponseReturnValue:
    if not (location := search.find_location(cache, code)):
        return _render_not_found(cache, "location", code)
    scope = _select_request_scope(cache, location=code)
    similar = fetch_similar_locations(scope).rows.other_location.head(3)
    page = Page(location.name, contents.LOCATION, summaries.summarize_location)
    return _render_charts(scope, page, comparisons={"Compare": [location.code, *similar]})


def show_product(cache: QueryCache, code: str) -> ResponseReturnValue:
    scope = _drop_series(_select_request_scope(cache))
    product = search.find_product(scope, code)
    if not product and (dataset := search.find_dataset_with_product(scope, code)):
        note = f"The dataset “{scope.dataset}” has no {code}. “{dataset}” has."
        scope = _drop_series(_select_request_scope(cache, dataset=dataset))
        scope.notes["product"] = note
        product = search.find_product(scope, code)
    if not product:
        return _render_not_found(cache, scope.terms.product, code)
    scope = select_product(
        scope, product, ChartOptions.parse_keywords(_get_scope_parameters()).year
    )
    [sector] = scope.products.sector[scope.products["product"] == product.code].fillna("")
    subtitle = " · ".join(filter(None, (product.code * (product.code != product.name), sector)))
    page = Page(product.name, contents.PRODUCT, summaries.summarize_product, subtitle)
    return _render_charts(scope, page)


def show_comparison(cache: QueryCache) -> ResponseReturnValue:
    known_labels = {label for row in list_locations(cache) for label in (row.code, row.name)}
    labels = split_locations(",".join(request.args.getlist("locations")), known_labels)
    if len(labels) > _MAX_COMPARED:
        message = f"A comparison takes up to {_MAX_COMPARED} locations, not {len(labels)}."
        raise RefusedError(message, code="too_many_locations")
    scope = _select_request_scope(cache, *resolve_locations(cache, labels))
    if scope.compared:
        return _render_charts(scope, Page("A comparison", contents.COMPARISON))
    subtitle = f"Add up to {_MAX_COMPARED} locations to see them side by side."
    leaders = list(fetch_eci_ranking(scope).rows.location.head(3))
    comparisons = {"Start with the leaders": leaders} if leaders else {}
    return _render_charts(scope, Page("A comparison", subtitle=subtitle), comparisons=comparisons)


def handle_search(cache: QueryCache) -> ResponseReturnValue:
    scope, text = _select_request_scope(cache), request.args.get("q", "").strip()
    urls = _create_url_builder(scope)
    if entity := search.find_location(cache, text) or search.find_product(scope, text):
        return redirect(urls.build_entity_url(entity))
    if text:
        return _render_not_found(cache, "name or code", text)
    return redirect(f"/{urls.format_query()}")


def show_unknown_path(cache: QueryCache, path: str) -> ResponseReturnValue:
    scope = _select_request_scope(cache)
    return render_help("There is no such page", f"Nothing is at /{path}.", scope), 404


def _render_not_found(cache: QueryCache, noun: str, text: str) -> ResponseReturnValue:
    scope = _select_request_scope(cache)
    suggestions = search.suggest_entities(scope, text)
    hint = "These are the nearest." if suggestions else "No name is similar to it."
    return render_help(f"There is no {noun} “{text}”", hint, scope, suggestions=suggestions), 404


def _get_scope_parameters() -> dict[str, str]:
    return {name: request.args[name] for name in _SCOPE_PARAMETERS if request.args.get(name)}


def _select_request_scope(cache: QueryCache, *compared: Entity, **overrides: str) -> Scope:
    options = ChartOptions.parse_keywords(_get_scope_parameters() | overrides)
    return select_scope(cache, options, compared, is_strict=False)


def _filter_notes(scope: Scope, kind: str) -> Scope:
    return replace(scope, notes={kind: scope.notes[kind]} if kind in scope.notes else {})


def _drop_series(scope: Scope) -> Scope:
    return _filter_notes(replace(scope, series=None), "dataset")


def _create_url_builder(scope: Scope) -> UrlBuilder:
    """Product codes are specific to a dataset, so links name it if there are several."""
    dataset = {"dataset": scope.dataset} if scope.dataset and len(scope.all_datasets) > 1 else {}
    return UrlBuilder(_get_scope_parameters() | dataset)


def _build_header_context(scope: Scope | None) -> dict[str, Any]:
    if not scope:
        return {"urls": UrlBuilder({}), "menu": _MENU, "current_path": None}
    menu = _MENU | {"/products": scope.terms.products.capitalize()}
    if scope.dataset and not scope.terms.has_countries:
        menu["/"] = "Ranking"
    return {"urls": _create_url_builder(scope), "menu": menu, "current_path": request.path}


def _render_charts(
    scope: Scope,
    page: Page,
    header_scope: Scope | None = None,
    comparisons: dict[str, list[Any]] | None = None,
) -> str:
    """`header_scope` supplies the menu and the searchable products if `scope` has no dataset.

    `comparisons` maps the text of a link to the codes of the locations that it compares.
    """
    years, year = (scope.years, scope.year) if scope.dataset else (scope.gdp_years, scope.gdp_year)
    pickers = {
        "dataset": (scope.all_datasets, scope.dataset),
        "series": (scope.all_series, scope.series),
        "year": (years[::-1], year),
    }
    return render_page(
        load_template("explorer.html", "balassa.explorer"),
        scope,
        page,
        build_search_index(header_scope or scope, all_locations=True),
        pickers={name: (options, value) for name, (options, value) in pickers.items() if value},
        comparisons=comparisons or {},
        max_compared=_MAX_COMPARED,
        **_build_header_context(header_scope or scope),
    )


def render_help(title: str, text: str, scope: Scope | None = None, **context: Any) -> str:
    """Render a page without charts. `context` may hold entity `suggestions` or shell `commands`."""
    names = build_search_index(scope, all_locations=True) if scope else {}
    return load_template("help.html", "balassa.explorer").render(
        page=Page(title, subtitle=text),
        data={"names": {"location": [], "product": []} | names, "charts": {}},
        pickers={},
        sources=[],
        **_build_header_context(scope),
        **context,
    )
