import pytest
from page_harness import browser, generated, idle_pages, open_page, serve_explorer

from balassa import Warehouse

__all__ = ["browser", "generated", "idle_pages", "open_page"]


@pytest.fixture(scope="session")
def client(generated):
    """One server for the generated warehouse, so that tests share its query cache."""
    with serve_explorer(Warehouse(generated.path, threads=2)) as client:
        yield client
