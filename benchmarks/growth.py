"""Scores our growth projections against the Atlas's and the IMF's published forecasts.

Usage: python benchmarks/growth.py [FOLDER]. The folder holds the publishers' files named below.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from markdown import print_table

import balassa

DEFAULT_DIRECTORY = Path(__file__).parents[2] / "shared" / "data"
# The model was chosen on origins up to this one.
LAST_CHOICE_ORIGIN = 2003
KEY = ["year", "location"]
OURS = {
    "projection": "Ours",
    "without trade": "No trade",
    "atlas form": "Atlas form",
    "naive": "Naive",
}


def load(directory):
    warehouse = balassa.Warehouse()
    hs = pd.read_parquet(directory / "atlas/published_rca_1995_2016.parquet")
    sitc = pd.read_parquet(directory / "atlas/published_sitc_rca_1962_1995.parquet")
    # Scores are taken within a year, so one panel can change classification. Codes become labels.
    joined = pd.concat([sitc[sitc.year < hs.year.min()], hs])
    joined["product"] = "item " + joined["product"]
    for dataset, rows in {"HS": hs, "SITC": sitc, "SITC, then HS": joined}.items():
        warehouse.load_trade(rows, dataset=dataset, presence="given", no_build=True)
    warehouse.load_trade(directory / "wto/bulk_1948_2023.zip", dataset="WTO", no_build=True)
    warehouse.load_gdp(directory / "gdp/wdi_constant_usd.zip", series="wdi", no_build=True)
    warehouse.load_population(directory / "gdp/wdi_population.zip")
    return warehouse


def backtest(warehouse, horizon):
    """A row for each forecast, with yearly log growth per head as each model has it."""
    warehouse.build(series="wdi", horizon=horizon)
    models = warehouse.table("growth_backtest_models").pivot(
        index=["dataset", *KEY], columns="model", values="projected_growth"
    )
    rows = warehouse.query(
        """select dataset, b.year, b.location, ln(1 + actual_growth) as actual,
            actual_growth between growth_lower and growth_upper as is_covered,
            ln(later.population / earlier.population) / (end_year - b.year) as population_growth
        from growth_backtest as b
        left join population as earlier using (year, location)
        left join population as later on later.location = b.location and later.year = end_year"""
    )
    return rows.join(np.log1p(models[list(OURS)]).rename(columns=OURS), on=["dataset", *KEY])


def atlas_forecasts(directory):
    rows = pd.read_csv(directory / "atlas/rankings_to_2024.csv")
    rows = rows.rename(columns={"country_iso3_code": "location"}).set_index(KEY)
    return np.log1p(rows.growth_proj / 100)


def imf_forecasts(directory):
    """Those of the spring after the origin, for the five years that follow the origin."""
    rows = pd.read_csv(directory / "growth/imf_spring_forecasts.csv.gz").dropna()
    rows = rows[(rows.year - rows.edition).between(0, 4)]
    rates = np.log1p(rows.growth / 100).groupby([rows.edition - 1, rows.location])
    return rates.mean()[rates.count() == 5].rename_axis(KEY)


def compare_forecasts(rows, total_growth, name):
    """Both publish growth of total GDP, so they are given the population growth that came."""
    rows = rows.join(total_growth.rename(name), on=KEY)
    rows[name] -= rows.population_growth
    return rows.dropna(subset=name)


def scores(rows, horizon):
    for dataset, own in rows.groupby("dataset"):
        errors = own.filter([*OURS.values(), "Atlas", "IMF"]).sub(own.actual, axis=0)
        yield {
            "Years": horizon,
            "Panel": dataset,
            "Origins": f"{own.year.min()}–{own.year.max()}",
            "Forecasts": f"{len(own):,}",
            "Inside 90%": f"{own.is_covered.mean():.0%}",
            **{name: f"{100 * rmse:.2f}" for name, rmse in ((errors**2).mean() ** 0.5).items()},
        }


def main(directory):
    warehouse = load(directory)
    ten = backtest(warehouse, 10)
    five = compare_forecasts(backtest(warehouse, 5), imf_forecasts(directory), "IMF")
    with_atlas = compare_forecasts(ten, atlas_forecasts(directory), "Atlas")
    table = [
        *scores(with_atlas[with_atlas.year > LAST_CHOICE_ORIGIN], 10),
        # From 2007 on, the HS panel is long enough to teach fitness.
        *scores(with_atlas[with_atlas.year >= 2007], 10),
        *scores(five[five.year > LAST_CHOICE_ORIGIN], 5),
        *scores(ten[ten.year <= LAST_CHOICE_ORIGIN], 10),
        *scores(five[five.year <= LAST_CHOICE_ORIGIN], 5),
    ]
    print_table("RMSE of yearly log growth per head, in percentage points", table)
    return warehouse


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_DIRECTORY)
