"""Generated inputs, made once for each seed and size and kept in the cache folder."""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pycountry

# Raise this when a generator changes, so that no stale file is timed.
REVISION = 3
LAST_YEAR = 2022
FILLED_SHARE = 0.7
BACI_ROWS_PER_CELL = 11e6 / (230 * 5000)


@dataclass(frozen=True)
class Shape:
    locations: int
    products: int
    years: int
    last_year: int = LAST_YEAR

    def __str__(self):
        return f"{self.locations:,} × {self.products:,} × {self.years}"

    @property
    def all_years(self):
        return range(self.last_year - self.years + 1, self.last_year + 1)

    def at_scale(self, bench):
        return replace(
            self,
            locations=bench.scale_size(self.locations),
            products=bench.scale_size(self.products),
        )


HS4 = Shape(230, 1240, 28)
HS6 = Shape(230, 5000, 2)
REGIONS = Shape(5570, 600, 2)
GDP_LOCATIONS, GDP_YEARS = 210, 66


def generate_location_labels(count):
    return [f"L{number:04}" for number in range(1, count + 1)]


def generate_product_codes(count):
    """Codes like HS4, or HS6 for a long list, spread over chapters 01 to 97."""
    indexes = [divmod(index, 97) for index in range(count)]
    if count < 2000:
        return sorted(f"{chapter + 1:02}{item + 1:02}" for item, chapter in indexes)
    return sorted(f"{chapter + 1:02}{item // 9 + 1:02}{item % 9 + 1}0" for item, chapter in indexes)


def write_trade_file(bench, shape):
    """A long table of year, location, product and value."""
    locations = pa.array(generate_location_labels(shape.locations))
    products = pa.array(generate_product_codes(shape.products))

    def tables():
        for year in shape.all_years:
            exports = _generate_exports(bench.seed, shape, year).round().astype(np.int64)
            row, column = exports.nonzero()
            yield {
                "year": np.full(len(row), year),
                "location": locations.take(row),
                "product": products.take(column),
                "value": exports[row, column],
            }

    name = f"trade_{shape.locations}x{shape.products}x{shape.years}_to_{shape.last_year}.csv"
    return _write_cached_csv(bench, name, tables)


def write_baci_files(bench, shape):
    """One bilateral file a year, in BACI's layout, under real country numbers."""
    countries = np.array(sorted(int(country.numeric) for country in pycountry.countries))
    countries = countries[: shape.locations]
    products = np.array(generate_product_codes(shape.products))

    def tables(year):
        random = np.random.default_rng([bench.seed, year, 1])
        exports = _generate_exports(bench.seed, shape, year)
        chance = BACI_ROWS_PER_CELL / FILLED_SHARE / (len(countries) - 1)
        for exporter, basket in zip(countries, exports, strict=True):
            partners = countries[countries != exporter]
            trades = random.random((len(partners), len(basket)), np.float32) < chance
            partner, product = (trades & (basket > 0)).nonzero()
            thousands = basket[product] / 1e4 * random.lognormal(0, 1, len(product))
            yield {
                "t": np.full(len(product), year),
                "i": np.full(len(product), exporter),
                "j": partners[partner],
                "k": products[product],
                "v": np.maximum(thousands.round(3), 0.001),
                "q": (thousands / 7).round(3),
            }

    directory = f"baci_{shape.locations}x{shape.products}"
    return [
        _write_cached_csv(
            bench, f"{directory}/BACI_HS92_Y{year}_V202501.csv", lambda y=year: tables(y)
        )
        for year in shape.all_years
    ]


def write_series_file(bench, measure, locations, years=GDP_YEARS):
    """A long table of `gdp` per head or `population`: random walks from three levels."""

    def tables():
        random = np.random.default_rng([bench.seed, *measure.encode()])
        level = random.choice([6.5, 8.0, 9.5], locations) + random.normal(0, 0.4, locations)
        growth = random.normal(0.018, 0.04, (years, locations))
        values = np.exp(level + growth.cumsum(axis=0)) * (1000 if measure == "population" else 1)
        yield {
            "year": np.repeat(np.arange(LAST_YEAR - years, LAST_YEAR) + 1, locations),
            "location": generate_location_labels(locations) * years,
            "value": values.ravel().round(2),
        }

    return _write_cached_csv(bench, f"{measure}_{locations}x{years}.csv", tables)


def write_product_names_file(bench, shape):
    codes = generate_product_codes(shape.products)
    table = {
        "product": codes,
        "name": [f"Generated product {code}" for code in codes],
        "sector": [f"Sector {code[0]}" for code in codes],
    }
    return _write_cached_csv(bench, f"products_{shape.products}.csv", lambda: [table])


def find_most_complex_location(seed, shape):
    """The one that `_exports` makes the most able, which is the first thing that it draws."""
    return generate_location_labels(shape.locations)[
        np.random.default_rng(seed).random(shape.locations).argmax()
    ]


def _generate_exports(seed, shape, year):
    """Nested log-normal dollars: able locations are larger, more diverse and more complex.

    A year depends on the seed alone, so it is the same in every file that holds it.
    """
    cells = (shape.locations, shape.products)
    lasting, yearly = np.random.default_rng(seed), np.random.default_rng([seed, year])
    ability = lasting.uniform(-1, 1, (shape.locations, 1))
    difficulty = lasting.uniform(-1, 1, shape.products)
    size = lasting.normal(0, 1, (shape.locations, 1)) + lasting.normal(0, 1, shape.products)
    luck = lasting.normal(0, 1.3, cells) + yearly.normal(0, 0.6, cells)
    reach = ability - difficulty + 0.5 * luck
    # The less able depend on a few lucky products, so diversity rises with ability, as in life.
    dollars = np.exp(
        13 + size + 2 * ability + 1.5 * ability * difficulty + luck * (1 - 0.5 * ability)
    )
    return np.where(reach > np.quantile(reach, 1 - FILLED_SHARE), dollars + 1, 0)


def _write_cached_csv(bench, name, make_tables):
    path = bench.cache / f"generated-{REVISION}-seed-{bench.seed}" / name
    if not path.exists():
        print(f"Generating {name}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        with unfinished.open("wb") as file:
            for columns in make_tables():
                if not file.tell():
                    file.write(",".join(columns).encode() + b"\n")
                pyarrow.csv.write_csv(pa.table(columns), file, options)
        unfinished.replace(path)
    return path
