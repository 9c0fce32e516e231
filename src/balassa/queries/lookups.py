"""Look-ups of aliases, datasets and loads."""

from balassa.core.database import Database, Row, read_sql
from balassa.queries.result import Result
from balassa.storage.backends import Storage


def list_aliases(storage: Storage) -> Result:
    with storage.open_reader(with_comments=False) as database:
        rows = database.fetch_rows(
            """select label,
            coalesce(location, if(is_kept, 'itself', 'an aggregate')) as means, location_name
            from _store.aliases order by label"""
        )
    return Result(tables={"": rows}, rows=rows)


def read_dataset(database: Database, name: str) -> Row:
    """Return the classification, unit, measure and presence of an existing dataset."""
    sql = "select classification, unit, measure, presence from datasets where dataset = $name"
    return database.fetch_rows(sql, name=name)[0]


def list_active_loads(database: Database, kind: str, name: str) -> list[Row]:
    """Return the active loads of one dataset, series or the population, oldest first."""
    return database.fetch_rows(read_sql("owner_loads"), kind=kind, name=name)
