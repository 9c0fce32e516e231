"""Extracts the demo's files from the publishers' downloads: `python build.py DIRECTORY`."""

import sys
from pathlib import Path

import duckdb

from balassa import Warehouse

HERE = Path(__file__).parent
_PARQUET = "(format parquet, compression zstd, compression_level 19, parquet_version v2)"


def write_exports(source: Path) -> None:
    """The source holds codes as numbers, and none for unclassified trade."""
    duckdb.execute(
        f"""copy (
            select country_iso3_code,
                coalesce(lpad(product_hs92_code::int::varchar, 4, '0'), 'XXXX')
                    as product_hs92_code,
                year::int as year, sum(export_value)::bigint as export_value
            from read_parquet($source) where export_value > 0 group by all order by all
        ) to $target {_PARQUET}""",
        {"source": str(source), "target": str(HERE / "exports.parquet")},
    )


def write_series(gdp: Path, population: Path) -> None:
    """Balassa's reader leaves out the World Bank's regions and income groups."""
    warehouse = Warehouse()
    warehouse.load_gdp(gdp, no_build=True)
    warehouse.load_population(population, no_build=True)
    [measure] = warehouse.table("series").measure
    for name, column in (
        ("gdp", f'value as "{measure}"'),
        ("population", "population::bigint as population"),
    ):
        rows = warehouse.query(f"select location as country, year, {column} from {name}")
        duckdb.register("figures", rows)
        duckdb.execute(
            f"copy (from figures order by all) to $target {_PARQUET}",
            {"target": str(HERE / f"{name}.parquet")},
        )


def write_world_eci() -> None:
    """The ECI of the demo's exports, by which other datasets of countries are oriented."""
    warehouse = Warehouse()
    warehouse.load_trade(HERE / "exports.parquet", complex_end="JPN")
    warehouse.query(
        "select location, round(eci, 3) as eci from eci where eci is not null order by location"
    ).to_csv(HERE / "world_eci.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    write_exports(directory / "atlas" / "exports_hs92_2019.parquet")
    write_series(
        directory / "gdp" / "wdi_constant_usd.zip", directory / "gdp" / "wdi_population.zip"
    )
    write_world_eci()
