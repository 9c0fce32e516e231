"""Write the tests' sample of invented economies: `python generate.py [FOLDER]`.

Each economy has a capability, and exports what that lets it make. Income follows capability.
"""

import csv
import sys
from pathlib import Path

import numpy as np

SEED = 1
NOTE = "Generated sample: the economies and all figures are invented"
YEARS = np.arange(1979, 2024)
FIRST_TRADE_YEAR = 1992

# Three tiers of income, each from its most capable economy to its least.
TIERS = [
    "Aldervane Velmarra Norrowick Thessmark Quillandia Ostrevia Lindovar Brightmere Cassavelle "
    "Halvenor Ismerelle Wyndermark",
    "Tavoria Merrowen Calyndra Dorvessa Elsmoria Fenvarra Jessavia Korvanth Lumessa Pellandor "
    "Rosmerra Sylvarre Umbrelia Zephrania",
    "Amberlune Belvarro Corravel Duskmoor Evandria Galdessa Hollowmere Ilvarra Junavia Marovelle "
    "Nimbara Orravia Saffronia Yarrowen",
]
ECONOMIES = [name for tier in TIERS for name in tier.split()]
TIER = np.array([number for number, tier in enumerate(TIERS) for _ in tier.split()])
TIER_INCOME = np.array([24_000, 4_500, 750])
# The capability gained or lost over the years of trade.
MOVERS = {"Lumessa": 0.5, "Zephrania": 0.4, "Galdessa": 0.35, "Ostrevia": -0.3, "Merrowen": -0.35}
# Small enough for the size filter that countries get by default.
MICROSTATE = "Nimbara"
# The only groups reported in these years. The loader leaves such years out, and says why.
PATCHY = {
    **{("Yarrowen", year): {"TO"} for year in (1992, 1993, 1994)},
    **{("Duskmoor", year): {"TO", "AG", "AGFO"} for year in (1997, 1998)},
    ("Orravia", 2023): {"TO"},
}

STAPLES = ["AGFO", "MIFU"]
FAMILIES = ["land", "cloth", "heavy", "chemical", "digital", "machine"]
# Code, name and parent; then the family, difficulty and weight of what no inner group covers.
GROUPS = [
    ("TO", "Total merchandise", None, "land", 0.15, 2),
    ("AG", "Agricultural products", "TO", "land", 0.05, 4),
    ("AGFO", "Food", "AG", "land", -0.1, 8),
    ("MI", "Fuels and mining products", "TO", "land", 0.1, 4),
    ("MIFU", "Fuels", "MI", "land", 0.0, 8),
    ("MA", "Manufactures", "TO", "heavy", 0.4, 8),
    ("MAIS", "Iron and steel", "MA", "heavy", 0.45, 4),
    ("MACH", "Chemicals", "MA", "chemical", 0.55, 8),
    ("MACHPH", "Pharmaceuticals", "MACH", "chemical", 0.85, 5),
    ("MAMT", "Machinery and transport equipment", "MA", "machine", 0.75, 12),
    ("MAMTOF", "Office and telecom equipment", "MAMT", "digital", 0.0, 0),
    ("MAMTOTEP", "Electronic data processing and office equipment", "MAMTOF", "digital", 0.7, 4),
    ("MAMTOTTL", "Telecommunications equipment", "MAMTOF", "digital", 0.65, 5),
    ("MAMTOTIC", "Integrated circuits and electronic components", "MAMTOF", "digital", 0.9, 5),
    ("MAMTTE", "Transport equipment", "MAMT", "machine", 0.8, 4),
    ("MAMTAU", "Automotive products", "MAMTTE", "machine", 0.6, 9),
    ("MATE", "Textiles", "MA", "cloth", 0.3, 3),
    ("MACL", "Clothing", "MA", "cloth", 0.2, 4),
]
CODES, NAMES, PARENTS, FAMILY, DIFFICULTY, WEIGHT = zip(*GROUPS, strict=True)


def drift(random, spread, *shape):
    """Noise for each year and economy that changes slowly, with a steady standard deviation."""
    path = random.normal(0, spread, (len(YEARS), len(ECONOMIES), *shape))
    for year in range(1, len(YEARS)):
        path[year] = 0.98 * path[year - 1] + 0.2 * path[year]
    return path


def make_capability(random):
    progress = np.clip((YEARS - FIRST_TRADE_YEAR) / (YEARS[-1] - FIRST_TRADE_YEAR), 0, 1)
    change = np.outer(progress, [MOVERS.get(name, 0) for name in ECONOMIES])
    return np.linspace(1, 0, len(ECONOMIES)) + change + drift(random, 0.02)


def make_income(random, capability):
    """An economy that is more capable than its income suggests grows faster."""
    start = np.log(TIER_INCOME[TIER]) + random.normal(0, 0.2, len(ECONOMIES))
    warranted = np.log(500) + 4.2 * capability
    log_income = [start]
    for target in warranted[1:]:
        shock = random.normal(0, 0.008) + random.normal(0, 0.012, len(ECONOMIES))
        log_income.append(log_income[-1] + 0.012 * (target - log_income[-1]) + shock)
    return np.exp(log_income + 0.016 * (YEARS - YEARS[0])[:, None])


def make_population(random):
    start = random.lognormal(np.log(6e6) + 1.1 * TIER, 0.4)
    start[ECONOMIES.index(MICROSTATE)] = 40_000
    growth = 0.004 + 0.007 * TIER + random.normal(0, 0.002, len(ECONOMIES))
    return start * np.exp(np.outer(YEARS - YEARS[0], growth))


def make_exports(random, capability, gdp):
    """Millions of dollars by year, economy and group, each group holding those inside it."""
    family = [FAMILIES.index(name) for name in FAMILY]
    # A talent for a whole family is what makes clusters in the product space.
    talent = drift(random, 0.35, len(FAMILIES))[:, :, family] + drift(random, 0.2, len(GROUPS))
    ability = 1 / (1 + np.exp((np.array(DIFFICULTY) - capability[:, :, None]) / 0.05))
    basket = WEIGHT * (ability + 0.005) * np.exp(talent)
    # Staples fill the baskets of the least capable. That keeps every other product's share of
    # world trade low, so that a capable economy can have an advantage in most of them.
    endowment = np.exp(drift(random, 0.7, len(STAPLES)))
    reliance = 250 * np.exp(-3.2 * capability)
    basket[:, :, [CODES.index(code) for code in STAPLES]] += reliance[:, :, None] * endowment
    total = gdp / 1e6 * 0.25 * np.exp(drift(random, 0.15))
    exports = (basket * (total / basket.sum(axis=2))[:, :, None]).round().astype(int)
    for group in reversed(range(1, len(GROUPS))):
        exports[:, :, CODES.index(PARENTS[group])] += exports[:, :, group]
    return exports


def wto_rows(exports):
    years, exports = YEARS[YEARS >= FIRST_TRADE_YEAR], exports[YEARS >= FIRST_TRADE_YEAR]
    yield ["Indicator", "Merchandise exports by product group – annual (Million US dollar)", NOTE]
    yield []
    yield ["Reporting Economy", "Product/Sector", "Partner Economy", *years]
    by_economy = dict(zip(ECONOMIES, exports.transpose(1, 2, 0), strict=True))
    for economy, table in [("World", exports.sum(axis=1).T), *sorted(by_economy.items())]:
        for code, name, values in zip(CODES, NAMES, table, strict=True):
            cells = [
                value if code in PATCHY.get((economy, year), CODES) else ""
                for year, value in zip(years, values, strict=True)
            ]
            yield [economy, f"SI3_AGG - {code} - {name}", "World", *cells]


def james_rows(random, income):
    measures = {
        # Prices are lower in poorer economies, so international dollars buy more there.
        "IMF ID (2005 base year)": income * (40_000 / income) ** 0.25,
        "WB USD (2005 base year)": income * np.exp(drift(random, 0.02)),
        "IMF USD (2005 base year)": income,
    }
    yield ["Region", "Country", "ISO3", "Year", *measures]
    for economy in sorted(ECONOMIES):
        for row, year in enumerate(YEARS):
            values = (table[row, ECONOMIES.index(economy)] for table in measures.values())
            # With no code, the name is the label, as it is in the other two files.
            yield ["Generated sample", economy, "", year, *(f"{value:,.2f}" for value in values)]


def population_rows(population):
    yield [NOTE]
    yield ["Location", *YEARS]
    for economy in sorted(ECONOMIES):
        yield [economy, *population[:, ECONOMIES.index(economy)].round().astype(int)]


def write_sample(folder):
    # Unlike default_rng, RandomState promises the same numbers in every release of NumPy.
    random = np.random.RandomState(SEED)
    capability = make_capability(random)
    income, population = make_income(random, capability), make_population(random)
    files = {
        "exports.csv": wto_rows(make_exports(random, capability, income * population)),
        "gdp.csv": james_rows(random, income),
        "population.csv": population_rows(population),
    }
    for name, rows in files.items():
        rows = list(rows)
        width = max(map(len, rows))
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerows([*row, *[""] * (width - len(row))] for row in rows)


if __name__ == "__main__":
    write_sample(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
