import pytest
from ingest.helpers import write_file

from balassa import Warehouse


@pytest.fixture
def warehouse(tmp_path):
    """A file warehouse, which is copied from a template and so opens faster than one in memory."""
    return Warehouse(tmp_path / "warehouse.duckdb")


@pytest.fixture
def write_source(tmp_path):
    """`write_file` with a file name in `tmp_path` instead of a path."""
    return lambda content, name="t.csv", **options: write_file(tmp_path / name, content, **options)
