"""Rebuilds `_store.current_observations`: the latest value of each location-year, after aliases."""

from balassa.core.database import read_sql
from balassa.core.errors import RefusedError
from balassa.datasets.refresh.context import RefreshContext


def refresh_current_observations(context: RefreshContext) -> None:
    with context.register_bundled_table("former_states"):
        context.refill_from_sql("current_observations")
    for row in context.database.fetch_rows(read_sql("alias_collisions")):
        raise RefusedError(
            f"With the aliases, {row['labels']} would both be {row['location']} in "
            f"{row['name']!r} in {row['year']}. Remove the alias, or mark an aggregate.",
            code="alias_collision",
        )
