"""Convergence clubs: published results, a reference implementation, and generated clubs."""

import re
from itertools import count

import duckdb
import numpy as np
import pandas as pd
import pytest
from gdp_panels import build_panel, to_long_rows
from harness import CliHarness, raises_refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.tsa.filters.hp_filter import hpfilter

import balassa
from balassa.numerics.income import clubs, log_t


def generate_two_clubs():
    """Return two clubs of eight locations that converge, and one location that diverges."""
    rng = np.random.default_rng(0)
    time = np.arange(30)[:, None]
    paths = np.hstack([10 + 0.03 * time, 8 + 0.01 * time]).repeat(8, axis=1)
    paths += rng.normal(0, 0.3, 16) * 0.9**time + rng.normal(0, 0.001, paths.shape)
    return build_panel(np.exp(np.hstack([paths, 7 - 0.05 * time])))


def run_reference_test(trends):
    """Return the slope and t statistic of the log t regression, as Phillips and Sul state it."""
    years = trends.shape[1]
    dispersion = ((trends / trends.mean(axis=0) - 1) ** 2).mean(axis=0)
    time = np.arange(round(years / 3) + 1, years + 1)
    target = np.log(dispersion[0] / dispersion[time - 1]) - 2 * np.log(np.log(time))
    design = np.column_stack([np.ones(len(time)), np.log(time)])
    coefficients = np.linalg.lstsq(design, target)[0]
    residuals, n = target - design @ coefficients, len(time)
    rho = residuals[1:] @ residuals[:-1] / (residuals[:-1] @ residuals[:-1])
    bandwidth = 1.3221 * (4 * rho**2 * n / (1 - rho) ** 4) ** 0.2
    total = residuals @ residuals
    for lag in range(1, n - 1):
        x = lag / bandwidth
        z = 6 * np.pi * x / 5
        weight = 25 / (12 * np.pi**2 * x**2) * (np.sin(z) / z - np.cos(z))
        total += 2 * weight * residuals[: n - 1 - lag] @ residuals[lag : n - 1]
    return coefficients[1], coefficients[1] / np.sqrt(
        np.linalg.inv(design.T @ design)[1, 1] * total / (n - 1)
    )


def find_reference_clubs(trends):
    def compute_t(rows):
        return run_reference_test(trends[rows])[1]

    remaining, partition = list(np.argsort(-trends[:, -1])), []
    while len(remaining) > 1:
        if compute_t(remaining) > -1.65:
            return [*partition, set(remaining)]
        starts = (i for i in range(len(remaining) - 1) if compute_t(remaining[i : i + 2]) > -1.65)
        first = next(starts, None)
        if first is None:
            break
        cores = []
        for end in range(first + 2, len(remaining) + 1):
            if compute_t(remaining[first:end]) <= -1.65:
                break
            cores.append(remaining[first:end])
        core = max(cores, key=lambda rows: abs(compute_t(rows)))
        sieve = {row: compute_t([*core, row]) for row in remaining if row not in core}
        for step in count():
            members = [*core, *(row for row in sieve if sieve[row] > step / 10)]
            if compute_t(members) > -1.65:
                break
        partition.append(set(members))
        remaining = [row for row in remaining if row not in partition[-1]]
    return partition


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(2, 20), st.integers(10, 40))
def test_vectorized_log_t_test_matches_reference(seed, locations, years):
    rng = np.random.default_rng(seed)
    steps = rng.normal(0.02, 0.05, (locations, years))
    trends = log_t.compute_trends(np.exp(rng.normal(9, 0.5, (locations, 1)) + steps.cumsum(axis=1)))
    overall = clubs.run_log_t_test(trends)
    assert_allclose([*overall.slope, *overall.t], run_reference_test(trends), rtol=1e-6)
    assert [set(club) for club in clubs.find_clubs(trends)] == find_reference_clubs(trends)


def test_identical_series_are_one_club():
    trends = log_t.compute_trends(generate_two_clubs().T.to_numpy()[[0, 0, 0, 16]])
    assert [sorted(club) for club in clubs.find_clubs(trends)] == [[0, 1, 2]]


def test_generated_clubs_appear_in_views_and_chart():
    values, warehouse = generate_two_clubs(), balassa.Warehouse()
    with_gap = values.assign(late=values.land00.loc[1995:])
    notices = warehouse.load_gdp(to_long_rows(with_gap), series="income").notices
    assert any("cover the 17 of its 18 locations" in notice for notice in notices)
    actual = warehouse.table("convergence_clubs")
    assert actual.merged_club.fillna(0).tolist() == [1] * 8 + [2] * 8 + [0]
    tests = warehouse.table("convergence_tests")
    assert (tests.converges == (tests.scope != "all")).all()

    trends = np.log(values).apply(lambda logs: hpfilter(logs, 400)[1])
    expected = trends.div(trends.mean(axis=1), axis=0)
    assert_allclose(warehouse.table("convergence_paths").relative_transition, expected.stack())
    lines = {line.name: line.y for line in warehouse.figure("convergence_clubs").data}
    assert_allclose(lines["Club 2, of 8"], expected.iloc[:, 8:16].mean(axis=1))


def test_untestable_panel_records_its_outcome():
    values, warehouse = generate_two_clubs(), balassa.Warehouse()
    panels = {"short": values[:9], "sparse": values[::2], "small": values / 1e4}
    for series, panel in panels.items():
        warehouse.load_gdp(to_long_rows(panel), series=series)
    outcomes = warehouse.table("versions", result="clubs").set_index("series").outcome
    assert "10 or more years" in outcomes["short"]
    assert "none missing" in outcomes["sparse"]
    assert "well above 1" in outcomes["small"]
    assert warehouse.table("convergence_clubs").empty


def test_clubs_match_published_results_of_phillips_and_sul(shared_data):
    expected = pd.read_csv(shared_data / "growth/phillips_sul_clubs.csv").set_index("country")
    panel = pd.read_csv(shared_data / "growth/phillips_sul_gdp.csv").set_index("country")
    # Neutral labels prevent the country names from being resolved to codes.
    labels = {name: f"land{number:03}" for number, name in enumerate(expected.index)}
    warehouse = balassa.Warehouse()
    warehouse.load_gdp(panel.rename(index=labels).reset_index(), series="income")
    assert (
        warehouse.table("convergence_clubs")[expected.columns].values.tolist()
        == expected.values.tolist()
    )
    [overall] = warehouse.table("convergence_tests", scope="all").itertuples()
    assert (round(overall.slope, 4), round(overall.t_statistic, 3)) == (-0.8748, -159.555)
    sizes = warehouse.table("convergence_tests", scope="club").countries
    assert sizes.tolist() == [50, 30, 21, 24, 14, 11, 2]
    assert warehouse.table("convergence_tests", scope="club").t_statistic.tolist() == pytest.approx(
        [9.282, 6.904, 3.402, 2.055, 1.701, 6.024, -0.559], abs=5e-4
    )


def generate_incomes(seed, location_count=60, year_count=30):
    """Return a panel of random walks in log income, each with its own drift."""
    rng = np.random.default_rng(seed)
    drifts = rng.normal(0.02, 0.015, location_count)
    steps = rng.normal(drifts, 0.04, (year_count, location_count))
    return build_panel(np.exp(rng.normal(9, 0.8, location_count) + steps.cumsum(axis=0)))


def compute_trends(incomes):
    """Return statsmodels' Hodrick-Prescott trends of log `incomes`, with a row per location."""
    return np.log(incomes).apply(lambda logs: hpfilter(logs, 400)[1]).T


def assert_stored_clubs_converge(warehouse, incomes):
    trends, members = compute_trends(incomes), warehouse.table("convergence_clubs")
    for scope in ("club", "merged_club"):
        expected = [
            run_reference_test(trends.loc[rows.location].to_numpy())[1]
            for _, rows in members.groupby(scope)
        ]
        assert min(expected) > -1.65
        stored = warehouse.table("convergence_tests", scope=scope)
        assert_allclose(stored.t_statistic, expected, rtol=1e-5)


def render_report(warehouse, tmp_path):
    warehouse.report(output=tmp_path / "report.html")
    return (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("seed", range(25))
def test_every_club_and_merged_club_passes_log_t_test(seed):
    trends = compute_trends(generate_incomes(seed, 20 + 3 * seed, 10 + 2 * seed)).to_numpy()
    actual = clubs.find_clubs(trends)
    assert [set(club) for club in actual] == find_reference_clubs(trends)
    for partition in (actual, clubs.merge_clubs(trends, actual)):
        assert min(run_reference_test(trends[club])[1] for club in partition) > -1.65
        assert sorted(np.concatenate(partition)) == sorted(set(np.concatenate(actual)))


@pytest.mark.parametrize("seed", range(3))
def test_report_caption_matches_stored_tests(seed, tmp_path):
    incomes, warehouse = generate_incomes(seed), balassa.Warehouse()
    warehouse.load_gdp(to_long_rows(incomes), series="income")
    assert_stored_clubs_converge(warehouse, incomes)
    page = render_report(warehouse, tmp_path)
    labels = warehouse.table("convergence_clubs").merged_club
    assert "rejects convergence, at the 5% level, among the 60 " in page
    assert f"after merging: {labels.nunique()}. In no club: {labels.isna().sum()}." in page
    tests = warehouse.table("convergence_tests", scope="merged_club")
    weak_clubs = ", ".join(f"club {club}" for club in tests.club[tests.slope < 0].astype(int))
    assert re.findall("evidence is weak for (.*?):", page) == ([weak_clubs] if weak_clubs else [])


def test_report_omits_stored_club_that_fails_its_test(tmp_path):
    """Release 0.2.0 stored such clubs, with definition 1."""
    cli = CliHarness(tmp_path)
    cli.load_gdp(to_long_rows(generate_two_clubs()))
    with duckdb.connect(cli.path) as connection:
        connection.execute("update _store.club_tests set converges = false where club = 1")
        connection.execute("update _store.versions set definition = 1 where result = 'clubs'")
    page = render_report(balassa.Warehouse(cli.path), tmp_path)
    assert "at least one fails the log t test" in page
    assert "Each club passes" not in page
    cli.run("build")
    assert "Each club passes" in render_report(balassa.Warehouse(cli.path), tmp_path)


def test_club_years_selects_balanced_panel_of_that_window():
    incomes, warehouse = generate_incomes(4), balassa.Warehouse()
    incomes.loc[:1994, "land00"] = np.nan
    warehouse.load_gdp(to_long_rows(incomes), series="income")
    default_clubs = warehouse.table("convergence_clubs").drop(columns="version")
    assert len(default_clubs) == 59
    warehouse.build(club_years=(2000, 2014))
    assert len(warehouse.table("convergence_clubs")) == 60
    assert set(warehouse.table("convergence_paths").year) == set(range(2000, 2015))
    assert_stored_clubs_converge(warehouse, incomes.loc[2000:2014])
    assert set(warehouse.table("gdp_clusters").first_year) == {1990}
    warehouse.build(club_years="auto")
    restored = warehouse.table("convergence_clubs").drop(columns="version")
    pd.testing.assert_frame_equal(restored, default_clubs)


def test_club_years_persists_across_loads_and_in_history_script(tmp_path):
    cli, incomes = CliHarness(tmp_path), generate_two_clubs()
    window_query = "select distinct first_year, year from convergence_clubs"
    cli.load_gdp(to_long_rows(incomes.loc[:2015]))
    cli.run("build", "--club-years", "2000:2030")
    assert cli.fetch_rows(window_query) == [(2000, 2015)]
    cli.load_gdp(to_long_rows(incomes.loc[2016:]))
    assert "Nothing to build" in cli.run("build")
    assert cli.fetch_rows(window_query) == [(2000, 2019)]
    assert cli.fetch_rows("select club_first_year, club_last_year from series") == [(2000, 2030)]
    assert "build --series income --club-years 2000:2030" in cli.run("history", "--script")


def test_invalid_club_years_is_refused(tmp_path):
    cli = CliHarness(tmp_path)
    cli.load_gdp(to_long_rows(generate_two_clubs()))
    for years in ("2000:2005", "1900:1950", "2015:2040"):
        assert "--club-years auto" in cli.run_refused("build", "--club-years", years)
        with raises_refusal("invalid_club_years", years, "10 or more years"):
            balassa.Warehouse(cli.path).build(club_years=years)
    assert "2010 is after 2000" in cli.run("build", "--club-years", "2010:2000", exit_code=2)


def test_load_records_outcome_if_club_years_has_no_values():
    warehouse = balassa.Warehouse()
    warehouse.load_gdp(to_long_rows(generate_two_clubs()), series="income", club_years="1900:1950")
    [outcome] = warehouse.table("versions", result="clubs").outcome
    assert "10 or more years" in outcome


def test_maddison_clubs_converge(shared_data):
    warehouse = balassa.Warehouse()
    warehouse.load_gdp(shared_data / "gdp/maddison_2020.xlsx")
    rows = warehouse.table("gdp").query("year >= 1950")
    incomes = rows.pivot_table("value", "year", "location").dropna(axis=1)
    assert_stored_clubs_converge(warehouse, incomes)
    assert warehouse.table("convergence_tests", scope="club").countries.tolist() == [84, 32, 24]
