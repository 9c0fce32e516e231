"""Applies a dataset's product lists, its minimum product share and its reference's product set."""

import numpy as np

from balassa.config.settings import DatasetSettings
from balassa.core.database import Database, read_sql, transpose_rows
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_year_ranges
from balassa.datasets.lineage import SettingsByDataset
from balassa.datasets.products.product_catalog import ProductCatalog
from balassa.datasets.products.revision_codes import split_revision_prefix
from balassa.datasets.refresh import reference_world
from balassa.datasets.refresh.context import ProductScheme, RefreshContext
from balassa.datasets.settings_repository import update_settings


def has_product_filter(settings: DatasetSettings) -> bool:
    return bool(settings.without_products or settings.min_product_share or settings.reference)


def apply_product_filters(context: RefreshContext, name: str, datasets: SettingsByDataset) -> None:
    """The reference of `name`, if it has one, must already have its filters and baskets."""
    database, settings, scheme = context.database, datasets[name], context.schemes[name]
    matches = {
        "reference_product_id": np.array([*scheme.ids_by_reference_id], dtype=np.int32),
        "product_id": np.array([*scheme.ids_by_reference_id.values()], dtype=np.int32),
    }
    with database.register_columns("reference_matches", matches):
        if settings.origin:
            _inherit_attributes(database, settings.origin, scheme)
        if settings.reference:
            reference_world.copy_reference_world(context, name, settings.reference)
        removed_ids = _resolve_product_list(context, name, settings, "without_products")
        if ids := _resolve_product_list(context, name, settings, "unclassified"):
            statement = "update _store.products set is_classified = false where product_id in $ids"
            database.execute_write(statement, ids=ids)
        if has_product_filter(settings):
            _record_removed_products(context, name, settings, removed_ids)
    if has_product_filter(settings) or scheme.is_converted:
        context.insert_from_sql("filtered_totals", dataset=name)
        if settings.reference:
            reference_world.validate_reference_match(database, name, datasets)
            reference_world.delete_removed_products(database, name)
        _validate_remaining_values(database, name)


def _inherit_attributes(database: Database, origin: str, scheme: ProductScheme) -> None:
    database.execute_write(
        read_sql("inherit_origin_attributes"),
        origin=origin,
        system=scheme.classification.system,
        revision=scheme.classification.revision,
        label=scheme.label,
        ids=[*scheme.ids_by_code.values()],
    )


def _resolve_product_list(
    context: RefreshContext, name: str, settings: DatasetSettings, field: str
) -> list[int]:
    """Return the ids that the list `field` covers, and store it with codes in place of names."""
    if not (members := getattr(settings, field)):
        return []
    database, scheme = context.database, context.schemes[name]
    query = """select product_id, product, product_name, sector from _store.named_products
        where product_id in $ids"""
    rows = database.fetch_rows(query, ids=[*scheme.ids_by_code.values()])
    catalog = ProductCatalog(rows, scheme.classification.system)
    preconversion = scheme.filters[field]
    resolved_members = set(preconversion.members)
    # The links already omit the codes that --without-products removes before conversion.
    covered_codes = preconversion.covered_codes if field == "unclassified" else set()
    ids = {scheme.ids_by_code[code] for code in covered_codes & scheme.ids_by_code.keys()}
    for member in members:
        if member not in preconversion.members:
            revision, text = split_revision_prefix(member)
            canonical_members, rows = catalog.require_products(text, name, field)
            resolved_members.update([member] if revision else canonical_members)
            ids.update(row["product_id"] for row in rows)
    update_settings(database, DatasetSettings, name, {field: tuple(sorted(resolved_members))})
    return sorted(ids)


def _record_removed_products(
    context: RefreshContext, name: str, settings: DatasetSettings, listed_ids: list[int]
) -> None:
    if settings.min_product_share and settings.presence == "given":
        raise RefusedError(
            f"{name!r} holds RCA, so its products have no sizes for --min-product-share. Name them "
            "with --without-products, and clear the other with --min-product-share none.",
            code="amounts_required",
        )
    context.insert_from_sql(
        "removed_products",
        dataset=name,
        reference=settings.reference,
        listed_ids=listed_ids,
        min_share=settings.min_product_share or 0.0,
    )
    if matches := context.schemes[name].filters["without_products"].matches:
        with context.database.register_columns("filter_matches", transpose_rows(matches)):
            context.database.execute_write(read_sql("record_preconversion_removals"), dataset=name)


def _validate_remaining_values(database: Database, name: str) -> None:
    query = """select year from _store.filtered_totals as filtered
        join _store.trade_observations as loaded using (observation_id) where dataset = $name
        group by year having sum(filtered.value) = 0 and sum(loaded.value) > 0"""
    if years := database.fetch_column(query, name=name):
        raise RefusedError(
            f"{name!r} would have no values left in {format_year_ranges(years)}. Leave out fewer "
            "products with --without-products and --min-product-share.",
            code="no_values_left",
        )
