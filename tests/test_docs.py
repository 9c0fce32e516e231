"""The manual's commands and queries run, and its reference pages are current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import CliHarness

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
GENERATORS = runpy.run_path(str(ROOT / "docs" / "generate.py"))["PAGES"]
# The downloads that the manual names, and the real files that stand for them.
DOWNLOADS = {
    "merchandise_values_annual_dataset.zip": "wto/bulk_1948_2023.zip",
    "hs92_country_product_year_4.csv": "atlas/exports_hs92_2019.parquet",
    "product_hs92.csv": "atlas/product_hs92.csv",
    "published_rca_1995_2016.parquet": "atlas/published_rca_1995_2016.parquet",
    "API_NY.GDP.PCAP.KD.zip": "gdp/wdi_constant_usd.zip",
    "API_SP.POP.TOTL.zip": "gdp/wdi_population.zip",
    "rankings_to_2023.csv": "atlas/rankings_to_2023.csv",
    "oec_eci.csv": "atlas/oec_eci.csv",
    "wits_1997_a_l.csv": "trade/wits_1997_a_l.csv",
    "wits_1997_m_z.csv": "trade/wits_1997_m_z.csv",
    "james_1950_2015.csv": "gdp/james_1950_2015.csv",
}
STARTS_EMPTY = ("methods.md", "gdp-methods.md")
# A block of output shows some of the lines that the block of commands or SQL before it prints.
OUTPUT_EXAMPLE = re.compile(
    r"^```(sh|sql)\n((?:(?!```).)*)```\n(?:(?!```).)*^```output\n(.*?)^```", re.S | re.M
)


def list_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.S | re.M)


def list_commands(page):
    """A page's shell blocks, but for those that set up the checkout or need the internet."""
    return [
        block
        for block in list_blocks(page, "sh")
        if not re.search(r"\./run |https://| fetch \w", block)
    ]


def run_page(page, balassa, shared_data):
    for name, file in DOWNLOADS.items():
        (balassa.directory / name).symlink_to(shared_data / file)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "BALASSA_DB": str(balassa.path),
    }
    shell = subprocess.run(
        ["bash", "-ec", "\n".join(list_commands(page))],
        cwd=balassa.directory,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert shell.returncode == 0, shell.stderr
    for sql in list_blocks(page, "sql"):
        assert balassa.fetch_rows(sql), sql
    check_outputs(page, balassa, shell.stdout)


def check_outputs(page, balassa, command_output):
    examples = OUTPUT_EXAMPLE.findall(PAGES[page].read_text("utf-8"))
    assert len(examples) == len(list_blocks(page, "output"))
    for language, code, output in examples:
        actual = balassa.run("query", code) if language == "sql" else command_output
        lines = [line.split() for line in actual.splitlines()]
        assert output and all(line.split() in lines for line in output.splitlines()), actual


@pytest.fixture(scope="module")
def after_tutorial(tmp_path_factory, shared_data):
    balassa = CliHarness(tmp_path_factory.mktemp("tutorial"))
    run_page("tutorial.md", balassa, shared_data)
    return balassa


@pytest.mark.parametrize("page", GENERATORS)
def test_a_reference_page_is_current(page):
    assert PAGES[page].read_text("utf-8") == GENERATORS[page](), "run docs/generate.py"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if list_commands(page) and page != "tutorial.md"]
)
def test_a_pages_commands_and_queries_run_on_real_files(page, balassa, after_tutorial, shared_data):
    if page not in STARTS_EMPTY:
        shutil.copy(after_tutorial.path, balassa.path)
    run_page(page, balassa, shared_data)


def test_the_readme_holds_on_the_demo(balassa):
    check_outputs("README.md", balassa, balassa.run("demo"))
    namespace = {
        "exports": balassa.fetch_frame("select year, location, product, value from exports")
    }
    exec("".join(list_blocks("README.md", "python")), namespace)
    assert namespace["result"].table("eci", eci_rank=1).location.to_list() == ["JPN"]


def test_every_query_is_valid_without_real_files(generated_sample):
    queries = [sql for page in PAGES for sql in list_blocks(page, "sql")]
    assert len(queries) > 12
    for sql in queries:
        assert generated_sample.run("query", sql, "--format", "csv").strip()


@pytest.mark.parametrize("page", PAGES)
def test_link_targets_exist(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
