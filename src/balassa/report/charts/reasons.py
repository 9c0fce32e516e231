"""One-line explanations of why a chart or a result is missing."""

from balassa.report.scope import Scope

NO_AMOUNTS = "The dataset holds comparative advantages, not amounts."


def explain_missing_result(scope: Scope, result: str) -> str:
    """Return why `result` has no up-to-date rows for the scope's year, or "" if it was solved."""
    outcome = scope.fetch_value(
        """select outcome from versions where dataset = $dataset and year = $year
        and result = $result and is_current and not is_out_of_date""",
        result=result,
    )
    if outcome is None:
        return f"The results for {scope.year} wait for `balassa build`."
    title = "ECI" if result == "complexity" else result.replace("_", " ")
    reason = outcome.removeprefix("no ECI: ").removesuffix(".")
    return "" if outcome == "solved" else f"{scope.year} has no {title}: {reason}."


def explain_missing_eci(scope: Scope) -> str:
    """Return why the year, or the scope's location in it, has no up-to-date ECI, or ""."""
    if reason := explain_missing_result(scope, "complexity"):
        return reason
    if scope.location and not scope.fetch_value(
        """select count(projected_eci) from eci
        where dataset = $dataset and year = $year and location = $location"""
    ):
        return f"{scope.location_name} has no ECI in {scope.year}: {explain_unranked(scope)}."
    return ""


def explain_unranked(scope: Scope) -> str:
    reason = scope.fetch_value(
        """select min(reason) from exclusions
        where dataset = $dataset and year = $year and location = $location and product is null"""
    )
    return str(reason or "it has no score").removeprefix("not ranked: ")


def explain_missing_history(scope: Scope, reason: str) -> str:
    """Return `reason`, unless the whole dataset has a single year."""
    return f"The dataset has only {scope.year}." if scope.dataset_info["years"] == 1 else reason


def explain_missing_source(scope: Scope, kind: str) -> str:
    """Return why `scope` has no source of `kind`, which is "dataset" or "series"."""
    if kind == "series":
        return explain_missing_gdp(scope)
    return f"No dataset has {scope.location_label}." if scope.all_datasets else ""


def explain_missing_gdp(scope: Scope) -> str:
    if not scope.all_series:
        return "No GDP is loaded. `balassa load gdp` adds it."
    reason = scope.fetch_value(
        """select min(reason) from exclusions
        where series is not null and dataset is null and location = $location"""
    )
    series = " or ".join(f"“{name}”" for name in scope.all_series)
    suffix = f": {reason}" if reason else ""
    return f"There is no GDP for {scope.location_label} in {series}{suffix}."


def explain_missing_series_result(scope: Scope, result: str) -> str:
    outcome = scope.fetch_value(
        """select outcome from versions
        where series = $series and result = $result and is_current and outcome != 'solved'
        and (method is null or method in (select default_method from series))""",
        result=result,
    )
    return f"There are none: {outcome or 'they wait for `balassa build`'}."
