"""Deletes datasets, series, loads and old versions, with the rows that only they use."""

from dataclasses import dataclass, field

from balassa.config.command_options import DropOptions
from balassa.core.clock import get_utc_now
from balassa.core.database import Database, Row, read_sql
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_count
from balassa.datasets.build_scope import BuildScope
from balassa.datasets.lineage import validate_drop_target
from balassa.datasets.load_repository import find_latest_load
from balassa.datasets.loads.compatibility import validate_remaining_loads
from balassa.datasets.loads.unit_change import apply_unit_change
from balassa.datasets.settings_repository import validate_owner_names

# By kind of owner. The first kind of load holds the owner's values.
_LOAD_KINDS = {"dataset": ["trade", "products"], "series": ["gdp"]}


@dataclass(frozen=True)
class DeletionPlan:
    """What a drop will delete. Planning only reads, so the user can be asked to confirm.

    `keys` maps a column to the values whose rows are deleted from every table with that column.
    A `load` that is dropped alone keeps its record, because old versions cite it as their source.
    """

    label: str
    load_count: int = 0
    keys: dict[str, list[int] | list[str]] = field(default_factory=dict)
    load: Row | None = None
    clustering_requests_of: str | None = None
    scope: BuildScope | None = None

    @property
    def description(self) -> str:
        versions = format_count(len(self.keys.get("version_id", ())), "version")
        return f"{self.label} ({format_count(self.load_count, 'load')} and {versions})"


def plan_deletion(database: Database, options: DropOptions) -> DeletionPlan:
    dataset, series = options.dataset, options.series
    validate_owner_names(database, dataset, series)
    if options.load is not None:
        return _plan_load_deletion(database, options.load)
    if options.old_versions:
        query = """select version_id from _store.versions where not is_current
            and ($dataset is null or dataset = $dataset)
            and ($series is null or series = $series)"""
        version_ids = database.fetch_column(query, dataset=dataset, series=series)
        return DeletionPlan("old versions", keys={"version_id": version_ids})
    if options.added_clusterings:
        query = """select version_id from _store.clusterings
            anti join _store.default_versions using (version_id) where series = $series"""
        version_ids = database.fetch_column(query, series=series)
        label = f"the clusterings added to {series!r}"
        return DeletionPlan(label, keys={"version_id": version_ids}, clustering_requests_of=series)
    owner, name = ("series", series) if series else ("dataset", str(dataset))
    return _plan_owner_deletion(database, owner, name, f"{owner} {name!r}")


def _plan_owner_deletion(database: Database, owner: str, name: str, label: str) -> DeletionPlan:
    if owner == "dataset":
        validate_drop_target(database, name)
    query = "select load_id, dropped_at from _store.loads where kind in $kinds and name = $name"
    loads = database.fetch_rows(query, kinds=_LOAD_KINDS[owner], name=name)
    query = f"select version_id from _store.versions where {owner} = $name"
    version_ids = database.fetch_column(query, name=name)
    return DeletionPlan(
        label,
        sum(load["dropped_at"] is None for load in loads),
        {"version_id": version_ids, "load_id": [load["load_id"] for load in loads], owner: [name]},
        # A series that loses its dataset needs growth projections without trade data.
        scope=BuildScope(result="growth") if owner == "dataset" else None,
    )


def _plan_load_deletion(database: Database, load_id: int) -> DeletionPlan:
    """Dropping the only load of a dataset or series drops that owner."""
    loads = {
        row["load_id"]: row for row in database.fetch_rows("from loads where state != 'dropped'")
    }
    if not (load := loads.pop(load_id, None)):
        raise RefusedError(
            f"There is no load {load_id} to drop. `balassa history` lists the loads.",
            code="unknown_load",
        )
    label = f"load {load_id}, {load['source']}"
    for owner, [kind, *_] in _LOAD_KINDS.items():
        remaining_owners = {row[owner] for row in loads.values() if row["kind"] == kind}
        if load["kind"] == kind and load[owner] not in remaining_owners:
            return _plan_owner_deletion(database, owner, load[owner], label)
    return DeletionPlan(label, 1, load=load, scope=BuildScope(load["dataset"], load["series"]))


def execute_deletion(database: Database, plan: DeletionPlan) -> list[str]:
    """Delete what `plan` names, and return any notices."""
    for column, keys in plan.keys.items():
        sql = read_sql("tables_with_column")
        for table in database.fetch_column(sql, column_name=column) if keys else ():
            database.execute_write(f"delete from _store.{table} where {column} in $keys", keys=keys)
    if series := plan.clustering_requests_of:
        statement = "delete from _store.clustering_requests where series = $series"
        database.execute_write(statement, series=series)
    notices = _delete_load_rows(database, plan.load) if plan.load else []
    # Loads can share an observation, so only the cells that none refers to are deleted.
    for table in ("cells", "group_cells") if plan.load_count else ():
        database.execute_write(
            f"""delete from _store.{table}
            where observation_id not in (select observation_id from _store.observations)"""
        )
    return notices


def _delete_load_rows(database: Database, load: Row) -> list[str]:
    """Delete the observations of `load`, which restores those that it replaced. Return notices."""
    load_id = load["load_id"]
    database.execute_write("delete from _store.observations where load_id = $id", id=load_id)
    statement = "update _store.loads set dropped_at = $now where load_id = $id"
    database.execute_write(statement, now=get_utc_now(), id=load_id)
    validate_remaining_loads(database, load_id)
    if load["kind"] != "trade" or load["state"] != "active":
        return []
    latest_load = find_latest_load(database, "trade", load["dataset"]) or {}
    return apply_unit_change(database, load["dataset"], load["unit"], latest_load["unit"])
