"""A derived dataset equals a load of the same rows, and is rebuilt when its parent changes."""

import shlex
import shutil

import pandas as pd
import pytest
from harness import CliHarness, assert_refusal
from relations import find_differences, read_results
from scipy.stats import spearmanr
from worlds import (
    COUNTRIES,
    assert_frames_close,
    generate_gdp,
    generate_hs_trade,
    read_indexed,
    relabel_as_regions,
)

from balassa import RefusedError, Warehouse

ROWS = generate_hs_trade((2019, 2020))


@pytest.fixture(scope="module")
def parent_path(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("parent") / "parent.duckdb")
    warehouse.load_trade(ROWS, dataset="world", classification="HS92")
    warehouse.load_gdp(generate_gdp(COUNTRIES, (2019, 2020)), series="income", no_build=True)
    return warehouse.path


@pytest.fixture
def warehouse(parent_path, balassa):
    return Warehouse(shutil.copyfile(parent_path, balassa.path))


def count_cells(warehouse):
    return warehouse.query("select count(*) as cells from _store.cells").cells[0]


def test_chain_of_derivations_equals_a_load_of_its_rows(warehouse):
    before, cells = read_results(warehouse.path), count_cells(warehouse)
    warehouse.derive("no_fuel", source="world", without_products=["27"], window=2)
    warehouse.derive("chapters", source="no_fuel", digits=2, presence="smooth")
    assert count_cells(warehouse) == cells
    kept = ROWS[~ROWS["product"].str.startswith("27")]
    options = {"classification": "HS92", "window": 2}
    warehouse.load_trade(kept, dataset="no_fuel loaded", **options)
    warehouse.load_trade(kept, dataset="chapters loaded", digits=2, presence="smooth", **options)

    after = {name: rows for name, rows in read_results(warehouse.path).items() if "dataset" in rows}

    def select_dataset(dataset, relations=after):
        return {
            name: relations[name]
            .query("dataset == @dataset", local_dict={"dataset": dataset})
            .drop(columns="dataset")
            for name in after.keys() - {"datasets", "exclusions", "out_of_date"}
        }

    assert find_differences(select_dataset("world"), select_dataset("world", before)) == {}
    for name in ("no_fuel", "chapters"):
        assert len(select_dataset(name)["expy"]) == 24
        derived, loaded = select_dataset(name), select_dataset(f"{name} loaded")
        # Both get the same sign, but only a derived dataset takes it from a parent.
        assert set(derived["eci_diagnostics"].pop("sign_rule")) == {"parent"}
        assert set(loaded["eci_diagnostics"].pop("sign_rule")) == {"evidence"}
        assert find_differences(derived, loaded) == {}
    excluded = warehouse.table("exclusions", dataset="no_fuel", year=2020)["product"].dropna()
    assert [*excluded] == ["2701", "2709", "2710"]


def test_revised_year_rebuilds_only_that_year_of_each_dependent(warehouse):
    warehouse.derive("small", source="world", min_product_share=0.01)
    warehouse.derive("chapters", source="small", digits=2)
    warehouse.load_trade(relabel_as_regions(ROWS, ["DEU"]), dataset="regions", reference="small")
    warehouse.load_trade(generate_hs_trade((2019,), seed=1), dataset="world", classification="HS92")
    versions = warehouse.table("versions", result="complexity", is_current=True)
    assert len(versions) == 8
    assert [*versions.version] == [2 if year == 2019 else 1 for year in versions.year]
    assert warehouse.query("from out_of_date where dataset is not null").empty


def test_failing_dependent_rolls_back_the_parents_load(warehouse, balassa):
    warehouse.derive("no_oil", without_products=["2709"])
    other = balassa.write_csv(ROWS[ROWS["product"] != "2709"])
    refusal = balassa.run_refused("load", "trade", other, "--dataset", "world", "--replace")
    assert_refusal(refusal, "unknown_product", "2709")


def test_location_lists_select_the_ranked_locations_and_change_no_rca(warehouse, tmp_path):
    names = tmp_path / "a, list.txt"
    names.write_text("location\r\nBrazil\r\n\r\nchn\nDEU\nFrance\nGhana\nKenya\nFiji\n", "utf-16")
    result = warehouse.derive("some", ranked=f"@{names}", unranked='"Korea, Rep.", Kenya')
    assert "FJI, KOR" in " ".join(result.notices)
    scores = warehouse.table("eci", dataset="some", year=2020).set_index("location")
    assert [*scores.eci.dropna().index] == ["BRA", "CHN", "DEU", "FRA", "GHA"]
    assert scores.projected_eci.notna().all()
    assert_frames_close(
        read_indexed(warehouse, "rca", "some"), read_indexed(warehouse, "rca", "world")
    )

    other = warehouse.derive("other", source="some", unranked="BRA", no_build=True)
    assert "name them too: KEN, KOR" in str(other)
    warehouse.build(dataset="some", ranked="none", unranked=[])
    assert_frames_close(
        read_indexed(warehouse, "eci", "some"), read_indexed(warehouse, "eci", "world")
    )


def test_product_under_the_minimum_share_is_removed_without_counting_as_lost(warehouse):
    totals = ROWS.groupby(["year", "product"]).value.sum()
    is_kept = totals / totals.groupby("year").transform("sum") >= 0.04
    warehouse.build(dataset="world", min_product_share=0.04)
    assert [*read_indexed(warehouse, "pci", "world").index] == [*is_kept[is_kept].index]
    years_kept = is_kept.groupby("product").sum()
    assert (years_kept == 1).any()
    assert set(years_kept[warehouse.table("product_changes")["product"]]) == {2}


def test_unclassified_products_count_but_are_not_opportunities(warehouse):
    warehouse.derive("marked", unclassified=["87", "*1"])
    products = warehouse.table("products", dataset="marked")
    marked = {code for code in products["product"] if code.startswith("87") or code.endswith("1")}
    assert set(products["product"][~products.is_classified]) == marked
    assert warehouse.table("products", dataset="world").is_classified.all()
    assert not marked & set(warehouse.table("ranked_opportunities", dataset="marked")["product"])
    assert_frames_close(
        read_indexed(warehouse, "eci", "marked"), read_indexed(warehouse, "eci", "world")
    )
    warehouse.build(dataset="marked", unclassified="none")
    assert warehouse.table("products").is_classified.all()


def test_wto_group_filter_removes_subgroups_and_excludes_folded_years():
    groups = {"TO": 100, "AG": 20, "MI": 30, "MIFU": 10, "MA": 50, "MACH": 5}
    rows = pd.DataFrame(
        [
            (year, location, group, value + offset)
            for year in (2019, 2020)
            for offset, location in enumerate(COUNTRIES)
            for group, value in groups.items()
            if (year, group) != (2019, "MIFU")
        ],
        columns=["year", "location", "product", "value"],
    )
    warehouse = Warehouse()
    warehouse.load_trade(rows, dataset="wto", no_build=True)
    warehouse.derive("no_fuel", without_products=["MIFU", "Manufactures"], no_build=True)
    kept = warehouse.table("exports", dataset="no_fuel", location="ARG")
    assert kept[["year", "product", "value"]].values.tolist() == [
        [2020, "AG", 20],
        [2020, "MI_OTHER", 20],
    ]
    coarse = rows.query("location == 'ARG' and product != 'MIFU'")
    warehouse.load_trade(coarse, dataset="one", reference="wto", no_build=True)
    assert {*warehouse.table("rca", dataset="one").year} == {2019}


def test_diff_against_compares_ranks_among_common_locations(warehouse):
    warehouse.derive("other", threshold=1.3, unranked=["POL"])
    result = warehouse.diff(dataset="other", against="world")
    scores = (
        warehouse.table("eci", year=2020)
        .pivot(index="location", columns="dataset", values="eci")
        .dropna()
    )
    assert f"11 locations: rank correlation (Spearman) {spearmanr(scores)[0]:.4f}" in result.text
    ranks = scores.rank(ascending=False, method="min")
    rank_changes = result.to_pandas().set_index("location").rank_change
    assert rank_changes.dropna().to_dict() == (ranks.world - ranks.other).to_dict()
    with pytest.raises(RefusedError, match="2019-2020"):
        warehouse.diff(dataset="other", against="world", year=2018)


@pytest.fixture(scope="module")
def lineage(tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("lineage"))
    balassa.load_trade(
        generate_hs_trade(), "--classification", "HS96", "--threshold", 1.1, dataset="world"
    )
    balassa.run(
        "derive", "child", "--from", "world", "--without-products", "27,Cars", "--to", "HS92"
    )
    balassa.run(
        "derive", "grandchild", "--from", "child", "--digits", 2, "--without-products", "none"
    )
    regions = relabel_as_regions(generate_hs_trade(), COUNTRIES[:3]).replace(
        "Region ARG", "Here, and there"
    )
    balassa.load_trade(
        regions, "--reference", "grandchild", "--unranked", '"Here, and there"', dataset="regions"
    )
    balassa.run("build", "--dataset", "world", "--threshold", 0.9)
    return balassa


@pytest.mark.parametrize(
    ("command", "code", "value"),
    [
        ("derive x --from nowhere", "unknown_owner", "'nowhere'"),
        ("derive world --from child", "dataset_exists", "'world'"),
        ("derive child --from grandchild", "dataset_exists", "'child'"),
        ("derive x --from world --ranked Germny", "unknown_location", "Germany"),
        ("derive x --from world --ranked @nowhere.txt", "unreadable_list_file", "nowhere.txt"),
        ("derive x --from world --without-products 28", "unknown_product", "'28'"),
        ("derive x --from world --min-product-share 0.9", "no_values_left", 2020),
        ("derive x --from child --digits 2 --without-products 8799", "unknown_product", "'8799'"),
        ("derive x --from grandchild --digits 4", "invalid_rollup_digits", "2 digits"),
        ("derive x --from world --to HS17", "conversion_to_later_revision", "HS96"),
        ("derive x --from world --presence given", "setting_overridden", "amounts"),
        ("build --dataset world --reference child", "dependency_cycle", "'child'"),
        ("build --dataset world --reference world", "dependency_cycle", "'world'"),
        ("derive x --from world --reference regions", "nested_reference", "'grandchild'"),
        (
            "derive x --from grandchild --reference world",
            "reference_needs_conversion",
            "--digits 2 --to HS92",
        ),
        ("build --dataset regions --presence smooth", "setting_overridden", "'grandchild'"),
        ("load trade table_1.csv --dataset child", "load_into_derived_dataset", "--dataset world"),
        (
            "drop --dataset grandchild --yes",
            "dataset_has_dependents",
            "--dataset regions --reference none",
        ),
        ("drop --load 1 --yes", "dataset_has_dependents", "drop --dataset child"),
    ],
)
def test_invalid_command_is_refused(lineage, monkeypatch, command, code, value):
    monkeypatch.chdir(lineage.directory)
    assert_refusal(lineage.run_refused(*command.split()), code, value)


def test_refused_drop_suggests_the_commands_that_allow_it(lineage, balassa):
    shutil.copyfile(lineage.path, balassa.path)
    drop = ("drop", "--dataset", "world", "--yes")
    for line in balassa.run_refused(*drop).splitlines()[1:]:
        assert shlex.split(line)[:3] == ["balassa", "--db", str(balassa.path)]
        balassa.run(*shlex.split(line)[3:], input="y\n")
    balassa.run(*drop)
    assert balassa.fetch_column("select dataset from datasets") == ["regions"]


def test_script_of_one_dataset_rebuilds_its_dependencies(lineage, balassa):
    for line in lineage.run("history", "--script", "--dataset", "regions").splitlines()[1:]:
        balassa.run(*shlex.split(line)[1:])
    assert find_differences(read_results(balassa.path), read_results(lineage.path)) == {}


def test_status_history_and_the_report_show_where_a_derived_dataset_comes_from(lineage, tmp_path):
    assert "Derived from 'child'" in lineage.run("status")
    assert "table_1.csv" in lineage.run("history", "--dataset", "grandchild")
    lineage.run("report", "--dataset", "child", "--output", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "derived from “world”" in page
    assert "table_1.csv" in page
