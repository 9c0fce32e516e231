"""A year that lacks reporters or value keeps its RCA, and gets no ranks."""

import pandas as pd
import pytest
from harness import generate_exports, to_long_table

from balassa import Warehouse, solve
from balassa.measures import year_builder

EXPORTS = generate_exports(0, locations=20, products=30)
WITH_LARGE_EXPORTER = EXPORTS * ([[10]] + [[1]] * 19)
RANKED_RELATIONS = ("fitness", "product_space", "reflections", "opportunities", "eci_diagnostics")


def create_panel(matrices_by_year):
    return pd.concat(to_long_table(matrix, year) for year, matrix in matrices_by_year.items())


def list_years(warehouse, source):
    return warehouse.query(f"select distinct year from {source} order by year").year.to_list()


@pytest.mark.parametrize(
    ("matrices_by_year", "expected"),
    [
        ({2019: EXPORTS, 2020: EXPORTS[:8]}, [2020]),
        ({2018: EXPORTS[:8], 2019: EXPORTS}, [2018]),
        ({2000: EXPORTS, 2019: EXPORTS[:8], 2020: EXPORTS[:8]}, [2019, 2020]),
        ({2019: WITH_LARGE_EXPORTER[::-1], 2020: WITH_LARGE_EXPORTER[:0:-1]}, [2020]),
        ({2018: EXPORTS, 2019: EXPORTS * 0.45, 2020: EXPORTS * 0.3}, [2019, 2020]),
        ({2018: EXPORTS, 2019: EXPORTS * 0.55, 2020: EXPORTS * 5}, []),
        ({2010: EXPORTS} | dict.fromkeys(range(2011, 2018), EXPORTS * 0.4), [*range(2011, 2016)]),
    ],
    ids=["few", "few first", "few twice", "large absent", "truncated", "volatile", "new level"],
)
def test_incomplete_years_are_flagged_and_unranked(matrices_by_year, expected):
    warehouse = solve(create_panel(matrices_by_year), complex_end="place007")
    complete = [year for year in matrices_by_year if year not in expected]
    assert list_years(warehouse, "location_years where not is_complete_year") == expected
    assert list_years(warehouse, "rca") == [*matrices_by_year]
    assert list_years(warehouse, "exclusions where reason like '%incomplete%'") == expected
    for source in (
        "eci where eci_rank is not null",
        "pci where pci is not null",
        *RANKED_RELATIONS,
    ):
        assert list_years(warehouse, source) == complete
    assert warehouse.table("datasets").last_complete_year.item() == complete[-1]
    assert any("--incomplete-years rank" in notice for notice in warehouse.notices) == bool(
        expected
    )


def test_relabelled_locations_make_no_year_incomplete():
    panel = create_panel({2019: EXPORTS, 2020: EXPORTS})
    panel.loc[(panel.year == 2020) & (panel.location < "place012"), "location"] += " (new code)"
    assert solve(panel).table("location_years").is_complete_year.all()


def test_incomplete_year_displaces_no_result_of_the_latest_complete_one(monkeypatch):
    monkeypatch.setattr(year_builder, "SMALL_MATRIX_CELLS", 10)
    warehouse = solve(create_panel({2018: EXPORTS, 2019: EXPORTS}), dataset="d")
    before = {relation: warehouse.table(relation) for relation in RANKED_RELATIONS}
    assert set(before["fitness"].year) == {2019}

    warehouse.load_trade(to_long_table(EXPORTS[:8], 2020), dataset="d")
    for relation, expected in before.items():
        pd.testing.assert_frame_equal(warehouse.table(relation), expected)

    warehouse.load_trade(to_long_table(EXPORTS, 2020), dataset="d")
    assert list_years(warehouse, "fitness") == [2020]


def test_rank_setting_gives_the_years_own_ranking_and_keeps_the_flag():
    options = {"dataset": "d", "complex_end": "place000"}
    warehouse = solve(create_panel({2019: EXPORTS, 2020: EXPORTS[:8]}), **options)
    warehouse.build(incomplete_years="rank")
    expected = solve(to_long_table(EXPORTS[:8]), **options).table("eci").eci
    assert warehouse.table("eci", year=2020).eci.to_list() == pytest.approx(expected.to_list())
    assert list_years(warehouse, "location_years where not is_complete_year") == [2020]
    assert set(warehouse.table("eci", year=2019).version) == {1}


def test_regions_are_unranked_in_their_references_incomplete_year():
    warehouse = Warehouse()
    warehouse.load_trade(create_panel({2019: EXPORTS, 2020: EXPORTS[:8]}), dataset="world")
    regions = create_panel({2019: EXPORTS[:3], 2020: EXPORTS[:3]})
    warehouse.load_trade(regions, dataset="regions", reference="world")
    assert list_years(warehouse, "eci where dataset = 'regions' and eci is not null") == [2019]
    incomplete = "location_years where dataset = 'regions' and not is_complete_year"
    assert list_years(warehouse, incomplete) == [2020]
