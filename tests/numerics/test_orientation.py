"""The sign of ECI: its evidence, its alignment across years, and its absence when undecided."""

import shlex

import numpy as np
import pandas as pd
import pytest
from harness import to_long_table
from hypothesis import given, settings
from hypothesis import strategies as st

from balassa import Warehouse, solve
from balassa.core.assets import DATA_DIRECTORY

DEMO_EXPORTS = DATA_DIRECTORY / "demo" / "exports.parquet"
ASEAN = ["BRN", "IDN", "KHM", "LAO", "MMR", "MYS", "PHL", "SGP", "THA", "VNM"]
EASTERN_EUROPE = ["BGR", "BLR", "CZE", "HUN", "MDA", "POL", "ROU", "RUS", "SVK", "UKR"]
# A path graph: reversing the rows and the columns gives the same matrix, so no end is preferred.
SYMMETRIC = np.eye(6, 7) + np.eye(6, 7, 1)
NESTED = np.tri(6)


def read_demo_exports(countries):
    exports = pd.read_parquet(DEMO_EXPORTS)
    return exports[exports.country_iso3_code.isin(countries)]


def read_scores(warehouse, **filters):
    return warehouse.table("eci", **filters).pivot(index="location", columns="year", values="eci")


def generate_noisy_panel(seed, year_count=4):
    """Exports with no built-in order, so that each year's own evidence may point either way."""
    rng = np.random.default_rng(seed)
    levels = rng.normal(size=(10, 12))
    return pd.concat(
        to_long_table(np.exp(5 + levels + 0.15 * rng.normal(size=levels.shape)), 2010 + index)
        for index in range(year_count)
    )


@pytest.mark.parametrize(
    ("countries", "digits", "top_country", "last_country"),
    [(ASEAN, 2, "SGP", "KHM"), (EASTERN_EUROPE, None, "CZE", "RUS")],
)
def test_country_subset_follows_world_eci(countries, digits, top_country, last_country):
    warehouse = solve(read_demo_exports(countries), digits=digits)
    ranks = warehouse.table("eci").set_index("location").eci_rank
    assert ranks[top_country] <= 3
    assert ranks[last_country] == 10


def test_diagnostics_hold_each_correlation_and_their_sum():
    warehouse = solve(read_demo_exports(EASTERN_EUROPE))
    scores = read_scores(warehouse)[2019]
    presence = warehouse.table("rca").pivot(index="location", columns="product", values="mcp")
    presence = presence.fillna(0)
    diversity = presence.sum(axis=1)
    indicators = {
        "diversity_correlation": diversity,
        "ubiquity_correlation": presence @ presence.sum() / diversity,
        "size_correlation": np.log(warehouse.table("exports").groupby("location").value.sum()),
        "world_eci_correlation": read_scores(solve(DEMO_EXPORTS, complex_end="JPN"))[2019],
    }
    expected = pd.Series({name: scores.corr(values) for name, values in indicators.items()})
    expected["evidence"] = expected @ [1, -1, 1, 3]
    actual = warehouse.table("eci_diagnostics").iloc[0]
    # The bundled world ECI has three decimals.
    np.testing.assert_allclose(actual[expected.index].astype(float), expected, atol=2e-3)
    assert actual.sign_rule == "evidence"


@settings(max_examples=8)
@given(st.integers(0, 10_000))
def test_correlated_years_share_one_orientation_in_any_load_order(seed):
    panel = generate_noisy_panel(seed)
    single_load, incremental = solve(panel, dataset="d"), Warehouse()
    for year in np.random.default_rng(seed).permutation(panel.year.unique()):
        incremental.load_trade(panel[panel.year == year], dataset="d")
    scores = read_scores(single_load)
    pd.testing.assert_frame_equal(read_scores(incremental), scores)
    assert not (np.diag(scores.corr(), 1) <= -0.3).any()


def test_panel_overrules_one_year_and_gives_only_that_year_a_new_version():
    # The matrix is symmetric, so the evidence is the correlation with size.
    def generate_year(year, sizes):
        return to_long_table(SYMMETRIC * np.array(sizes)[:, None], year)

    rising = [10, 11, 12, 13, 14, 15]
    warehouse = solve(generate_year(2010, rising[::-1]), dataset="d", threshold=0.5)
    assert read_scores(warehouse)[2010].idxmax() == "place000"

    warehouse.load_trade(
        pd.concat(generate_year(year, rising) for year in range(2011, 2016)), dataset="d"
    )
    assert set(read_scores(warehouse).idxmax()) == {"place005"}
    warehouse.load_trade(generate_year(2016, rising), dataset="d")
    versions = warehouse.table("eci_diagnostics").set_index("year").version
    assert versions.to_dict() == {2010: 2} | dict.fromkeys(range(2011, 2017), 1)
    assert set(warehouse.table("fitness").version) == {1}


def test_uncorrelated_year_is_oriented_by_its_own_evidence():
    shuffled = NESTED[[2, 5, 0, 1, 4, 3]]
    panel = pd.concat([to_long_table(NESTED, 2019), to_long_table(shuffled, 2020)])
    scores = read_scores(solve(panel, presence="given"))
    assert abs(scores[2019].corr(scores[2020])) < 0.3
    assert scores.idxmax().to_list() == ["place005", "place001"]


def test_weak_evidence_nulls_all_signed_measures():
    warehouse = solve(to_long_table(SYMMETRIC), presence="given", intervals=True)
    for relation, columns in {
        "eci": ["eci", "eci_rank", "projected_eci", "coi", "cut_side"],
        "pci": ["pci", "pci_rank", "pci_on_eci_scale", "cut_side"],
        "opportunities": ["cog"],
    }.items():
        rows = warehouse.table(relation)
        assert len(rows) > 0
        assert rows[columns].isna().all(axis=None)
    for relation in ("eci_intervals", "eci_contributions", "ranked_opportunities"):
        assert warehouse.table(relation).empty
    assert warehouse.table("opportunities").density.notna().all()
    assert warehouse.table("eci_diagnostics").sign_rule.to_list() == ["undecided"]


def test_each_suggested_command_ranks_its_complex_end_first(balassa):
    output = balassa.load_trade(to_long_table(SYMMETRIC), "--presence", "given")
    commands = [shlex.split(line) for line in output.splitlines() if "build --dataset" in line]
    assert {command[-1] for command in commands} == {"place000", "place005"}
    assert output.count("build --dataset") == balassa.run("status").count("build --dataset")
    for command in commands:
        assert command[:3] == ["balassa", "--db", str(balassa.path)]
        balassa.run(*command[3:])
        assert balassa.fetch_column("select location from eci where eci_rank = 1") == [command[-1]]


def test_complex_end_orients_the_panel_even_where_it_crosses_zero():
    swapped = SYMMETRIC[[0, 1, 3, 2, 4, 5]]
    panel = pd.concat(
        map(to_long_table, [SYMMETRIC, SYMMETRIC, swapped], [2018, 2019, 2020], strict=True)
    )
    warehouse = solve(panel, presence="given", complex_end="place003")
    assert set(read_scores(warehouse).idxmax()) == {"place005"}
    assert "In 2020 of" in warehouse.notices[-1]


def test_derived_dataset_follows_its_parent_and_regions_follow_their_reference():
    warehouse = solve(to_long_table(SYMMETRIC), dataset="parent", presence="given")
    warehouse.derive("child", source="parent", unranked="place000")
    warehouse.derive("regions", source="parent", reference="parent")
    assert read_scores(warehouse, dataset="regions").isna().all(axis=None)
    for complex_end, sign in (("place005", 1), ("place000", -1)):
        warehouse.build(dataset="parent", complex_end=complex_end)
        for dataset in ("child", "regions"):
            assert sign * read_scores(warehouse, dataset=dataset)[2020]["place005"] > 1
        assert warehouse.table("eci_diagnostics", dataset="child").sign_rule.item() == "parent"
