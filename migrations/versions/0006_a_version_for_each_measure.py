"""Reflections, fitness, the product space and intervals leave ECI's version for their own."""

from alembic import op
from balassa.warehouse.migrating import add_columns
from sqlalchemy import Double, Integer, String

revision = "0006"
down_revision = "0005"

TABLES = {
    "reflections": ("reflections", "product_reflections"),
    "fitness": ("fitness", "product_fitness", "fitness_diagnostics"),
    "product_space": ("product_space",),
    "intervals": ("eci_intervals",),
}


def upgrade() -> None:
    add_columns("eci_diagnostics", ubiquity_correlation=Double)
    add_columns("result_exclusions", product_id=Integer)
    add_columns("baskets", known_population=Double)
    _separate_definitions()
    _name_locations("reflections")
    _name_locations("fitness")
    _name_locations("eci_intervals", eci=Double, eci_rank=Integer)
    for result, tables in TABLES.items():
        _split_off(result, tables)


def _separate_definitions() -> None:
    """Fingerprints are made another way now. NULL marks a version that agreed with its rows."""
    for table in ("versions", "planned_versions"):
        add_columns(table, definition=Integer)
    op.execute(
        """update _store.versions set definition = 1, fingerprint = case
            when is_current and (subject, fingerprint) in (
                select (subject, fingerprint) from _store.planned_versions
            ) then null else fingerprint
        end"""
    )


def _name_locations(table: str, **scores: type[Double] | type[Integer]) -> None:
    """These tables took what they show of a location from the ECI of the same version."""
    columns = {"location": String, "location_name": String, **scores}
    add_columns(table, **columns)
    op.execute(
        f"""update _store.{table} as own set {", ".join(f"{name} = e.{name}" for name in columns)}
        from _store.eci as e
        where own.version_id = e.version_id and own.location_index = e.location_index"""
    )
    op.execute(f"alter table _store.{table} drop column location_index")


def _split_off(result: str, tables: tuple[str, ...]) -> None:
    """Each keeps the number that it had. Definition 0 has the next build solve it again."""
    offset = op.get_bind().exec_driver_sql("select max(version_id) from _store.versions").scalar()
    if offset is None:
        return
    solved = f"version_id in (select version_id from _store.{tables[0]})"
    op.execute(
        f"""insert into _store.versions select * replace (
            version_id + {offset} as version_id,
            '["{result}"' || subject[length('["complexity"') + 1:] as subject,
            '{result}' as result,
            0 as definition
        ) from _store.versions where {solved}"""
    )
    op.execute(
        f"""insert into _store.version_loads
        select version_id + {offset}, load_id from _store.version_loads where {solved}"""
    )
    for table in tables:
        op.execute(f"update _store.{table} set version_id = version_id + {offset}")
