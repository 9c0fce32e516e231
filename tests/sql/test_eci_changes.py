"""Why a location moved: eci_changes, new_products and market_shares, against NumPy."""

import numpy as np
import pandas as pd
import pytest
from advice_panels import compute_rca, generate_drifting_exports, to_long_panel
from harness import to_long_table
from hypothesis import example, given, settings
from hypothesis import strategies as st

import balassa

EXPORTS = generate_drifting_exports(3, years=8, locations=12, products=20)
EXPORTS[EXPORTS < 15] = 0
PARTS = ["from_rescoring", "from_entries", "from_exits"]


@pytest.fixture(scope="module")
def loaded():
    return balassa.solve(to_long_panel(EXPORTS).query("value > 0"), dataset="d")


@settings(max_examples=5)
@example(11, "rca", False)
@given(st.integers(0, 999), st.sampled_from(["rca", "smooth"]), st.booleans())
def test_decomposition_matches_definition_and_sums_to_change(seed, presence, has_new_codes):
    before, after = generate_drifting_exports(seed, years=6, locations=10, products=16)[::5]
    before[0] /= 1e4
    if has_new_codes:
        before[:, 2], after[:, 9] = 0, 0
    warehouse = balassa.solve(to_long_panel([before, after]), presence=presence, min_share=0.001)
    old, new = (
        r / (1 + r) if presence == "smooth" else 1.0 * (r >= 1)
        for r in map(compute_rca, (before, after))
    )
    eci = (
        warehouse.query("from eci order by year, location").projected_eci.to_numpy().reshape(2, -1)
    )
    scores = warehouse.query("from pci where year = 2001 order by product").pci_on_eci_scale
    scored, scores = scores.notna().to_numpy(), scores.dropna().to_numpy()
    # A location that is cut off from the rest has no ECI, and so no change.
    has_eci = ~np.isnan(eci).any(axis=0)
    old, new, eci = old[has_eci][:, scored], new[has_eci][:, scored], eci[:, has_eci]
    rescored = np.divide(old @ scores, old.sum(axis=1), out=eci[0].copy(), where=old.any(axis=1))
    effects = (new - old) * (scores - rescored[:, None]) / new.sum(axis=1, keepdims=True)
    expected = [rescored - eci[0], (effects * (new > old)).sum(1), (effects * (new < old)).sum(1)]

    actual = warehouse.query("from eci_changes order by location")
    np.testing.assert_allclose(actual[PARTS].T, expected, atol=1e-9, equal_nan=False)
    np.testing.assert_allclose(actual[PARTS].sum(axis=1), eci[1] - eci[0], atol=1e-9)
    np.testing.assert_allclose(actual.eci_change, eci[1] - eci[0], atol=1e-9)


def test_every_pair_of_years_has_rows(loaded):
    year_counts = loaded.table("eci").groupby("location").projected_eci.count()
    assert len(year_counts) == 12 and (year_counts == 8).sum() >= 10
    assert len(loaded.table("eci_changes")) == (year_counts * (year_counts - 1) / 2).sum()


def test_diff_lists_the_products_behind_the_split(loaded):
    result = loaded.diff(years="2001:2007", location="PLACE004")
    [split] = loaded.table(
        "eci_changes", location="place004", earlier_year=2001, year=2007
    ).itertuples()
    changes = result.to_pandas()
    changed_columns = np.flatnonzero(
        (compute_rca(EXPORTS[1])[4] >= 1) != (compute_rca(EXPORTS[7])[4] >= 1)
    )
    assert sorted(changes["product"]) == [f"good{column:03}" for column in changed_columns]
    assert changes.groupby("change").effect.sum().to_dict() == pytest.approx(
        {"entered": split.from_entries, "left": split.from_exits}
    )
    assert f"{split.from_rescoring:+.2f}  from rescoring" in result.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"years": "1990:2007"}, "no ECI in 1990 of 'd'. It has one in 2000-2007"),
        ({"years": "2000:2007", "location": "plaice004"}, "nearest names are: place004"),
        ({"years": "2007:2000"}, "the earlier first"),
        ({}, "--location needs --years"),
    ],
)
def test_diff_refuses_invalid_decomposition_options(loaded, options, message):
    with pytest.raises(balassa.RefusedError, match=message):
        loaded.diff(**{"location": "place004", **options})


def test_years_that_are_out_of_date_are_not_split():
    warehouse = balassa.solve(to_long_panel(EXPORTS[:3]), dataset="d")
    warehouse.load_trade(to_long_table(EXPORTS[5], 2000), dataset="d", no_build=True)
    assert set(warehouse.table("eci_changes").earlier_year) == {2001}
    with pytest.raises(balassa.RefusedError, match="out of date in 2000"):
        warehouse.diff(years="2000:2002", location="place004")


def test_finer_groups_are_no_entries(shared_data):
    warehouse = balassa.solve(shared_data / "wto" / "bulk_1948_2023.zip")
    for relation in ("eci_changes", "new_products"):
        assert warehouse.table(relation, location="VNM", year=2020).earlier_year.min() == 2000
    assert warehouse.table("ranked_opportunities", year=2000).world_growth.isna().all()
    with pytest.raises(balassa.RefusedError, match="other product groups") as refusal:
        warehouse.diff(years="1990:2020", location="China")
    assert warehouse.diff(location="China", **refusal.value.cures[0].options).rows


@pytest.mark.parametrize("is_given", [False, True])
def test_new_products_follow_the_sustained_rule(loaded, is_given):
    yearly = np.array([compute_rca(cells) for cells in EXPORTS])
    warehouse = balassa.solve(to_long_panel(yearly), presence="given") if is_given else loaded
    windows = [slice(max(year - 2, 0), year + 1) for year in range(8)]
    sustained = [
        yearly[window].mean(0) if is_given else compute_rca(EXPORTS[window].mean(0))
        for window in windows
    ]
    expected = pd.DataFrame(
        (
            2000 + end,
            2000 + start,
            f"place{row:03}",
            f"good{column:03}",
            sustained[end][row, column],
            sustained[start][row, column],
            np.nan if is_given else EXPORTS[end, row, column],
            min(start + 1, 3),
        )
        for end in range(8)
        for start in range(end)
        for row, column in np.argwhere(
            (sustained[end] >= 1) & (sustained[start] < 0.5) & (yearly[end] >= 1)
        )
    )
    actual = warehouse.query(
        """select year, earlier_year, location, product, rca, earlier_rca, exports,
            earlier_years_averaged
        from new_products order by all"""
    )
    assert len(expected) > 20
    pd.testing.assert_frame_equal(
        actual, expected.set_axis(actual.columns, axis=1), check_dtype=False
    )


@pytest.mark.parametrize("options", [{}, {"threshold": 2}, {"window": 2}, {"presence": "smooth"}])
def test_no_new_product_is_also_a_candidate_for_entry(options):
    warehouse = balassa.solve(to_long_panel(EXPORTS), **options)
    counts = warehouse.query(
        """select count(*) as new, count(candidates.product) as both from new_products
        left join ranked_opportunities as candidates using (dataset, year, location, product)"""
    )
    assert counts.new[0] > 0 and counts.both[0] == 0


@pytest.mark.parametrize(
    ("presence", "label"), [("rca", "gained"), ("smooth", "with a higher RCA")]
)
def test_diff_labels_projected_scores_and_counts_products(presence, label):
    warehouse = balassa.solve(
        to_long_panel(EXPORTS), presence=presence, unranked=["place004"], complex_end="place011"
    )
    result = warehouse.diff(location="place004", years="2000:2007")
    before, after = compute_rca(EXPORTS[0])[4], compute_rca(EXPORTS[7])[4]
    count = (after > before if presence == "smooth" else (after >= 1) & (before < 1)).sum()
    assert result.lines[0].count("(projected: not ranked)") == 2
    assert next(iter(result.tables)).startswith(f"{count} product{'s' * int(count != 1)} {label}")


def test_region_changes_equal_those_of_the_same_rows_in_its_reference():
    trade = to_long_panel(EXPORTS)
    warehouse = balassa.solve(trade, dataset="world")
    warehouse.load_trade(trade[trade.location == "place004"], dataset="own", reference="world")
    for relation in ("eci_changes", "new_products"):
        actual, expected = (
            warehouse.query(
                f"select * exclude (dataset) from {relation} "
                "where dataset = $dataset and location = 'place004' order by all",
                dataset=dataset,
            )
            for dataset in ("own", "world")
        )
        assert len(actual)
        pd.testing.assert_frame_equal(actual, expected)


def test_market_shares_by_sector():
    exports = EXPORTS[:2].copy()
    exports[:, 0, :8] = 0
    warehouse = balassa.solve(to_long_panel(exports).query("value > 0"))
    sectors = ["farms"] * 8 + ["tools"] * 8
    codes = [f"good{column:03}" for column in range(16)]
    warehouse.load_products(pd.DataFrame({"product": codes, "name": codes, "sector": sectors}))
    actual = warehouse.query("from market_shares order by year, location, sector nulls last")
    sums = np.add.reduceat(exports, [0, 8, 16], axis=2)
    np.testing.assert_allclose(actual.exports, sums.ravel())
    np.testing.assert_allclose(actual.market_share, (sums / sums.sum(1, keepdims=True)).ravel())


def test_a_year_without_its_large_exporters_has_no_market_shares():
    table = to_long_panel(EXPORTS[:3]).query("value > 0")
    first, second, last = sorted(set(table.year))
    largest = table.groupby("location").value.sum().nlargest(len(set(table.location)) // 3).index
    is_large = table.location.isin(largest)
    unreported = table[~(is_large & (table.year == last))]
    renamed = table.assign(
        location=table.location.mask(is_large & (table.year == last), table.location + " new")
    )
    with_shares = "select distinct year from market_shares where market_share > 0 order by 1"
    assert [*balassa.solve(unreported).query(with_shares).year] == [first, second]
    assert [*balassa.solve(renamed).query(with_shares).year] == [first, second, last]
