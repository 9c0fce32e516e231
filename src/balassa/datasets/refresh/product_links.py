"""Links the loaded products to each dataset's own, so that no dataset needs a copy of the cells."""

from collections import Counter
from dataclasses import asdict
from functools import cache

from balassa.config.settings import PRODUCT_LISTS, DatasetSettings
from balassa.core.database import Database, Row, read_sql, transpose_rows
from balassa.datasets.lineage import SettingsByDataset, read_sorted_datasets
from balassa.datasets.products.loaded_products import LoadedProducts
from balassa.datasets.products.preconversion_filters import build_filter
from balassa.datasets.products.product_repository import register_products
from balassa.datasets.products.target_classification import resolve_classification
from balassa.datasets.refresh.context import ProductScheme, RefreshContext
from balassa.datasets.refresh.product_attributes import refresh_product_attributes
from balassa.datasets.refresh.product_filters import has_product_filter
from balassa.datasets.settings_repository import update_settings
from balassa.reference.classifications import Classification
from balassa.reference.concordances import CodeConversion, convert_code
from balassa.reference.entities import Product


def refresh_product_links(context: RefreshContext) -> None:
    """Fill `context.schemes`, store the links, and restate the product lists in the settings."""
    database = context.database
    refresh_product_attributes(context)
    context.truncate_tables("product_links", "dataset_classifications")
    datasets = read_sorted_datasets(database)
    if not (names := _list_datasets_with_schemes(database, datasets)):
        return
    first_new_id = database.get_next_id("products", "product_id")
    read_products = cache(lambda origin: _read_loaded_products(database, origin))
    for name in names:
        if rows := read_products(datasets[name].origin or name):
            context.schemes[name] = _link_dataset(context, name, datasets, rows)
    if database.get_next_id("products", "product_id") > first_new_id:
        refresh_product_attributes(context)


def _list_datasets_with_schemes(database: Database, datasets: SettingsByDataset) -> list[str]:
    """Omit the datasets that are used as loaded, which saves a scan of their cells."""
    counts = Counter(database.fetch_column("select dataset from _store.classifications"))
    references = {settings.reference for settings in datasets.values()}
    return [
        name
        for name, settings in datasets.items()
        if counts[name] > 1
        or name in references
        or has_product_filter(settings)
        or any((settings.origin, settings.to_revision, settings.unclassified))
    ]


def _read_loaded_products(database: Database, origin: str) -> list[Row]:
    return [
        row | {"classification": Classification(row["system"], row["revision"], row["digits"])}
        for row in database.fetch_rows(read_sql("products_with_cells"), origin=origin)
    ]


def _link_dataset(
    context: RefreshContext, name: str, datasets: SettingsByDataset, rows: list[Row]
) -> ProductScheme:
    database = context.database
    world = context.schemes.get(datasets[name].reference or "")
    target = resolve_classification(name, datasets, rows, world.classification if world else None)
    products = LoadedProducts(name, rows, target)
    settings = products.restate_lists(datasets[name])
    update_settings(database, DatasetSettings, name, asdict(settings))
    filters = {
        field: build_filter(products, settings, field, world.filters[field] if world else None)
        for field in PRODUCT_LISTS
    }
    is_converted = any(row["classification"] != target for row in rows)
    label = target.label if is_converted else rows[0]["label"]
    scheme = ProductScheme(target, label, is_converted, filters)
    remaining_weights = filters["without_products"].remaining_weights
    if needs_links := bool(settings.origin or is_converted or remaining_weights):
        links = transpose_rows(_build_links(rows, target, remaining_weights))
        links["product_id"] = _register_codes(database, name, scheme, links.pop("product"))
        database.append_columns("product_links", links, dataset=name)
    else:
        scheme.ids_by_code = {row["product"]: row["product_id"] for row in rows}
    if world:
        ids = _register_codes(database, name, scheme, [*world.ids_by_code])
        scheme.ids_by_reference_id = dict(zip(world.ids_by_code.values(), ids, strict=True))
    database.append_row(
        "dataset_classifications",
        dataset=name,
        classification=label,
        revision=target.revision or None,
        is_as_loaded=not (needs_links or has_product_filter(settings)),
    )
    return scheme


def _build_links(
    rows: list[Row], target: Classification, remaining_weights: dict[int, dict[str, float]]
) -> list[Row]:
    """Return one link for each loaded product in `rows` and each code of `target` that it feeds."""
    links = []
    for row in rows:
        source, code = row["classification"], row["product"]
        conversion, label = CodeConversion({code: 1.0}), None
        if source != target:
            conversion = convert_code(code, source.revision, target.revision, target.digits)
            label = f"{source.label} to {target.label if target.system else target.digits}"
        weights = remaining_weights.get(row["product_id"], conversion.weights)
        # SQL keeps a product that has no link, so a fully removed one gets a link of weight 0.
        weights = weights or dict.fromkeys([*conversion.weights][:1], 0.0)
        shared = {"loaded_product_id": row["product_id"], "conversion": label}
        links += [
            {**shared, "product": code, "weight": weight, "outcome": conversion.outcome}
            for code, weight in weights.items()
        ]
    return links


def _register_codes(
    database: Database, name: str, scheme: ProductScheme, codes: list[str]
) -> list[int]:
    """Return the id of each of `codes`, and add those that are new to `scheme.ids_by_code`."""
    ids: list[int] = register_products(
        database, name, scheme.label, [*map(Product, codes)]
    ).tolist()
    known_ids = set(scheme.ids_by_code.values())
    pairs = zip(codes, ids, strict=True)
    scheme.ids_by_code |= {code: id_ for code, id_ in pairs if id_ not in known_ids}
    return ids
