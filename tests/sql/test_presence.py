"""RCA, M and their sums under every setting, against NumPy."""

import numpy as np
import pandas as pd
import pytest
from advice_panels import compute_rca
from harness import generate_exports, generate_trade, to_long_table
from hypothesis import given, settings
from hypothesis import strategies as st

from balassa import solve

COUNTRIES = ["ARG", "BRA", "CHN", "DEU", "EGY", "FRA", "GHA", "HUN", "IND", "JPN", "KEN", "TUV"]


def read_matrix(balassa, column, year=2020):
    cells = balassa.fetch_frame(f"from rca where year = {year}")
    return cells.pivot(index="location", columns="product", values=column).fillna(0).to_numpy()


def load_population(balassa, population):
    frame = pd.DataFrame(
        {"country": COUNTRIES[: len(population)], "year": 2020, "population": population}
    )
    return balassa.run("load", "population", balassa.write_csv(frame))


@pytest.mark.parametrize(
    ("options", "presence"),
    [
        ([], lambda rca: rca >= 1),
        (["--threshold", 0.6], lambda rca: rca >= 0.6),
        (["--presence", "smooth"], lambda rca: rca / (1 + rca)),
    ],
)
def test_rca_diversity_and_ubiquity(balassa, options, presence):
    exports = generate_exports(1) * (np.random.default_rng(1).random((12, 20)) < 0.8)
    balassa.load_trade(to_long_table(exports), *options)
    expected = presence(compute_rca(exports)).astype(float)
    assert read_matrix(balassa, "rca") == pytest.approx(compute_rca(exports))
    assert read_matrix(balassa, "mcp") == pytest.approx(expected)
    diversity = balassa.fetch_column("select diversity from diversity order by location")
    assert diversity == pytest.approx(expected.sum(axis=1))
    ubiquity = balassa.fetch_column("select ubiquity from ubiquity order by product")
    assert ubiquity == pytest.approx(expected.sum(axis=0))


def test_rounding_does_not_break_a_tie_with_the_threshold(balassa):
    balassa.load_trade(to_long_table(np.outer([0.1, 0.7, 1.3, 2.9], [0.3, 1.1, 1.7, 0.9])))
    assert (read_matrix(balassa, "mcp") == 1).all()


def test_a_window_averages_the_years_that_a_location_has(balassa):
    panel = np.array([generate_exports(seed) for seed in range(4)])
    panel[2, 0] = np.nan
    years = [to_long_table(exports, year) for year, exports in enumerate(panel, 2017)]
    balassa.load_trade(pd.concat(years), "--window", 3)
    assert read_matrix(balassa, "rca") == pytest.approx(compute_rca(np.nanmean(panel[1:], axis=0)))
    assert read_matrix(balassa, "rca", 2017) == pytest.approx(compute_rca(panel[0]))


def test_small_countries_count_in_rca_but_are_not_ranked(balassa):
    exports = generate_exports(2)
    exports[-1] /= 1e6
    balassa.load_trade(to_long_table(exports, locations=COUNTRIES))
    presence = compute_rca(exports) >= 1
    assert read_matrix(balassa, "rca") == pytest.approx(compute_rca(exports))
    assert balassa.fetch_column("select ubiquity from ubiquity order by product") == list(
        presence[:-1].sum(0)
    )
    unranked = "select location from eci where eci is null and projected_eci is not null"
    assert balassa.fetch_column(unranked) == ["TUV"]
    assert "under 0.005%" in balassa.fetch_value(
        "select reason from exclusions where location = 'TUV'"
    )

    balassa.run("build", "--min-share", 0, "--complex-end", "JPN")
    balassa.load_trade(to_long_table(exports), "--complex-end", "place009", dataset="regions")
    assert balassa.fetch_value("select count(eci) from eci") == 24


def test_population_feeds_rpop_and_the_size_filter(balassa):
    exports = generate_exports(3)
    balassa.load_trade(to_long_table(exports, locations=COUNTRIES))
    assert "load population" in balassa.run_refused("build", "--presence", "rpop")

    population = np.arange(1, 12) * 1_000_000
    load_population(balassa, population)
    assert balassa.fetch_column("select distinct version from eci") == [1]
    balassa.run("build", "--presence", "rpop")
    per_head = exports[:-1] / population[:, None] / (exports[:-1].sum(axis=0) / population.sum())
    assert (read_matrix(balassa, "mcp")[:-1] == (per_head >= 1)).all()

    output = balassa.run("build", "--presence", "rca", "--min-population", 2_500_000)
    assert "No population is loaded for Tuvalu" in output
    unranked = "select location from eci where eci is null order by 1"
    assert balassa.fetch_column(unranked) == ["ARG", "BRA"]
    load_population(balassa, population * 2)
    assert balassa.fetch_column(unranked) == ["ARG"]
    # An earlier year's population stands in for a missing one.
    balassa.load_trade(to_long_table(exports, 2021, COUNTRIES))
    assert balassa.fetch_column(unranked) == ["ARG", "ARG"]


def test_given_presence_scores_a_micro_territory_and_does_not_rank_it(balassa):
    rca = to_long_table(generate_exports(4) / 1000, locations=COUNTRIES)
    balassa.load_trade(rca, "--presence", "given")
    unranked = "select location from eci where eci is null and projected_eci is not null"
    assert balassa.fetch_column(unranked) == ["TUV"]
    assert "--min-share 0" in balassa.fetch_value(
        "select reason from exclusions where location = 'TUV'"
    )
    balassa.run("build", "--min-share", 0)
    assert balassa.fetch_column(unranked) == []


def test_a_column_of_rca_is_not_taken_for_exports(balassa):
    rca = generate_exports(4) / 1000
    balassa.load_trade(to_long_table(rca).rename(columns={"value": "rca"}))
    assert read_matrix(balassa, "rca") == pytest.approx(rca)
    assert "does not fit" in balassa.run_refused("build", "--presence", "smooth")


def test_a_former_state_yields_to_its_successors(balassa):
    before = to_long_table(generate_exports(5), 1991, ["SUN", *COUNTRIES[1:]])
    after = to_long_table(generate_exports(6), 1992, ["SUN", "RUS", *COUNTRIES[2:]])
    balassa.load_trade(pd.concat([before, after]), "--complex-end", "JPN")
    years = "select distinct year from exports where location = 'SUN' order by 1"
    assert balassa.fetch_column(years) == [1991]
    assert "RUS" in balassa.fetch_value("select reason from exclusions where location = 'SUN'")
    balassa.run("build", "--former-states", "keep")
    assert balassa.fetch_column(years) == [1991, 1992]


def test_aliases_apply_to_what_is_already_loaded(balassa):
    labels = [*COUNTRIES[:10], "Siam Kingdom", "Northern five"]
    assert "Siam Kingdom" in balassa.load_trade(
        to_long_table(generate_exports(7), locations=labels)
    )
    balassa.run("alias", "siam kingdom", "Thailand")
    balassa.run("alias", "Northern five", "--aggregate")
    assert balassa.fetch_column("select location from eci order by 1") == [*COUNTRIES[:10], "THA"]
    assert "both be ARG" in balassa.run_refused("alias", "Northern five", "ARG")
    balassa.run("alias", "Northern five", "--keep")
    assert balassa.fetch_value("select count(*) from eci") == 12


def solve_and_read(frame, renamed=None):
    joined = solve(frame).query(
        """select location, product, rca, mcp, eci, eci_rank, coi, pci, pci_rank, density, cog
        from rca join eci using (location) join pci using (product)
        join opportunities using (location, product)"""
    )
    return (
        joined.replace({"location": renamed or {}}).set_index(["location", "product"]).sort_index()
    )


@settings(max_examples=8)
@given(
    seed=st.integers(0, 1000),
    order=st.permutations(range(12)),
    scale=st.sampled_from([1e-6, 0.37, 1e9]),
)
def test_row_order_names_and_scale_change_nothing(seed, order, scale):
    frame = generate_trade(seed)
    names = {f"place{row:03}": f"town{new:03}" for row, new in enumerate(order)}
    changed = frame.replace({"location": names}).assign(value=frame.value * scale)
    pd.testing.assert_frame_equal(
        solve_and_read(
            changed.sample(frac=1, random_state=seed), {new: old for old, new in names.items()}
        ),
        solve_and_read(frame),
        rtol=1e-9,
        atol=1e-9,
    )
