"""Fixtures and helpers that the tests of the report and of the explorer share."""

import html
import json
import os
import re
import shutil
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
import pandas as pd
import pytest
import urllib3
from harness import CliHarness, generate_exports, to_long_table
from playwright.sync_api import sync_playwright

from balassa import Warehouse

COUNTRIES = [
    *("TCD", "MLI", "NER", "UGA", "KEN", "GHA", "BOL", "PER", "MAR", "VNM", "IND", "UKR"),
    *("BRA", "MEX", "THA", "TUR", "POL", "ESP", "ITA", "FRA", "KOR", "DEU", "TWN", "JPN"),
]
# HS headings from seven sectors, whose meaning is the same in every revision.
HEADINGS = [
    f"{chapter:02}{item:02}"
    for chapter in (7, 8, 26, 52, 61, 62, 72, 73, 29, 39, 87, 84, 85, 90, 91)
    for item in (1, 2, 3, 4)
]
REGIONS = ["Upper Vale, East", "Lower/Middle Vale", *(f"Shire {letter}" for letter in "ABCDEFGH")]
LIST_BLANK_CHARTS = """[...document.querySelectorAll(".chart")].filter(chart =>
    !chart.querySelector(".point path, path.point, .js-line, .hm image, .slice path")
).map(chart => chart.ariaLabel)"""


def generate_trade_panel():
    """Vietnam starts in 2010."""
    base = 1e4 * generate_exports(0, len(COUNTRIES), len(HEADINGS))
    years = range(2007, 2021)
    shocks = np.random.default_rng(1).normal(0, 0.3, (len(years), *base.shape))
    rows = pd.concat(
        to_long_table(base * drift, year, COUNTRIES)
        for year, drift in zip(years, np.exp(shocks.cumsum(axis=0)), strict=True)
    )
    rows["product"] = [HEADINGS[int(name[-3:])] for name in rows["product"]]
    return rows[(rows.location != "VNM") | (rows.year >= 2010)]


def generate_gdp(locations, years, seed=2):
    """Return a wide table of random walks, in which later locations start richer."""
    growth = np.random.default_rng(seed).normal(0.02, 0.03, (len(locations), len(years)))
    values = np.exp(np.linspace(6, 10, len(locations))[:, None] + growth.cumsum(axis=1))
    return pd.DataFrame(values, pd.Index(locations, name="location"), years).reset_index()


def backdate_file(path):
    """The explorer caches queries only for a file that was not modified in the last seconds."""
    os.utime(path, (1e9, 1e9))


@cache
def build_generated_warehouse(directory):
    """Cached, since pytest runs a fixture once for each conftest.py that imports it."""
    directory.mkdir()
    balassa = CliHarness(directory)
    warehouse = Warehouse(balassa.path)
    coarse = to_long_table(generate_exports(3, len(COUNTRIES), 8), 2020, COUNTRIES)
    warehouse.load_trade(coarse, dataset="coarse", no_build=True)
    panel_file = balassa.write_csv(generate_trade_panel())
    warehouse.load_trade(panel_file, dataset="fine", forecast=True, no_build=True)
    jobs = pd.concat(
        to_long_table(generate_exports([4, year], 10, 12), year, REGIONS) for year in (2015, 2020)
    ).rename(columns={"value": "employment"})
    warehouse.load_trade(jobs, dataset="jobs", no_build=True)
    gdp = generate_gdp([code for code in COUNTRIES if code != "TWN"], range(1975, 2021))
    warehouse.load_gdp(gdp, series="income", no_build=True)
    warehouse.build()
    backdate_file(balassa.path)
    return balassa


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """A shared, read-only warehouse of random values under real codes.

    The dataset `coarse` is loaded first, `fine` is a panel with a forecast, and `jobs` is regional
    employment. The series `income` lacks Taiwan.
    """
    return build_generated_warehouse(tmp_path_factory.getbasetemp() / "generated")


@pytest.fixture(scope="module")
def browser():
    """Module-scoped, since Playwright's event loop would block other modules' asyncio calls."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    flags = ["--disable-gpu", "--disable-software-rasterizer", "--disable-quic"]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="module")
def idle_pages(browser):
    """Blank pages by their options. A used page has compiled Plotly, so it draws twice as fast."""
    return defaultdict(list)


@pytest.fixture
def open_page(browser, idle_pages):
    """Open a URL. Any blank chart, console message or request to another origin fails the test."""
    errors = []

    def release_page(page, pool):
        page.goto("about:blank")
        page.emulate_media(media="null")
        pool.append(page)

    def open_url(url, **context_options):
        pool = idle_pages[repr(context_options)]
        page = pool.pop() if pool else browser.new_page(**context_options)
        page.set_default_timeout(60_000)
        cleanup.callback(release_page, page, pool)
        origin = url.split("?")[0] if url.startswith("file:") else "/".join(url.split("/")[:3])
        listeners = {
            "console": lambda message: errors.append(message.text),
            "weberror": lambda error: errors.append(error.error),
            "request": lambda request: (
                request.url.startswith((origin, "blob:")) or errors.append(request.url)
            ),
        }
        for event, listener in listeners.items():
            page.context.on(event, listener)
            cleanup.callback(page.context.remove_listener, event, listener)
        page.goto(url)
        page.wait_for_selector("body[data-drawn]")
        assert page.evaluate(LIST_BLANK_CHARTS) == []
        return page

    with ExitStack() as cleanup:
        yield open_url
    assert errors == []


def download_file(page, chart_name, button):
    with page.expect_download() as download:
        page.locator(f"#{chart_name} .tools").get_by_role("button", name=button).click()
    return download.value.path()


def extract_data(page_html):
    return json.loads(re.search(r'id="data">(.*?)</script>', page_html, re.S)[1])


class ExplorerClient:
    def __init__(self, url):
        self.url = url

    def get_html(self, path, status=200, **options):
        response = urllib3.request("GET", self.url + path, timeout=120, **options)
        assert response.status == status, path
        return response.data.decode()

    def get_text(self, path, status=200):
        """Return the text of the main element, without the hidden SQL."""
        main = re.search(r"<main.*</main>", self.get_html(path, status), re.S)[0]
        text = re.sub(r'<pre class="sql".*?</pre>|<.*?>', "", main, flags=re.S)
        return " ".join(html.unescape(text).split())

    def get_data(self, path):
        return extract_data(self.get_html(path))


@contextmanager
def serve_explorer(warehouse):
    with warehouse.explore(port=0, no_browser=True) as explorer:
        yield ExplorerClient(explorer.url)
