"""Exact and fuzzy search for locations and products."""

from rapidfuzz import fuzz, process, utils

from balassa.core.errors import RefusedError
from balassa.queries.cache import QueryCache
from balassa.queries.entities import Entity, extract_entities, list_locations, resolve_locations
from balassa.report.scope import Scope

_MAX_SUGGESTIONS = 12
_MIN_SIMILARITY = 70


def find_location(cache: QueryCache, text: str) -> Entity | None:
    try:
        return resolve_locations(cache, [text])[0]
    except RefusedError:
        return None


def find_product(scope: Scope, text: str) -> Entity | None:
    """Return the product whose code, or else whose name, uniquely matches `text`."""
    codes, names = scope.products["product"], scope.products.product_name
    for is_match in (codes == text, names.str.casefold() == text.casefold()):
        if is_match.sum() == 1:
            return extract_entities(scope.products[is_match], "product")[0]
    return None


def find_dataset_with_product(scope: Scope, code: str) -> str | None:
    """Return the most preferred dataset that has the product `code`."""
    rows = scope.fetch_rows("select dataset from products where product = $product", product=code)
    return next((name for name in scope.all_datasets if {"dataset": name} in rows), None)


def suggest_entities(scope: Scope, text: str) -> list[Entity]:
    """Return the entities with similar names, then the products with a similar code."""
    products = extract_entities(scope.products, "product")
    entities = [*list_locations(scope.cache), *products]
    matches = process.extract(
        text,
        [entity.name for entity in entities],
        scorer=fuzz.WRatio,
        processor=utils.default_process,
        limit=_MAX_SUGGESTIONS,
        score_cutoff=_MIN_SIMILARITY,
    )
    suggestions = [entities[index] for _, _, index in matches]
    suggestions += [product for product in products if product.code.startswith(text[:4])]
    return list(dict.fromkeys(suggestions))[:_MAX_SUGGESTIONS]
