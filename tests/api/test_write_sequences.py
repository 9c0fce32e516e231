"""A warehouse's results depend on its rows and settings, not on the sequence of writes."""

import random
import shlex

import numpy as np
import pandas as pd
import pytest
from harness import CliHarness, assert_refusal, generate_exports, to_long_table
from relations import find_differences, read_results

from balassa import Warehouse
from balassa.measures import year_builder

COUNTRIES = ["ARG", "BRA", "CHN", "DEU", "FRA", "GHA", "IND", "JPN", "KEN", "MEX", "PER", "POL"]
YEARS = range(2016, 2021)
SETTINGS = {
    "presence": ["rca", "smooth"],
    "threshold": [1, 1.2],
    "window": [1, 2],
    "min_share": [0, 0.06],
    "extras": ["latest", "all"],
}
DERIVED_SETTINGS = {
    "unranked": ["Kenya"],
    "without_products": ["good003", "good01*"],
    "min_product_share": 0.03,
    "unclassified": ["good005"],
    "reference": "trade",
}
REFERENCE_SETTINGS = ("presence", "threshold", "window")


def sample_trade(rng):
    """Return random trade from only two seeds, so that loads are often duplicates."""
    years = rng.sample(YEARS, rng.randint(1, 3))
    tables = [
        to_long_table(generate_exports([rng.randint(0, 1), year]), year, COUNTRIES)
        for year in years
    ]
    trade = pd.concat(tables)
    return trade[trade.location.isin(rng.sample(COUNTRIES, rng.choice([9, 12])))]


def sample_gdp(rng):
    years = rng.sample(YEARS, rng.randint(2, 4))
    keys = pd.MultiIndex.from_product([years, COUNTRIES], names=["year", "location"])
    values = np.random.default_rng(rng.randint(0, 1)).lognormal(9, 1, len(keys))
    return pd.DataFrame({"value": values.round()}, keys).reset_index()


def select_latest_rows(tables):
    """Return each location-year from the last table that has it."""
    rows = pd.concat(table.assign(load_index=load_index) for load_index, table in enumerate(tables))
    is_last = rows.load_index == rows.groupby(["year", "location"]).load_index.transform("max")
    return rows[is_last].drop(columns="load_index")


@pytest.mark.parametrize("seed", range(4))
def test_random_write_sequence_equals_a_fresh_build(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(year_builder, "SMALL_MATRIX_CELLS", 200)
    rng = random.Random(seed)
    incremental, fresh = (
        Warehouse(tmp_path / "incremental.duckdb", threads=2),
        Warehouse(tmp_path / "fresh.duckdb"),
    )
    trade, gdp, settings, derived = {}, {}, {}, {}

    def load_rows(loads, method, rows, **name):
        options = {"no_build": rng.random() < 0.3, "replace": rng.random() < 0.15}
        loads[method(rows, **name, **options).load_id] = (rows, options["replace"])

    def derive_dataset(source, overrides):
        """Derive from the current settings of `source`, or drop the third derived dataset."""
        if len(derived) == 3:
            incremental.drop(dataset=derived.popitem()[0])
            return
        name = f"derived {len(derived)}"
        incremental.derive(name, source=source, no_build=rng.random() < 0.3, **overrides)
        derived[name] = derived.get(source, settings) | overrides | {"source": source}

    def select_active_rows(loads):
        first = max((key for key, (_, replaces) in loads.items() if replaces), default=0)
        return select_latest_rows(rows for key, (rows, _) in loads.items() if key >= first)

    for action in [
        "trade",
        "gdp",
        "derive",
        *rng.choices(["trade", "gdp", "set", "drop", "derive"], [4, 1, 3, 4, 2], k=12),
    ]:
        droppable = [loads for loads in (trade, gdp) if len(loads) > 1]
        if action == "trade":
            load_rows(trade, incremental.load_trade, sample_trade(rng), dataset="trade")
        elif action == "gdp":
            load_rows(gdp, incremental.load_gdp, sample_gdp(rng), series="income")
        elif action == "set":
            name = rng.choice(list(SETTINGS))
            settings[name] = rng.choice(SETTINGS[name])
            incremental.build(dataset="trade", years=rng.choice([None, 2018]), **settings)
        elif action == "derive":
            derive_dataset(
                rng.choice(["trade", *derived]), dict(rng.sample([*DERIVED_SETTINGS.items()], 2))
            )
        elif droppable:
            loads = rng.choice(droppable)
            loads.pop(load_id := rng.choice(list(loads)))
            incremental.drop(load=load_id)
        else:
            incremental.drop(old_versions=True)
    incremental.build()

    fresh.load_trade(select_active_rows(trade), dataset="trade", no_build=True)
    for name, overrides in derived.items():
        if overrides.get("reference"):
            overrides = {
                key: value for key, value in overrides.items() if key not in REFERENCE_SETTINGS
            }
        fresh.derive(name, no_build=True, **overrides)
    fresh.load_gdp(select_active_rows(gdp), series="income", no_build=True)
    fresh.build(dataset="trade", **settings)
    fresh.build()
    expected = read_results(fresh.path)
    assert len(expected["product_space"]) > 0
    assert find_differences(read_results(incremental.path), expected) == {}


def test_replication_script_rebuilds_the_current_results(balassa, tmp_path_factory):
    rng = random.Random(0)
    quoted_trade = (
        sample_trade(rng).replace("ARG", "-La Plata's land").rename(columns={"value": "US $"})
    )
    columns = ("--columns", "value=US $")
    balassa.load_trade(quoted_trade, *columns, "--no-build", dataset="it's; trade")
    balassa.run("alias", "--", "-La Plata's land", "ARG")
    balassa.run("load", "population", balassa.write_csv(sample_gdp(rng)), "--no-build")
    settings = ("--window", 2, "--complex-end", "Kenya")
    balassa.load_trade(sample_trade(rng), *settings, "--no-build", dataset="other")
    balassa.load_trade(sample_trade(rng), "--no-build", dataset="other")
    balassa.load_gdp(sample_gdp(rng), "--last-year", 2019, "--clusters", 3, "--no-build")
    balassa.run("drop", "--load", 4, "--yes")
    balassa.run("build", "--series", "income", "--distance", "l1")
    balassa.run("build")

    script = balassa.run("history", "--script")
    commands = [shlex.split(line)[1:] for line in script.splitlines() if not line.startswith("#")]
    replica = CliHarness(tmp_path_factory.mktemp("replica"))
    for arguments in commands:
        replica.run(*arguments)
    assert find_differences(read_results(replica.path), read_results(balassa.path)) == {}

    load = next(arguments for arguments in commands if arguments[:2] == ["load", "trade"])
    quoted_trade.iloc[1:].to_csv(load[2], index=False)
    assert_refusal(replica.run_refused(*load), "checksum_mismatch", "checksum")
