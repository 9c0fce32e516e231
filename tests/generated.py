"""A warehouse of the generated sample, labelled as an upgrade labels the demo of release 0.1.0."""

from pathlib import Path

import duckdb

SAMPLE = Path(__file__).with_name("sample")
SAMPLE_SOURCE = "<generated sample, whose figures are invented>"


def load_sample(balassa):
    balassa.run("load", "trade", SAMPLE / "exports.csv", "--dataset", "demo", "--no-build")
    balassa.run("load", "population", SAMPLE / "population.csv", "--no-build")
    measure = ("--column", "IMF USD (2005 base year)")
    balassa.run("load", "gdp", SAMPLE / "gdp.csv", "--series", "demo", *measure, "--no-build")
    with duckdb.connect(balassa.path) as connection:
        connection.execute("update _store.loads set is_sample = true, is_demo = true")
        connection.execute("update _store.load_files set source = ?", [SAMPLE_SOURCE])
    balassa.run("build")
