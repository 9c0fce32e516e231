import shutil

import pytest
from harness import CliHarness, generate_trade


@pytest.fixture(scope="session")
def loaded_path(tmp_path_factory):
    """A warehouse file with one year of trade, which tests must not change."""
    balassa = CliHarness(tmp_path_factory.mktemp("loaded"))
    balassa.load_trade(generate_trade(1))
    return balassa.path


@pytest.fixture
def loaded_copy(balassa, loaded_path):
    """Start the `balassa` fixture from a copy of `loaded_path`, and return that copy's path."""
    return shutil.copyfile(loaded_path, balassa.path)
