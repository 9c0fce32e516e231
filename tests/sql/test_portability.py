"""What BI tools rely on. Relations are found in the catalog, so a new one is covered at once."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy
from harness import CliHarness

ALLOWED_TYPES = {"BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "VARCHAR", "DATE", "TIMESTAMP"}


@pytest.fixture(scope="module")
def populated(generated_sample, tmp_path_factory):
    """The sample, with rows for the relations that it leaves empty."""
    balassa = CliHarness(tmp_path_factory.mktemp("portability"))
    shutil.copyfile(generated_sample.path, balassa.path)
    balassa.run("build", "--series", "demo", "--method", "biclustering")
    one_year = balassa.fetch_frame("select year, location, value from gdp where year = 2023")
    balassa.load_gdp(one_year, series="one year")
    few = balassa.fetch_frame(
        "select year, location, product, value from exports where year > 2021 and location < 'D'"
    )
    balassa.load_trade(few, "--reference", "demo", "--min-product-share", 0.01, dataset="regions")
    balassa.run("build", "--dataset", "demo", "--forecast")
    # This leaves a location unranked, and the earlier years out of date.
    settings = ("--intervals", "--min-share", "0.00005")
    balassa.run("build", "--dataset", "demo", "--years", "2022:2023", *settings)
    assert balassa.fetch_value("select max(version) from history.eci") == 2
    return balassa


@pytest.fixture(scope="module")
def columns(populated):
    """The catalog's rows for the columns of each public relation."""
    catalog = populated.fetch_frame(
        """select schema_name || '.' || table_name as relation, column_name, data_type, comment
        from duckdb_columns() where schema_name in ('main', 'history', 'raw') and not internal
        order by relation, column_index"""
    )
    assert {"main.eci", "history.eci", "raw.trade"} <= set(catalog.relation)
    return dict(iter(catalog.groupby("relation")))


@pytest.fixture(scope="module")
def contents(populated, columns):
    with duckdb.connect(populated.path, read_only=True) as connection:
        return {
            relation: sort_table(connection.sql(f"from {relation}").to_arrow_table())
            for relation in columns
        }


@pytest.fixture(params=["oldest", "current"])
def client(request):
    """An interpreter, and how the version of its DuckDB begins."""
    if request.param == "current":
        return sys.executable, duckdb.__version__
    if "BALASSA_OLD_DUCKDB_PYTHON" not in os.environ:
        pytest.skip("BALASSA_OLD_DUCKDB_PYTHON does not name a Python with DuckDB 1.1")
    return os.environ["BALASSA_OLD_DUCKDB_PYTHON"], "1.1."


@pytest.fixture
def check_reading(client, contents, tmp_path):
    def check_references(references, database=":memory:", setup=()):
        python, expected_version = client
        request = {"database": str(database), "setup": setup, "references": references}
        script = Path(__file__).with_name("bare_client.py")
        output = subprocess.check_output([python, "-I", script, json.dumps(request), tmp_path])
        version, errors = json.loads(output)
        assert version.startswith(expected_version)
        assert errors == {}
        for relation in references:
            actual, expected = sort_table(pq.read_table(tmp_path / relation)), contents[relation]
            assert actual.column_names == expected.column_names, relation
            assert actual.schema.types == expected.schema.types, relation
            for name, values in zip(actual.column_names, actual.columns, strict=True):
                if values.type == pa.float64():
                    np.testing.assert_allclose(
                        values, expected[name], rtol=1e-9, atol=1e-9, err_msg=f"{relation}.{name}"
                    )
                else:
                    assert values.equals(expected[name]), f"{relation}.{name}"

    return check_references


def sort_table(table):
    """Sorted by the exact columns first, since parallel sums vary in their last bits."""
    fields = sorted(table.schema, key=lambda field: field.type == pa.float64())
    return table.sort_by([(field.name, "ascending") for field in fields])


def test_every_relation_has_rows_to_be_tested_on(contents):
    assert [relation for relation, rows in contents.items() if not len(rows)] == []


def test_a_bare_client_reads_a_renamed_file(populated, columns, check_reading, tmp_path):
    renamed = shutil.copyfile(populated.path, tmp_path / "Trade figures (2).db")
    check_reading({relation: relation for relation in columns}, renamed)


@pytest.mark.parametrize("schema", ["main", "history", "raw"])
def test_main_works_in_a_file_named_like_a_schema(
    populated, columns, check_reading, tmp_path, schema
):
    renamed = shutil.copyfile(populated.path, tmp_path / f"{schema}.duckdb")
    in_main = [relation for relation in columns if relation.startswith("main.")]
    check_reading({relation: relation.removeprefix("main.") for relation in in_main}, renamed)


def test_a_bare_client_reads_through_attach(populated, columns, client, check_reading):
    setup = [f"attach '{populated.path}' as elsewhere (read_only)"]
    if client[1] == "1.1.":
        # This release looks for a view's tables in the default database only.
        setup.append("use elsewhere")
    check_reading({relation: f"elsewhere.{relation}" for relation in columns}, setup=setup)


def test_sqlalchemy_reflects_every_relation(populated, columns):
    engine = sqlalchemy.create_engine(
        f"duckdb:///{populated.path}",
        connect_args={"read_only": True},
        poolclass=sqlalchemy.NullPool,
    )
    metadata = sqlalchemy.MetaData()
    with engine.connect() as connection:
        for schema in ("main", "history", "raw"):
            metadata.reflect(connection, schema=schema, views=True)
        assert set(metadata.tables) == set(columns)
        for relation, table in metadata.tables.items():
            assert table.columns.keys() == list(columns[relation].column_name)
            assert not any(isinstance(c.type, sqlalchemy.types.NullType) for c in table.columns)
            connection.execute(table.select().limit(1)).all()


def test_columns_have_plain_types_and_comments(columns):
    catalog = pd.concat(columns.values())
    assert catalog[~catalog.data_type.isin(ALLOWED_TYPES)].values.tolist() == []
    assert catalog[catalog.comment.fillna("") == ""].values.tolist() == []


def test_relations_have_comments(populated):
    assert not populated.fetch_rows(
        """select schema_name, name from (
            select schema_name, view_name as name, comment from duckdb_views() where not internal
            union all select schema_name, table_name, comment from duckdb_tables()
        ) where schema_name in ('main', 'history', 'raw') and coalesce(comment, '') = ''"""
    )


def test_every_relation_is_unique_on_the_key_that_its_comment_states(populated, contents):
    comments = "select schema_name || '.' || view_name, comment from duckdb_views()"
    comments = dict(populated.fetch_rows(comments))
    non_unique = []
    for relation, rows in contents.items():
        key_match = re.fullmatch(r"One row.* Key: ([\w, ]+)\.", comments[relation])
        assert key_match, f"{relation} states no key"
        if rows.select(key_match[1].split(", ")).to_pandas().duplicated().any():
            non_unique.append(relation)
    assert non_unique == []


def test_no_value_is_nan_or_infinite(contents):
    assert not [
        (relation, name)
        for relation, rows in contents.items()
        for name, values in zip(rows.column_names, rows.columns, strict=True)
        if values.type == pa.float64() and not np.isfinite(values.drop_null()).all()
    ]


def test_relations_begin_with_their_owner_and_year(columns):
    misordered = []
    for relation, catalog_rows in columns.items():
        names = list(catalog_rows.column_name)
        owners = [name for name in names if name in ("dataset", "series")]
        if relation == "main.loads" or not owners:
            continue
        # A relation of both trade and GDP may name the second owner before the year, or later.
        leading = [name for name in names if name not in owners[1:]]
        key = [owners[0], "year"] if "year" in names else owners[:1]
        if leading[: len(key)] != key:
            misordered.append(relation)
    assert misordered == []


def test_a_name_stands_beside_each_location_and_product(columns, contents):
    unnamed = []
    for relation, catalog_rows in columns.items():
        names, rows = list(catalog_rows.column_name), contents[relation].to_pandas()
        for code, following in zip(names, [*names[1:], None], strict=True):
            if code.removeprefix("other_") in ("location", "product") and (
                following != f"{code}_name" or (rows[code].notna() & rows[following].isna()).any()
            ):
                unnamed.append((relation, code))
    assert unnamed == []
