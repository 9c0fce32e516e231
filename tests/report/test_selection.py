"""Which dataset, year and projection a page shows."""

import shlex

import numpy as np
import pandas as pd
from harness import assert_refusal, generate_exports, generate_trade, raises_refusal, to_long_table
from page_harness import generate_gdp, serve_explorer

from balassa import Warehouse

LOCATIONS = [f"place{index:03}" for index in range(20)]


def get_page(warehouse, path):
    with serve_explorer(warehouse) as client:
        return client.get_html(path)


def test_the_year_never_changes_the_dataset(balassa):
    balassa.load_trade(generate_trade(1, [2019], products=30), dataset="fine")
    balassa.load_trade(generate_trade(2, [2018, 2019], products=10), dataset="coarse")
    balassa.load_gdp(generate_gdp(LOCATIONS, [2018, 2019]))
    output = balassa.directory / "report.html"
    message = balassa.run_refused(
        "report", "--location", "place003", "--year", 2018, "--output", output
    )
    assert_refusal(message, "year_not_found", "“fine”", 2018)
    assert not output.exists()
    arguments = shlex.split(message.splitlines()[-1].replace("\\", "/"))
    balassa.run(*arguments[arguments.index("report") :])
    assert "From the dataset “coarse”" in output.read_text("utf-8")

    warehouse = Warehouse(balassa.path)
    with raises_refusal("year_not_found", "dataset='coarse'"):
        warehouse.figure("eci_ranking", year=2018)
    page = get_page(warehouse, "location/place003?year=2018")
    assert "From the dataset “fine”" in page
    assert "For 2018, choose another dataset: “coarse”. Its charts show 2019." in page


def test_the_year_never_changes_the_series(balassa):
    balassa.load_gdp(generate_gdp(LOCATIONS, [2019]), series="first")
    balassa.load_gdp(generate_gdp(LOCATIONS, [2018]), series="second")
    output = balassa.directory / "report.html"
    message = balassa.run_refused("report", "--year", 2018, "--output", output)
    assert_refusal(message, "year_not_found", "--series second")


def test_the_default_year_has_ranks_even_for_a_location_without_a_score():
    """All RCAs are 1 in 2020, so it has no ECI. The first location has no exports in 2019."""
    exports = generate_exports(1)
    exports[0] = 0
    warehouse = Warehouse()
    trade = pd.concat([to_long_table(exports, 2019), to_long_table(np.ones(exports.shape), 2020)])
    warehouse.load_trade(trade, dataset="trade")
    for path in ("", "location/place000", "location/place001", "product/good001"):
        assert '<option value="2019" selected>' in get_page(warehouse, path)


def test_a_discontinued_product_opens_on_its_last_year():
    trade = generate_trade(1, [2018, 2019, 2020])
    warehouse = Warehouse()
    warehouse.load_trade(trade.query("year < 2020 or product != 'good003'"), dataset="trade")
    page = get_page(warehouse, "product/good003")
    assert "lists good003 only in 2018-2019. Its charts show 2019." in page
    assert "Who has it, 2019" in page


def test_a_split_group_opens_on_a_year_that_lists_it(shared_data):
    warehouse = Warehouse()
    warehouse.load_trade(shared_data / "wto/bulk_1948_2023.zip", dataset="wto", no_build=True)
    page = get_page(warehouse, "product/MACH")
    assert "lists Chemicals only in 1990-1999. Its charts show 1999." in page
    assert "Who exports it, 1999" in page


def test_an_expired_projection_is_replaced_by_one_without_trade():
    warehouse = Warehouse()
    warehouse.load_gdp(generate_gdp(LOCATIONS, range(1995, 2021)), series="income", horizon=2)
    warehouse.load_trade(generate_trade(1, range(2000, 2005), locations=20), dataset="trade")
    assert set(warehouse.table("growth_projections").year) == {2004, 2020}
    [error] = warehouse.query(
        "select mae from growth_backtest_summary where dataset is null and model = 'projection'"
    ).mae
    page = get_page(warehouse, "location/place003")
    assert "from 2020 to 2022" in page and f"missed by {100 * error:.2f} points" in page
