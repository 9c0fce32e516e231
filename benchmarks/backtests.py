"""The track record of the shortlist and of the entry forecast, on the Atlas's published panels."""

import argparse
from pathlib import Path

import pandas as pd

import balassa

PANELS = {"HS": "published_rca_1995_2016.parquet", "SITC": "published_sitc_rca_1962_1995.parquet"}
RANKED = "published_eci_1995_and_2016.csv"
HORIZON = 5
# Each way to pick ten products: which are eligible, and their order.
RULES = {
    "shortlist": ("screened_out is null", "score"),
    "screened, by RCA": ("screened_out is null", "rca"),
    "screened, by density": ("screened_out is null", "density"),
    "unscreened, 0.6 0.2 0.2": ("true", "0.6 * density_score + 0.2 * pci_score + 0.2 * cog_score"),
}


def top_tens(warehouse, panel, countries, origin, rule):
    """A hit had a positive eci_gain, and an RCA of at least 1 five years on."""
    eligible, order = RULES[rule]
    later = panel[panel.year == origin + HORIZON]
    picks = warehouse.query(
        f"""select location, product, complexity_gap, eci_gain from ranked_opportunities
        where year = $origin and {eligible}
        qualify row_number() over (partition by location order by {order} desc, product) <= 10""",
        origin=origin,
    )
    picks = picks[picks.location.isin(countries) & picks.location.isin(later.location)]
    is_entered = picks.merge(later, how="left", on=["location", "product"]).rca.to_numpy() >= 1
    return {
        "origin": origin,
        "rule": rule,
        "picks": len(picks),
        "hits": (is_entered & (picks.eci_gain > 0)).mean(),
        "lower_eci": (picks.eci_gain < 0).mean(),
        "median_gap": picks.complexity_gap.median(),
        "median_gain": picks.eci_gain.median(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"Holds {RANKED} and {[*PANELS.values()]}")
    parser.add_argument("--no-forecast", action="store_true", help="The shortlist alone.")
    arguments = parser.parse_args()
    countries = pd.read_csv(arguments.folder / RANKED).location
    for name, file in PANELS.items():
        panel = pd.read_parquet(arguments.folder / file)
        origin = int(panel.year.max()) - HORIZON
        warehouse = balassa.solve(panel, presence="given", forecast=not arguments.no_forecast)
        rows = [top_tens(warehouse, panel, countries, origin, rule) for rule in RULES]
        rows += [
            top_tens(warehouse, panel, countries, earlier, "shortlist")
            for earlier in range(origin - HORIZON, panel.year.min() - 1, -HORIZON)
        ]
        if not arguments.no_forecast:
            record = warehouse.query("from entry_backtest order by candidates, year desc, model")
            record = record.drop(columns=["dataset", "end_year", "latest_year", "version"])
            print(f"\n{name}: the entry forecast\n{record.round(4).to_string(index=False)}")
            then = balassa.solve(panel[panel.year <= origin], presence="given", forecast=True)
            with_forecast = top_tens(then, panel, countries, origin, "shortlist")
            rows.insert(1, with_forecast | {"rule": "shortlist with --forecast"})
        print(f"\n{name}: top tens\n{pd.DataFrame(rows).round(4).to_string(index=False)}")


if __name__ == "__main__":
    main()
