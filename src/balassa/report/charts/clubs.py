"""The chart of the convergence clubs' relative transition paths."""

from itertools import cycle

from balassa.core.database import Row
from balassa.queries.entities import extract_entities
from balassa.report.chart import Chart
from balassa.report.charts.reasons import explain_missing_series_result
from balassa.report.line_traces import create_line, create_member_lines
from balassa.report.plots import plot_time_series
from balassa.report.scope import Scope
from balassa.report.theme import PALETTE

_TITLE = "Convergence clubs"
_MAX_CLUBS = 14


def draw_convergence_clubs(scope: Scope) -> Chart:
    table = scope.fetch_table(
        """select year, location, location_name, merged_club, relative_transition
        from convergence_paths where series = $series order by location, year"""
    )
    if table.rows.empty:
        return Chart(_TITLE, explain_missing_series_result(scope, "clubs"))
    tests = scope.fetch_rows("from convergence_tests where series = $series order by scope, club")
    if not all(test["converges"] for test in tests if test["scope"] != "all"):
        return Chart(
            _TITLE,
            "The stored clubs come from an earlier release, and at least one fails the log t test "
            "of convergence. `balassa build` replaces them.",
        )
    paths = table.rows.assign(club=table.rows.merged_club.fillna(0).astype(int))
    members = paths.drop_duplicates("location").sort_values("location_name")
    sizes = members.club.value_counts().sort_index()
    largest = sizes.drop(0, errors="ignore").nlargest(_MAX_CLUBS).sort_index()
    colours = dict(zip(largest.index, cycle(PALETTE)))
    member_colours = dict(members.set_index("location").club.map(colours).dropna())
    lines = create_member_lines(paths, "relative_transition", member_colours)
    for index, (club, size) in enumerate(largest.items()):
        mean = paths[paths.club == club].groupby("year").relative_transition.mean()
        dash = "solid" if index < len(PALETTE) else "dash"
        style = {"color": colours[club], "width": 3.5, "dash": dash}
        lines.append(create_line(mean, f"Club {club}, of {size}", ".3f", line=style))
    y_title = "Trend of log GDP per head, over the year's mean"
    figure = plot_time_series(lines, paths.year, y_title, height=480, showlegend=True)
    groups = {}
    for club, size in sorted(sizes.items(), key=lambda item: item[0] == 0):
        heading = f"Club {club}, of {size:,}" if club else "In no club"
        groups[heading] = extract_entities(members[members.club == club])
    title = f"{_TITLE}, {paths.year.min()}–{paths.year.max()}"
    caption = _build_caption(scope, tests, int(sizes.get(0, 0)))
    return Chart(title, caption, figure, table, is_wide=True, search="location", groups=groups)


def _build_caption(scope: Scope, tests: list[Row], unassigned_count: int) -> str:
    """Passing the test means that convergence is not rejected, so the text claims no more."""
    [panel_test] = (test for test in tests if test["scope"] == "all")
    club_tests = [test for test in tests if test["scope"] == "merged_club"]
    verdict = "does not reject" if panel_test["converges"] else "rejects"
    text = (
        f"The log t test {verdict} convergence, at the 5% level, among the "
        f"{panel_test['countries']:,} {scope.gdp_terms.locations} that have every year."
    )
    if panel_test["converges"]:
        text += " They form one club."
    else:
        text += f" Clubs, after merging: {len(club_tests)}. In no club: {unassigned_count}."
    if club_tests:
        text += (
            " Each club passes the test, which allows for relative convergence: gaps in income "
            "levels may persist. A bold line is a club's mean."
        )
    if weak_clubs := [f"club {test['club']}" for test in club_tests if (test["slope"] or 0) < 0]:
        text += (
            f" The evidence is weak for {', '.join(weak_clubs)}: the estimated speed of "
            "convergence is negative, though not significantly."
        )
    if len(club_tests) > _MAX_CLUBS:
        text += f" The {_MAX_CLUBS} largest clubs are drawn."
    if panel_test["is_nominal"]:
        text += " The values are nominal, and inflation alone makes the paths draw together."
    return text
