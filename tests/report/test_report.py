"""The report in headless Chromium without a network, and its charts as standalone figures."""

import itertools
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness import assert_refusal, generate_exports, generate_trade, raises_refusal, to_long_table
from page_harness import download_file, generate_gdp

from balassa import Warehouse
from balassa.queries.cache import QueryCache
from balassa.report import contents

# Each would be markup to HTML, the script element, Plotly or Jinja if it were not escaped.
MARKUP = ["</script><b>A", '<a href="#x">B</a>', "<img src=x onerror=f()>", "R&amp;D %{x} {{7}}"]


@pytest.fixture
def open_report(open_page):
    return lambda path, **options: open_page(path.as_uri(), offline=True, **options)


@pytest.fixture(scope="module")
def world_report(generated, tmp_path_factory):
    path = tmp_path_factory.mktemp("world") / "report.html"
    generated.run("report", "--output", path)
    return path


def write_report(balassa, *options):
    path = balassa.directory / "report.html"
    balassa.run("report", "--output", path, *options)
    return path


def find_chart(page, title):
    return page.locator("figure", has=page.locator("h3", has_text=title))


def read_trace(page, title, *attributes, trace=0):
    """Return the values that Plotly holds for `attributes` of the trace at index `trace`."""
    script = """(chart, [trace, names]) => names.map(name => Array.from(
        chart._fullData.at(trace)[name], item => item?.map ? Array.from(item) : item))"""
    return find_chart(page, title).locator(".chart").evaluate(script, [trace, attributes])


def test_a_report_has_every_chart_and_matches_the_relations(generated, world_report, open_report):
    page = open_report(world_report)
    assert (page.locator("figure").count(), page.locator(".missing").count()) == (24, 0)
    assert page.locator(".contents a").count() == 24 + page.locator("h2").count()
    checksum = generated.fetch_value("select checksum[:12] from loads where dataset = 'fine'")
    assert checksum in page.inner_text("footer")
    assert "Shire" not in page.content()

    gdp = generated.fetch_frame("from gdp").groupby("year").value
    [medians] = read_trace(page, "Level and spread", "y", trace=1)
    assert medians == pytest.approx(list(gdp.median()))
    histogram = find_chart(page, "Income across countries")
    area = histogram.locator(".nsewdrag")
    area.hover(position={"x": 2, "y": area.bounding_box()["height"] - 2})
    lowest_bin_share = np.mean(gdp.get_group(1975) < gdp.max().max() / 50)
    assert f"{lowest_bin_share:.1%} of countries" in histogram.locator(".hovertext").text_content()
    [shares] = read_trace(page, "Income across countries", "customdata")
    counts, _ = np.histogram(gdp.get_group(2020), 50, (0, gdp.max().max()))
    assert np.array(shares)[:, -1] == pytest.approx(counts / counts.sum(), abs=1e-4)


def test_a_profile_has_every_chart_and_matches_the_relations(generated, open_report):
    page = open_report(write_report(generated, "--location", "kenya", "--year", "2019"))
    assert (page.locator("figure").count(), page.locator(".missing").count()) == (14, 0)
    row_filter = "dataset = 'fine' and location = 'KEN' and year = 2019"
    [components] = read_trace(page, "Why its complexity moved", "x")
    earlier, later = generated.fetch_column(
        """select eci from eci where dataset = 'fine' and location = 'KEN'
        and year in (2009, 2019) order by year"""
    )
    assert [sum(components[:3]), components[3]] == pytest.approx([later - earlier] * 2)
    assert f"Its score of {later:.2f} is the sum" in find_chart(page, "What drives").inner_text()
    tiles, parents = read_trace(page, "What it exports", "values", "parents")
    by_sector = pd.Series(tiles).groupby(parents).sum().drop("")
    assert list(by_sector) == pytest.approx(
        generated.fetch_column(
            f"""select sum(value) from exports inner join products using (dataset, product)
            where {row_filter} group by sector order by sector"""
        )
    )
    present_products = page.evaluate(
        """document.querySelector("#product_space .chart").data.slice(2, -1)
        .flatMap(trace => trace.subjects.codes)"""
    )
    assert set(present_products) == set(
        generated.fetch_column(f"select product from rca where {row_filter} and rca >= 1")
    )

    [(gdp, rate)] = generated.fetch_rows(
        """select gdp, projected_growth from growth_projections
        where dataset = 'fine' and location = 'KEN'"""
    )
    [path] = read_trace(page, "Growth projection", "y", trace=1)
    assert (path[0], path[-1]) == pytest.approx((gdp, gdp * (1 + rate) ** 10))


def test_search_highlights_and_printing_ignores_the_window_width(
    generated, world_report, open_report
):
    page = open_report(world_report, viewport={"width": 500, "height": 700})
    page.fill("#search", "chad")
    page.keyboard.press("Enter")
    assert "Chad" in page.inner_text("#eci_ranking tr.is-highlighted")
    [legend] = page.locator("#eci_course .legendtext").all_text_contents()
    assert legend.startswith("Chad")
    assert page.locator("#cluster_paths a.is-highlighted").all_inner_texts() == ["Chad"]

    # Records the page's state at the beforeprint event.
    page.evaluate(
        """addEventListener("beforeprint", () => window.printed = {
            widths: [...document.querySelectorAll(".main-svg")].map(svg => svg.width.baseVal.value),
            bars: [...document.querySelectorAll("#eci_ranking .point path")]
                .map(bar => bar.getBBox().width),
            rows: document.querySelectorAll("#eci_ranking tbody tr").length,
        }) ?? null"""
    )
    assert page.pdf(format="A4").startswith(b"%PDF")
    printed = page.evaluate("printed")
    assert set(printed["widths"]) == {680} and printed["rows"] == 24
    scores = generated.fetch_column(
        "select abs(eci) from eci where dataset = 'fine' and year = 2020 order by eci_rank"
    )
    assert np.array(printed["bars"]) / max(printed["bars"]) == pytest.approx(
        np.array(scores) / max(scores), abs=0.01
    )

    page.emulate_media(media="print")
    boxes = page.locator("figure").evaluate_all(
        "all => all.map(card => card.getBoundingClientRect().toJSON())"
    )
    assert {box["width"] for box in boxes} == {680}
    assert all(above["bottom"] <= below["top"] for above, below in itertools.pairwise(boxes))


def test_a_downloaded_image_includes_the_warnings(generated_sample, open_report):
    page = open_report(generated_sample.directory / "warehouse-report.html")
    assert "invented" in page.inner_text(".opening .warning")
    assert "are invented" in download_file(page, "eci_ranking", "SVG").read_text("utf-8")


@pytest.mark.parametrize("location", [None, "KEN"])
def test_every_chart_is_documented_and_is_a_valid_plotly_figure(generated, location):
    documentation = (Path(__file__).parents[2] / "docs" / "report.md").read_text("utf-8")
    world_sections = (*contents.WORLD, *contents.PRODUCTS, *contents.INCOME)
    sections = contents.LOCATION if location else world_sections
    warehouse = Warehouse(generated.path)
    for name in {name for section in sections for name in section.charts} - {"unranked"}:
        assert f"`{name}`" in documentation
        if name == "sample_size":
            with raises_refusal("chart_unavailable", name):
                warehouse.figure(name)
        else:
            figure = warehouse.figure(name, location=location)
            assert figure.data and "Source: " in figure.layout.title.subtitle.text


def test_a_figure_runs_only_its_own_queries(generated, monkeypatch):
    queries, fetch_table = [], QueryCache.fetch_table

    def record_query(cache, sql, **parameters):
        queries.append(sql)
        return fetch_table(cache, sql, **parameters)

    monkeypatch.setattr(QueryCache, "fetch_table", record_query)
    Warehouse(generated.path).figure("eci_ranking")
    assert queries and not re.search("product_space|from rca|gdp_histogram", " ".join(queries))


def test_a_nested_matrix_is_sorted_into_a_triangle(balassa, open_report):
    triangle = np.array([[1, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]])
    shuffled = triangle[[2, 0, 3, 1]][:, [1, 3, 0, 2]]
    balassa.load_trade(to_long_table(shuffled), "--presence", "given")
    page = open_report(write_report(balassa))
    for order in ("by diversity and ubiquity", "by ECI and PCI"):
        assert read_trace(page, order, "z") == [(100 * triangle).tolist()]
    scores, names = read_trace(page, "Economic complexity ranking", "x", "hovertext")
    assert scores == pytest.approx([1.1619, 0.3873, -0.3873, -1.1619], abs=1e-4)
    assert names == ["1. place001", "2. place003", "3. place000", "4. place002"]
    assert "over the years" in page.inner_text(".missing")
    assert "not amounts" in write_report(balassa, "--location", "place000").read_text()


@pytest.mark.parametrize(("countries", "years"), [(1, [2020]), (9, [1990, 2000, 2001])])
def test_a_report_renders_a_small_series_without_trade(balassa, open_report, countries, years):
    balassa.load_gdp(generate_gdp([f"place{number}" for number in range(countries)], years))
    assert open_report(write_report(balassa)).locator("main h2").first.inner_text() == "Income"
    assert "Its income peers" in write_report(balassa, "--location", "place0").read_text()


def test_markup_in_names_is_escaped(balassa, open_report):
    trade = to_long_table(
        generate_exports(3, 8, 4), locations=[*MARKUP, "1", "2", "007", "2020-01"]
    )
    trade["product"] = MARKUP * 8
    trade["location"] = trade.location.replace("2", '=1+2,"x"')
    balassa.load_trade(trade, dataset=MARKUP[0])
    balassa.load_gdp(generate_gdp(trade.location.unique(), [2019, 2020]), series=MARKUP[2])
    profile = open_report(write_report(balassa, "--location", MARKUP[0]))
    assert profile.inner_text("h1") == f"{MARKUP[0]}: a profile"
    page = open_report(write_report(balassa))
    assert set(page.locator("#product_ranking td a").all_inner_texts()) == set(MARKUP)
    injected = "img, h1 b, td b, .story b, .main-svg a, .chart tspan[style*=bold]"
    assert page.locator(injected).count() == profile.locator(injected).count() == 0

    saved = set(pd.read_csv(download_file(page, "eci_ranking", "CSV"), dtype=str).location)
    assert {*MARKUP, "007", '\'=1+2,"x"'} < saved

    products = find_chart(page, "most and least complex")
    labels = products.locator(".ytick text").all_text_contents()
    assert sorted(labels) == sorted(MARKUP)
    for label, bar in zip(labels, products.locator(".point path").all(), strict=True):
        bar.hover(force=True)
        products.locator(".hovertext", has_text=label).wait_for()
    matrix = find_chart(page, "by ECI and PCI")
    matrix.locator(".nsewdrag").hover(position={"x": 3, "y": 3})
    assert f"1. {labels[-1]}" in matrix.locator(".hovertext").text_content()


def test_a_large_matrix_is_averaged_in_blocks(balassa, open_report):
    exports = generate_exports(1, 30, 660)
    balassa.load_trade(to_long_table(exports))
    [cells] = read_trace(open_report(write_report(balassa)), "by ECI and PCI", "z")
    rca = exports * exports.sum() / np.outer(exports.sum(1), exports.sum(0))
    assert np.shape(cells) == (30, 220)
    assert np.mean(cells) == pytest.approx(100 * np.mean(rca >= 1), abs=0.5)


def test_a_report_renders_the_wto_and_wdi_files(balassa, open_report, shared_data):
    balassa.run("load", "trade", shared_data / "wto/exports_2015_2020.xlsx")
    balassa.run("load", "gdp", shared_data / "gdp/wdi_constant_usd.zip")
    assert "Its score of 2.03 " in write_report(balassa, "--location", "PR China").read_text()
    assert "Of 144 countries ranked" in open_report(write_report(balassa)).inner_text("main")


def test_the_dataset_is_selectable_and_stale_results_have_a_warning(balassa):
    balassa.load_trade(generate_trade(1, years=(2019, 2020)), dataset="zeta")
    balassa.load_trade(generate_trade(2, years=(2010,)), "--no-build", dataset="alpha")
    text = write_report(balassa).read_text()
    assert "dataset “zeta”" in text and "ranking, 2020" in text and "--dataset alpha" in text
    assert "Out of date:" not in text and "generated sample" not in text
    text = write_report(balassa, "--dataset", "alpha", "--year", "2010").read_text()
    assert "Out of date: complexity for 2010" in text
    text = write_report(balassa, "--dataset", "alpha", "--location", "place001").read_text()
    assert "Out of date: complexity for 2010" in text


@pytest.mark.parametrize(
    ("options", "code", "values"),
    [
        (["--location", "Keyna"], "unknown_location", ["Keyna", "Kenya"]),
        (["--dataset", "wto"], "unknown_owner", ["wto", "fine"]),
        (["--series", "wdi"], "unknown_owner", ["wdi", "income"]),
        (["--year", "1900"], "year_not_found", ["1900", "2007-2020"]),
        (["--location", "Kenya", "--dataset", "jobs"], "location_without_rows", ["Kenya", "jobs"]),
        (["--location", "TWN", "--series", "income"], "location_without_rows", ["Taiwan"]),
    ],
)
def test_an_unavailable_selection_is_refused(generated, tmp_path, options, code, values):
    output = generated.run_refused("report", "--output", tmp_path / "report.html", *options)
    assert_refusal(output, code, *values)
    assert not list(tmp_path.iterdir())


def test_a_profile_selects_the_finer_dataset_and_notes_missing_data(generated):
    text = write_report(generated, "--location", "Viet Nam", "--year", "2008").read_text("utf-8")
    assert "“fine” has 2008, but not for Vietnam, for which it has 2010-2020" in text
    text = write_report(generated, "--location", "TWN").read_text("utf-8")
    assert "From the dataset “fine”" in text and "There is no GDP for Taiwan in “income”" in text


def test_users_files_are_not_overwritten(generated_sample, balassa):
    shutil.copyfile(generated_sample.path, balassa.path)
    user_file = balassa.directory / "warehouse-report.html"
    user_file.write_text("user content")
    output = balassa.run_refused("report", "--output", user_file)
    assert_refusal(output, "output_exists", "--overwrite")
    assert user_file.read_text() == "user content"
    output = balassa.run_refused("report", "--output", balassa.path, "--overwrite")
    assert_refusal(output, "unknown_output_format", "HTML")
    (symlink := balassa.directory / "link.html").symlink_to(balassa.path)
    output = balassa.run_refused("report", "--output", symlink, "--overwrite")
    assert_refusal(output, "output_is_warehouse", "link.html")


def test_the_sample_never_replaces_a_report_of_real_data(generated_sample, balassa):
    balassa.load_trade(generate_trade(1))
    output = generated_sample.run_refused("report", "--output", write_report(balassa))
    assert_refusal(output, "output_exists", "--overwrite")


def test_user_data_has_no_sample_warning(generated_sample, balassa):
    shutil.copyfile(generated_sample.path, balassa.path)
    balassa.load_gdp(generate_gdp(["FRA", "KEN", "PER"], [2020]))
    path = balassa.directory / "report.html"
    output = balassa.run("report", "--output", path, "--location", "FRA")
    assert output.count("invented") == output.count("population from the <generated sample")
    assert "invented" in balassa.run("report", "--output", path, "--overwrite")


def test_a_missing_eci_is_explained_once_per_section(balassa):
    balassa.load_trade(to_long_table(np.ones((5, 5))))
    text = write_report(balassa).read_text(encoding="utf-8")
    assert text.count("2020 has no ECI: all ranked") == text.count("</h2>") == 2
