"""Writes a release's fixture from generated data. Run it with the code of that release.

git worktree add ../released 559756c && ../released/run python tests/storage/released/make.py

Commit 559756c (0.1.0) writes `0004.duckdb.xz`, and a795385 (0.2.0) writes `0016.duckdb.xz`.
"""

import lzma
import os
import subprocess
import sys
import tempfile
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

COUNTRIES = [
    "ARG",
    "BRA",
    "CHN",
    "DEU",
    "EGY",
    "FRA",
    "GHA",
    "IND",
    "ITA",
    "JPN",
    "KEN",
    "KOR",
    "MAR",
    "MEX",
    "NGA",
    "PER",
    "POL",
    "THA",
    "TUR",
    "VNM",
]
HS92 = [
    "0101",
    "0901",
    "1001",
    "2709",
    "3004",
    "5201",
    "6109",
    "7208",
    "8471",
    "8524",
    "8703",
    "8802",
    "9018",
    "9403",
]
AREAS = [f"Area {letter}" for letter in "ABCDEFGHIJKL"]
INDUSTRIES = ["farms", "mines", "mills", "shops", "banks", "schools", "labs", "ports"]
PATH_KEY = "k3yInThePath0f7heUrl"
USER_OBJECTS_SQL = """
    create table notes (id integer primary key, note varchar);
    insert into notes values (1, 'mine');
    create view leaders as select dataset, year, location from eci where eci_rank = 1;
    create macro twice(x) as 2 * x"""


def generate_exports(seed, years, locations, products, column="product"):
    random = np.random.default_rng(seed)
    fit = np.outer(np.linspace(0, 1, len(locations)), np.linspace(-2, 2, len(products)))
    values = 1000 * np.exp(2 * fit + random.normal(size=(len(years), *fit.shape)))
    keys = pd.MultiIndex.from_product([years, locations, products])
    return pd.Series(values.round().ravel(), keys.set_names(["year", "location", column]))


def generate_panel(seed, years, level):
    random = np.random.default_rng(seed)
    steps = random.normal(0.02, 0.03, (len(COUNTRIES), len(years))).cumsum(axis=1)
    values = level * np.exp(np.linspace(0, 3, len(COUNTRIES))[:, None] + steps)
    return pd.DataFrame(values.round(), pd.Index(COUNTRIES, name="country"), years)


def run_command(*arguments):
    subprocess.run([sys.executable, "-m", "balassa", *arguments], check=True)


def load_from_url(file_name, *options):
    """Loads trade from a loopback server, through a URL that has `PATH_KEY` in its path."""
    directory = Path("v1", PATH_KEY)
    directory.mkdir(parents=True)
    Path(file_name).rename(directory / file_name)
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/{PATH_KEY}/{file_name}?token=t0k3n"
        run_command("load", "trade", url, *options)
        server.shutdown()


def load_features_of_0_1_0():
    from balassa.bundled import DATA

    sample = pd.read_csv(DATA / "sample" / "exports.csv", header=None, dtype=str, names=range(99))
    sample.dropna(axis=1, how="all").iloc[:, :8].to_csv("groups.csv", header=False, index=False)
    run_command("load", "trade", "groups.csv", "--dataset", "groups", "--window", "2")


def load_features_of_0_2_0():
    generate_exports(7, [2020], AREAS, HS92, "hs92").rename("value").to_csv("regions.csv")
    load_from_url("regions.csv", "--dataset", "regions", "--reference", "hs")
    run_command("derive", "no_oil", "--from", "hs", "--without-products", "27", "--window", "2")
    run_command("build", "--dataset", "hs", "--forecast")


RELEASES = {"0.1.0": ("0004", load_features_of_0_1_0), "0.2.0": ("0016", load_features_of_0_2_0)}


def build_fixture(load_release_features):
    years = range(2005, 2021)
    for name, table in {
        "hs.csv": generate_exports(1, years, [*COUNTRIES[1:], "Ruritania"], HS92, "hs92"),
        "revised.csv": generate_exports(2, [2020], [*COUNTRIES[1:], "Ruritania"], HS92, "hs92"),
        "slip.csv": generate_exports(3, [2019], [*COUNTRIES[1:], "Ruritania"], HS92, "hs92"),
        "jobs.csv": generate_exports(4, [2020], AREAS, INDUSTRIES),
    }.items():
        table.rename("value").to_csv(name)
    generate_panel(5, years, 1000).to_csv("gdp.csv")
    generate_panel(6, years, 10**6).to_csv("people.csv")
    Path("names.csv").write_text("code,name,sector\n0901,Our coffee,Drinks\n")

    run_command("load", "population", "people.csv")
    run_command("load", "trade", "hs.csv", "--dataset", "hs", "--min-population", "1500000")
    run_command("load", "trade", "revised.csv", "--dataset", "hs")
    run_command("load", "trade", "slip.csv", "--dataset", "hs")
    run_command("load", "products", "names.csv", "--dataset", "hs")
    run_command(
        "load", "trade", "jobs.csv", "--dataset", "jobs", "--presence", "smooth", "--intervals"
    )
    load_release_features()
    run_command(
        "load", "gdp", "gdp.csv", "--series", "income", "--clusters", "3", "--last-year", "2019"
    )
    run_command("build", "--series", "income", "--method", "biclustering")
    run_command("alias", "Ruritania", "ARG")
    run_command("load", "trade", "jobs.csv", "--dataset", "waiting")
    run_command("build", "--dataset", "waiting", "--threshold", "1.5", "--years", "1990:1990")
    with duckdb.connect("warehouse.duckdb") as connection:
        connection.execute(USER_OBJECTS_SQL)
    run_command("drop", "--load", "4", "--yes")


if __name__ == "__main__":
    from balassa import __version__

    revision, load_release_features = RELEASES[__version__]
    target = Path(__file__).resolve().with_name(f"{revision}.duckdb.xz")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        build_fixture(load_release_features)
        target.write_bytes(lzma.compress(Path("warehouse.duckdb").read_bytes()))
