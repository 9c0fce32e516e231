"""Checks that the loads of one dataset or series agree in classification, unit and measure."""

from itertools import combinations

from balassa.core.database import Database, Row
from balassa.core.errors import RefusedError, Suggestion
from balassa.datasets.load_repository import LoadTarget, list_active_loads
from balassa.datasets.loads.hs_revisions import are_convertible
from balassa.ingest.tidy import LoadReport
lazy from balassa.ingest.text.periods import parse_period
lazy from balassa.ingest.text.tokenizer import tokenize

# Columns of `_store.loads`, by kind. An optional one conflicts only where both loads state it.
_OPTIONAL_ATTRIBUTES = {"trade": ("measure", "prices", "scaling"), "gdp": ("currency", "prices")}
_REQUIRED_ATTRIBUTES = {"trade": ("classification", "unit"), "gdp": ("measure",)}


def validate_load_compatibility(
    database: Database, target: LoadTarget, report: LoadReport, attributes: Row
) -> None:
    """Raise if a new load's `attributes` conflict with an active load that it does not replace."""
    owner = "dataset" if target.kind == "trade" else "series"
    for load in (
        [] if target.replaces_all else list_active_loads(database, target.kind, target.name)
    ):
        if not (attribute := _find_conflicting_attribute(target.kind, load, attributes)):
            continue
        stored, incoming = load[attribute], attributes[attribute]
        suggestions = [
            Suggestion({owner: f"{target.name}_2"}, f"to load it as another {owner}"),
            Suggestion({"replace": True}, f"to replace all of {target.name!r}"),
        ]
        if attribute != "classification" and not incoming and not parse_period(stored or "").months:
            suggestions.insert(0, Suggestion({"unit": stored}, "if they are the same"))
        raise RefusedError(
            f"{report.files[0].source}: its {attribute} is {incoming or 'not stated'}, but "
            f"that of {target.name!r} is {stored or 'not stated'}.",
            suggestions,
            code="incompatible_load",
        )


def validate_title(database: Database, target: LoadTarget, title: str) -> None:
    """Raise if a table under the unknown `title` would join or replace stated exports."""
    loads = list_active_loads(database, "trade", target.name) if title else []
    if any((load["measure"] or "").startswith("exports") for load in loads):
        raise RefusedError(
            f"The title {title!r} is not understood, and may mean imports or another measure, "
            f"whereas {target.name!r} holds exports.",
            [
                Suggestion({"dataset": f"{target.name}_2"}, "to load it as another dataset"),
                Suggestion({"flow": "exports"}, "if it holds exports"),
            ],
            code="unknown_title",
        )


def validate_remaining_loads(database: Database, load_id: int) -> None:
    """Raise if dropping `load_id` has reactivated a load that conflicts with a later one."""
    loads = database.fetch_rows(
        """select distinct kind, name, classification, unit, measure, currency, scaling, prices
        from _store.active_loads where kind in ('trade', 'gdp')"""
    )
    for first, second in combinations(loads, 2):
        is_same_owner = (first["kind"], first["name"]) == (second["kind"], second["name"])
        if is_same_owner and (
            attribute := _find_conflicting_attribute(first["kind"], first, second)
        ):
            raise RefusedError(
                f"Dropping load {load_id} would restore rows of {first['name']!r} with another "
                f"{attribute} than the loads after it. Drop those first.",
                code="incompatible_remaining_loads",
            )


def _find_conflicting_attribute(kind: str, first: Row, second: Row) -> str | None:
    for attribute in (*_REQUIRED_ATTRIBUTES[kind], *_OPTIONAL_ATTRIBUTES[kind]):
        texts = [first[attribute] or "", second[attribute] or ""]
        if attribute == "classification" and are_convertible(*texts):
            continue
        normalized = {
            (tokenize(text).unscaled, parse_period(text).months)
            if attribute == "measure"
            else text.lower()
            for text in texts
        }
        # A load that names no months holds whole years, so it conflicts with one that does.
        is_partial = any(parse_period(text).months for text in texts)
        is_required = attribute in _REQUIRED_ATTRIBUTES[kind] or is_partial
        if len(normalized) > 1 and (all(texts) or is_required):
            return attribute
    return None
