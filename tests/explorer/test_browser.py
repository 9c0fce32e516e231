"""The explorer in headless Chromium."""

import re
import struct
from xml.etree import ElementTree

import pandas as pd
import pytest
from page_harness import download_file
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
# Lists the labels that exceed their chart's bounds or overlap another label.
LIST_CLIPPED_LABELS = """() => [...document.querySelectorAll(".chart")].flatMap(chart => {
    const bounds = chart.getBoundingClientRect();
    const texts = [...chart.querySelectorAll(
        ".xtick text, .ytick text, .xtitle, .ytitle, .annotation-text, .legendtext"
    )].map(text => [text.textContent, text.getBoundingClientRect()]).filter(([, box]) => box.width);
    return texts.filter(([, box], index) =>
        box.left < bounds.left - 1 || box.right > bounds.right + 1
        || box.top < bounds.top - 1 || box.bottom > bounds.bottom + 1
        || texts.slice(0, index).some(([, other]) =>
            box.left < other.right - 2 && other.left < box.right - 2
            && box.top < other.bottom - 2 && other.top < box.bottom - 2)
    ).map(([text]) => `${chart.closest("figure").id}: ${text}`);
})"""


@pytest.fixture
def url(client):
    return client.url


def follow_navigation(page, action):
    """Run `action`, wait for the page that it opens, and return that page's heading."""
    with page.expect_navigation():
        action()
    page.wait_for_selector("body[data-drawn]")
    return page.inner_text("h1")


def read_column(page, name, heading):
    index = page.locator(f"#{name} th").all_inner_texts().index(heading) + 1
    return page.locator(f"#{name} td:nth-child({index})").all_inner_texts()


def get_centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_links_search_and_pickers_navigate_between_pages(url, open_page, generated):
    page = open_page(url)
    assert follow_navigation(page, lambda: page.select_option("[name=year]", "2015"))
    ranked = generated.fetch_column(
        "select location_name from eci where dataset = 'fine' and year = 2015 order by eci_rank"
    )
    assert read_column(page, "eci_ranking", "Location") == ranked[:15]
    assert follow_navigation(page, page.locator("#eci_ranking td a").nth(14).click) == ranked[14]
    assert "In 2015" in page.inner_text(".story")

    largest = generated.fetch_value(
        f"""select arg_max(product_name, value) from exports
        where dataset = 'fine' and year = 2015 and location_name = '{ranked[14]}'"""
    )
    tile = page.locator("#export_basket .slice", has_text=largest[:8]).last
    assert follow_navigation(page, page.locator(".story a").first.click) == largest
    follow_navigation(page, page.go_back)
    assert follow_navigation(page, lambda: page.mouse.click(*get_centre(tile))).startswith(
        largest[:8]
    )

    page.fill("#search", "turkiye")
    assert follow_navigation(page, page.get_by_role("option", name="TUR").first.click) == "Türkiye"
    assert page.url == f"{url}location/TUR?dataset=fine&year=2015"
    page.fill("#search", "Republic of Korea")
    assert follow_navigation(page, lambda: page.press("#search", "Enter")) == "South Korea"

    follow_navigation(page, page.get_by_role("link", name="Compare →").click)
    page.get_by_label("Add a location").fill("chad")
    follow_navigation(page, lambda: page.keyboard.press("Enter"))
    follow_navigation(page, page.get_by_label("Remove South Korea").click)
    compared = read_column(page, "compared_figures", "Location")
    assert len(compared) == 4 and "Chad" in compared and "South Korea" not in compared


def test_hovering_a_map_or_a_line_shows_the_right_country(url, open_page, generated):
    page = open_page(url)
    page.locator("#ranks_over_time input").fill("brazil")
    page.keyboard.press("Enter")
    expect(page.locator("#ranks_over_time .legendtext")).to_have_text([re.compile("^Brazil")])
    rank = generated.fetch_value(
        "select eci_rank from eci where dataset = 'fine' and year = 2012 and location = 'BRA'"
    )
    page.locator("#ranks_over_time .chart").scroll_into_view_if_needed()
    point = page.locator("#ranks_over_time .chart").evaluate(
        """(chart, rank) => {
            const {xaxis, yaxis} = chart._fullLayout, {x, y} = chart.getBoundingClientRect();
            return [x + xaxis._offset + xaxis.l2p(2012), y + yaxis._offset + yaxis.l2p(rank)];
        }""",
        rank,
    )
    page.mouse.move(*point)
    expect(page.locator("#ranks_over_time .hovertext")).to_have_text(
        re.compile(f"^Brazil.*2012: {rank}$")
    )

    x, y = get_centre(page.locator("#eci_map .annotation-arrow-g"))
    page.mouse.move(x + 8, y + 22)
    expect(page.locator("#eci_map .hovertext")).to_contain_text("Brazil")
    assert follow_navigation(page, lambda: page.mouse.click(x + 8, y + 22)) == "Brazil"


def test_sorting_filters_and_zoom_persist_in_the_url(url, open_page, generated):
    page = open_page(f"{url}location/TCD")
    from_clause = """from ranked_opportunities
        where dataset = 'fine' and year = 2020 and location = 'TCD' and screened_out is null"""
    page.locator("#opportunities").get_by_role("button", name="Density").click()
    page.locator("#opportunities").get_by_label("Sector").select_option("Machinery")
    page.locator("#opportunities").get_by_label("Filter").fill("90")
    expected = generated.fetch_column(
        f"""select product {from_clause} and sector = 'Machinery' and product like '%90%'
        order by -density"""
    )
    assert len(expected) > 1 and read_column(page, "opportunities", "Code") == expected
    page.mouse.click(*get_centre(page.locator("#export_basket text", has_text="Agriculture")))
    expect(page.locator("#export_basket text", has_text="Textiles")).to_have_count(0)

    reopened = open_page(page.url)
    assert read_column(reopened, "opportunities", "Code") == expected
    assert reopened.locator("#export_basket text", has_text="Textiles").count() == 0


def test_downloads_contain_the_rows_title_and_source(url, open_page, generated):
    page = open_page(f"{url}location/KEN?year=2019")
    rows = pd.read_csv(download_file(page, "export_basket", "CSV"), dtype={"product": str})
    expected = generated.fetch_frame(
        """select product, value from exports
        where dataset = 'fine' and year = 2019 and location = 'KEN' order by value desc"""
    )
    assert list(rows["product"]) == list(expected["product"])
    assert list(rows.exports) == pytest.approx(list(expected.value), rel=1e-12)
    page.locator("#export_basket").get_by_role("button", name="SQL").click()
    pd.testing.assert_frame_equal(
        generated.fetch_frame(page.inner_text("#export_basket .sql")), rows
    )

    text = " ".join(
        ElementTree.parse(download_file(page, "eci_drivers", "SVG")).getroot().itertext()
    )
    assert "Kenya: What drives its complexity, 2019" in text and "Contribution to ECI" in text
    assert "Source: dataset “fine” (table_1.csv)" in text
    png = download_file(page, "export_basket", "PNG").read_bytes()
    assert png[1:4] == b"PNG" and struct.unpack(">I", png[16:20]) == (2400,)


def test_search_pickers_and_charts_are_keyboard_accessible(url, open_page, generated):
    page = open_page(url)
    while page.evaluate("document.activeElement.name") != "year":
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    follow_navigation(page, lambda: page.keyboard.press("Enter"))
    assert page.url == f"{url}?year=2018"
    while not page.evaluate("document.activeElement.matches('#eci_ranking .chart')"):
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    [(name, eci)] = generated.fetch_rows(
        """select location_name, eci from eci
        where dataset = 'fine' and year = 2018 order by eci_rank, location offset 1 limit 1"""
    )
    assert f"{name} · ECI: {eci:.2f}" in page.inner_text("#eci_ranking .readout")
    assert follow_navigation(page, lambda: page.keyboard.press("Enter")) == name

    page.focus("#search")
    page.keyboard.type("ma")
    page.keyboard.press("ArrowDown")
    second = page.locator("[role=option][aria-selected=true] small").inner_text()
    follow_navigation(page, lambda: page.keyboard.press("Enter"))
    assert second == "MAR" and "/MAR" in page.url


@pytest.mark.parametrize(
    "path", ["", "products", "income", "location/MAR", "product/8703", "compare?locations=KEN,PER"]
)
def test_on_a_phone_no_label_is_clipped_or_overlapped(url, open_page, path):
    page = open_page(url + path, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(LIST_CLIPPED_LABELS) == []


def test_on_a_phone_a_swipe_scrolls_and_a_tap_gives_the_value(url, open_page):
    page = open_page(f"{url}products", **PHONE)
    chart = page.locator("#product_space .chart")
    x, y = get_centre(chart)
    state = "chart => [scrollY, chart._fullLayout.xaxis.range, chart._fullLayout.yaxis.range]"
    scroll_before, *ranges = chart.evaluate(state)
    touch = page.context.new_cdp_session(page)
    for kind, offset in [
        ("touchStart", 0),
        *(("touchMove", 30 * n) for n in range(1, 6)),
        ("touchEnd", 150),
    ]:
        points = [] if kind == "touchEnd" else [{"x": x, "y": y - offset}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".bar")).not_to_be_in_viewport()
    scroll_after, *ranges_after = chart.evaluate(state)
    assert scroll_after > scroll_before + 50 and ranges_after == ranges

    page = open_page(f"{url}product/8703", **PHONE)
    first = read_column(page, "product_holders", "Location")[0]
    page.touchscreen.tap(*get_centre(page.locator("#product_holders .point path").first))
    expect(page.locator("#product_holders .hovertext")).to_contain_text(first)
    assert follow_navigation(page, page.locator("#product_holders .readout a").tap) == first
