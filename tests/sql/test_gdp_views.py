"""Each view against pandas, NumPy or SciPy, on random panels with gaps and ties."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from gdp_panels import build_panel, generate_random_panel, to_long_rows
from harness import CliHarness
from numpy.testing import assert_allclose
from scipy import stats

PANELS = {
    f"random{seed}": generate_random_panel(seed, locations=11 + 6 * seed) for seed in range(3)
}
POPULATION = generate_random_panel(99, locations=14).loc[1995:] * 1e5
DEGENERATE = {
    "alone": build_panel([[value] for value in range(1, 13)]),
    "constant": build_panel(np.full((12, 7), 0.1)),
    "one_year": build_panel([[1, 2, 3, 50]]),
}
each_series = pytest.mark.parametrize("series", PANELS)
each_panel = pytest.mark.parametrize("panel", ["all", "balanced"])


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("views"))
    for series, values in (PANELS | DEGENERATE).items():
        balassa.load_gdp(to_long_rows(values), "--no-build", series=series)
    balassa.run("load", "population", balassa.write_csv(to_long_rows(POPULATION, "population")))
    return balassa


def select_panel(series, panel):
    return PANELS[series] if panel == "all" else PANELS[series].loc[1993:].dropna(axis=1)


def read_view(balassa, view, series, where="true"):
    return balassa.fetch_frame(f"from {view} where series = '{series}' and {where} order by all")


def assert_columns(actual, expected):
    assert len(actual) == len(expected) > 0
    for name in expected:
        column = actual[name].to_numpy(dtype=float, na_value=np.nan)
        assert_allclose(column, expected[name].astype(float), rtol=1e-9, atol=1e-11, err_msg=name)


def compute_gini(values, weights):
    differences = np.abs(np.subtract.outer(values, values))
    mean = np.average(values, weights=weights)
    return np.average(differences, weights=np.outer(weights, weights)) / (2 * mean)


def compute_bin_shares(values, top):
    # Whole numbers on whole edges, so that NumPy's own rounding decides no bin.
    return np.histogram(50 * values, bins=top * np.arange(51))[0] / len(values)


def compute_moments(values):
    names = {"count": "countries", "skew": "skewness", "kurt": "kurtosis"}
    return values.agg(["count", "mean", "median", "std", "skew", "kurt"], axis=1).rename(
        columns=names
    )


def compute_relative_moments(values):
    maximum = values.max(axis=1)
    return compute_moments(values.div(maximum, axis=0))[["mean", "median", "std"]].assign(
        maximum=maximum
    )


def compute_inequality(values):
    rows = []
    for year, row in values.iterrows():
        present = row.dropna().to_numpy()
        population = POPULATION.reindex(index=[year], columns=row.dropna().index).iloc[0].to_numpy()
        known = ~np.isnan(population)
        rows.append(
            {
                "countries": len(present),
                "gini": compute_gini(present, np.ones(len(present))),
                "weighted_gini": compute_gini(present[known], population[known])
                if known.any()
                else np.nan,
                "weighted_countries": known.sum(),
                "theil": np.log(len(present)) - stats.entropy(present),
                "sigma": np.log(present).std(ddof=1),
                "entropy": stats.entropy(
                    compute_bin_shares(present, values.max(axis=None)), base=50
                ),
                "relative_entropy": stats.entropy(
                    compute_bin_shares(present, present.max()), base=50
                ),
            }
        )
    return pd.DataFrame(rows)


def iterate_lagged_pairs(values):
    for year in values.index:
        for lag in (5, 10, 20):
            if year - lag in values.index:
                yield year, lag, *values.loc[[year - lag, year]].dropna(axis=1).to_numpy()


@each_series
def test_yearly_statistics(loaded, series):
    values = PANELS[series]
    assert_columns(read_view(loaded, "gdp_moments", series), compute_moments(values))
    assert_columns(read_view(loaded, "gdp_relative", series), compute_relative_moments(values))
    assert_columns(read_view(loaded, "gdp_inequality", series), compute_inequality(values))


@each_series
def test_the_balanced_panel_has_the_same_statistics(loaded, series):
    values, actual = select_panel(series, "balanced"), read_view(loaded, "gdp_balanced", series)
    assert_columns(actual, compute_moments(values))
    assert_columns(actual, compute_inequality(values))
    relatives = compute_relative_moments(values).add_prefix("relative_")
    assert_columns(actual, relatives.rename(columns={"relative_maximum": "maximum"}))


@each_series
@each_panel
def test_histograms_and_lorenz_curves(loaded, series, panel):
    values, prefix = select_panel(series, panel), "gdp_" if panel == "all" else "gdp_balanced_"
    bins, points, edges = [], [], np.linspace(0, 1, 51)
    for _, row in values.iterrows():
        present = row.dropna().to_numpy()
        for top, unit in ((values.max(axis=None),) * 2, (present.max(), 1)):
            bins += zip(
                unit * edges[:-1], unit * edges[1:], compute_bin_shares(present, top), strict=True
            )
        points += [
            ((present <= value).mean(), present[present <= value].sum() / present.sum())
            for value in present
        ]
    expected = pd.DataFrame(bins, columns=["lower_bound", "upper_bound", "share"])
    assert_columns(read_view(loaded, f"{prefix}histogram", series), expected)
    expected = pd.DataFrame(points, columns=["country_share", "income_share"])
    assert_columns(read_view(loaded, f"{prefix}lorenz", series), expected)


@each_series
def test_each_location(loaded, series):
    values = PANELS[series]
    growth = values.pct_change()
    yearly = {
        "value": values,
        "relative_value": values.div(values.max(axis=1), axis=0),
        "gdp_rank": values.rank(axis=1, method="min", ascending=False),
        "growth": growth,
    }
    expected = pd.DataFrame({name: frame.stack() for name, frame in yearly.items()})
    actual = read_view(loaded, "gdp join gdp_growth using (series, year, location)", series)
    assert_columns(actual, expected.dropna(subset="value"))

    trends = []
    for location in values:
        present = values[location].dropna()
        length = present.index[-1] - present.index[0]
        trends.append(
            {
                "years": len(present),
                "mean_gdp": present.mean(),
                "aar": growth[location].mean(),
                "compound_growth": (present.iloc[-1] / present.iloc[0]) ** (1 / length) - 1,
                "volatility": growth[location].std(),
                "log_trend": stats.linregress(present.index, np.log(present)).slope,
            }
        )
    assert_columns(read_view(loaded, "gdp_trends", series), pd.DataFrame(trends))


@each_series
@each_panel
def test_convergence(loaded, series, panel):
    rows = []
    for year, lag, earlier, later in iterate_lagged_pairs(select_panel(series, panel)):
        row = {"year": year, "lag": lag, "countries": len(later)}
        row |= {"earlier_sigma": np.log(earlier).std(ddof=1), "sigma": np.log(later).std(ddof=1)}
        if len(later) > 2:
            fit = stats.linregress(np.log(earlier), np.log(later / earlier) / lag)
            row |= {"beta": fit.slope, "beta_std_error": fit.stderr, "r_squared": fit.rvalue**2}
            robust = sm.OLS(np.log(later / earlier) / lag, sm.add_constant(np.log(earlier)))
            row["beta_robust_std_error"] = np.asarray(robust.fit(cov_type="HC1").bse)[1]
            if -1 < fit.slope * lag < 0:
                row["half_life"] = np.log(2) / (-np.log1p(fit.slope * lag) / lag)
        rows.append(row)
    actual = read_view(loaded, "gdp_convergence", series, f"panel = '{panel}'")
    assert_columns(actual, pd.DataFrame(rows))


@each_series
@each_panel
def test_transitions(loaded, series, panel):
    rows = []
    for year, lag, *ends in iterate_lagged_pairs(select_panel(series, panel)):
        count = len(ends[0])
        origins, targets = (5 * (stats.rankdata(end) - 0.5) // count + 1 for end in ends)
        for origin in np.unique(origins) if count >= 5 else ():
            for target in range(1, 6):
                moved = targets[origins == origin] == target
                rows.append((year, lag, origin, target, moved.sum(), moved.mean(), count))
    names = ["year", "lag", "from_quintile", "to_quintile", "moves", "share", "countries"]
    actual = read_view(loaded, "gdp_transitions", series, f"panel = '{panel}'")
    assert_columns(actual, pd.DataFrame(rows, columns=names))


@each_series
def test_rank_correlations(loaded, series):
    by_location = PANELS[series].T.rename_axis(columns=None)
    present = by_location.notna().astype(int)
    expected = pd.DataFrame(
        {
            "countries": (present.T @ present).stack(),
            **{method: by_location.corr(method).stack() for method in ("spearman", "kendall")},
        }
    ).reset_index(names=["year", "other_year"])
    assert_columns(read_view(loaded, "gdp_rank_correlation", series), expected)
    lagged = expected.assign(lag=expected.year - expected.pop("other_year"))
    lagged = lagged[lagged.lag.isin([1, 5, 10, 20])].sort_values(["year", "lag"])
    assert_columns(read_view(loaded, "gdp_rank_correlation_by_lag", series), lagged)


def test_equal_incomes_have_no_inequality_and_no_shape(loaded):
    assert loaded.fetch_rows(
        """select distinct gini, theil, sigma, entropy, std, skewness, kurtosis
        from gdp_inequality join gdp_moments using (series, year) where series = 'constant'"""
    ) == [(0, 0, 0, 0, 0, None, None)]
    assert loaded.fetch_rows(
        """select distinct beta, beta_std_error, r_squared, half_life, spearman, kendall
        from gdp_convergence join gdp_rank_correlation using (series) where series = 'constant'"""
    ) == [(None,) * 6]


def test_one_country_gives_nulls(loaded):
    assert loaded.fetch_rows(
        """select distinct std, skewness, kurtosis, gini, weighted_gini, theil, sigma, entropy,
            spearman
        from gdp_inequality join gdp_moments using (series, year)
        join gdp_rank_correlation using (series, year) where series = 'alone'"""
    ) == [(None,) * 9]


def test_no_view_holds_nan_or_infinity(loaded):
    for view, column in loaded.fetch_rows(
        """select table_name, list(column_name) from duckdb_columns()
        where schema_name = 'main' and table_name like 'gdp%' and data_type = 'DOUBLE' group by 1"""
    ):
        is_not_finite = " or ".join(f"not isfinite({name})" for name in column)
        assert loaded.fetch_rows(f"from {view} where {is_not_finite}") == []


def test_order_names_and_scale_change_nothing(balassa):
    values = generate_random_panel(7)
    renamed = {name: f"place{99 - number}" for number, name in enumerate(values)}
    balassa.load_gdp(to_long_rows(values), series="plain")
    transformed = to_long_rows(values.rename(columns=renamed) * 1e9 / 7).sample(
        frac=1, random_state=1
    )
    options = ["--series", "transformed", "--unit", "GDP per head"]
    balassa.run("--threads", 1, "load", "gdp", balassa.write_csv(transformed), *options)
    for view, names in {
        "gdp_moments": ["skewness", "kurtosis"],
        "gdp_inequality": ["gini", "theil", "sigma", "entropy", "relative_entropy"],
        "gdp_histogram": ["share"],
        "gdp_convergence": ["beta", "half_life"],
        "gdp_transitions": ["moves"],
        "gdp_rank_correlation": ["spearman", "kendall"],
        "gdp_cluster_scores": ["cost", "silhouette", "is_best", "is_elbow"],
    }.items():
        assert_columns(
            read_view(balassa, view, "transformed"), read_view(balassa, view, "plain")[names]
        )
    plain, transformed = (
        read_view(balassa, "gdp_clusters", series).replace({"location": renamed})
        for series in ("plain", "transformed")
    )
    assert_columns(
        transformed.sort_values(["k", "location"]),
        plain.sort_values(["k", "location"])[["cluster", "is_medoid", "silhouette"]],
    )
