"""Paths of the SQL files, the migrations and the reference data."""

import csv
from pathlib import Path

# A wheel has the three directories inside the package, and a checkout has them at its root.
_WHEEL_ASSETS = Path(__file__).parents[1] / "assets"
_ASSET_ROOT = _WHEEL_ASSETS if _WHEEL_ASSETS.is_dir() else Path(__file__).parents[3]

SQL_DIRECTORY = _ASSET_ROOT / "sql"
MIGRATIONS_DIRECTORY = _ASSET_ROOT / "migrations"
DATA_DIRECTORY = _ASSET_ROOT / "data"


def read_reference_rows(name: str) -> list[dict[str, str]]:
    """Return the rows of the CSV file `name`, a path relative to `data/`."""
    with (DATA_DIRECTORY / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
