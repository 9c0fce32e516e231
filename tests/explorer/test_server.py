"""The explorer's HTTP responses, without a browser."""

import os
import re
import shutil
import signal
import socket
import subprocess
from functools import partial
from urllib.parse import quote

import pandas as pd
import pytest
import urllib3
from harness import generate_exports, generate_trade, raises_refusal, to_long_table
from hypothesis import given
from hypothesis import strategies as st
from page_harness import ExplorerClient, backdate_file, serve_explorer

from balassa import Warehouse
from balassa.explorer.links import split_locations
from balassa.report import network_layout

PATHS = ["", "products", "income", "location/KEN", "product/8703", "compare?locations=KEN,Taiwan"]
EMPLOYMENT_PATHS = [
    "?dataset=jobs",
    "products?dataset=jobs",
    f"location/{quote('Lower/Middle Vale', safe='')}",
    "product/good003?dataset=jobs",
    f"compare?locations={quote('Upper Vale, East')},Shire%20A",
]


@pytest.fixture
def file_client(balassa):
    """A server for the test's own warehouse file, which does not exist yet."""
    with serve_explorer(Warehouse(balassa.path)) as client:
        yield client


def decode_column(column):
    if "dictionary" not in column:
        return column["values"]
    return [column["dictionary"][index] if index >= 0 else None for index in column["values"]]


@pytest.mark.parametrize("path", PATHS + EMPLOYMENT_PATHS)
def test_displayed_sql_reproduces_the_rows_from_public_relations(client, generated, path):
    tables = client.get_data(path)["tables"]
    assert tables
    for table in tables:
        assert "_store" not in table["sql"]
        actual = list(zip(*map(decode_column, table["columns"]), strict=True))
        expected = generated.fetch_rows(table["sql"])
        if "order by" not in table["sql"]:
            actual, expected = sorted(actual), sorted(expected)
        assert actual and len(actual) == len(expected)
        assert [cell for row in actual for cell in row] == pytest.approx(
            [cell for row in expected for cell in row]
        ), table["sql"]


def test_the_summary_matches_the_relations_and_backtests(client, generated):
    text, row_filter = (
        client.get_text("location/KEN"),
        "dataset = 'fine' and year = 2020 and location = 'KEN'",
    )
    [(rank, eci)] = generated.fetch_rows(f"select eci_rank, eci from eci where {row_filter}")
    assert re.search(rf"Kenya ranks {rank}.. of 24 countries .*? ECI of {eci:.2f},", text)
    [(gained, lost)] = generated.fetch_rows(
        f"""select from_entries, from_exits from eci_changes
        where {row_filter} and earlier_year = 2010"""
    )
    assert f"{gained:+z.2f} from products gained, {lost:+z.2f} from products lost" in text
    best = generated.fetch_value(
        f"select product_name from ranked_opportunities where {row_filter} and opportunity_rank = 1"
    )
    precision = generated.fetch_value(
        """select avg(precision_at_10) from entry_backtest
        where candidates = 'all' and model = 'forecast'"""
    )
    assert re.search(
        rf"starts with {re.escape(best)}.*? {precision:.0%} of the entry forecast's", text
    )
    growth = generated.fetch_value(
        f"select projected_growth from growth_projections where {row_filter}"
    )
    error = generated.fetch_value(
        "select mae from growth_backtest_summary where dataset = 'fine' and model = 'projection'"
    )
    assert re.search(rf"grow by {growth:.1%} a year .*? missed by {100 * error:.2f} points", text)


def test_clusters_and_clubs_list_their_members(client, generated):
    text = client.get_text("income")
    for heading, relation in (
        ("Cluster 0", "gdp_clusters where is_default and is_best and cluster = 0"),
        ("Club 1", "convergence_clubs where merged_club = 1"),
    ):
        members = generated.fetch_column(f"select location_name from {relation} order by 1")
        assert f"{heading}, of {len(members)}: {' · '.join(members)}" in text


@pytest.mark.parametrize("path", EMPLOYMENT_PATHS)
def test_an_employment_dataset_uses_no_trade_terms(client, path):
    data = client.get_data(path)
    headings = [column["heading"] for table in data["tables"] for column in table["columns"]]
    axes = [chart["figure"]["layout"] for chart in data["charts"].values() if chart["figure"]]
    titles = [layout[axis]["title"]["text"] for layout in axes for axis in ("xaxis", "yaxis")]
    page_text = " ".join([client.get_text(path), *headings, *titles])
    assert re.findall(r".{30}(?:export|countr|product|world|trade).{20}", page_text, re.I) == []


def test_the_product_space_is_the_same_on_every_page_and_marks_the_shortlist(client, generated):
    def get_positions(path):
        traces = client.get_data(path)["charts"]["product_space"]["figure"]["data"][1:]
        return {
            trace["name"]: dict(
                zip(
                    trace["subjects"]["codes"],
                    zip(trace["x"], trace["y"], strict=True),
                    strict=True,
                )
            )
            for trace in traces
        }

    world = get_positions("products")
    network_layout._compute_layout.cache_clear()
    kenya = get_positions("location/KEN")
    positions = {code: point for sector in world.values() for code, point in sector.items()}
    assert {code: point for group in kenya.values() for code, point in group.items()} == positions
    assert set(world["Vehicles"]) == {"8701", "8702", "8703", "8704"}
    assert list(kenya["Top of its shortlist"]) == generated.fetch_column(
        """select product from ranked_opportunities where dataset = 'fine' and year = 2020
        and location = 'KEN' and opportunity_rank <= 10 order by opportunity_rank"""
    )


@given(st.lists(st.sampled_from(["A", "B, C", "B, C, D", "E,F"])))
def test_names_with_commas_round_trip_through_a_url(names):
    assert split_locations(",".join(names), {"A", "B, C", "B, C, D", "E,F"}) == names


@pytest.mark.parametrize(
    ("path", "status", "expected"),
    [
        ("location/Keyna", 404, "These are the nearest. Kenya KEN"),
        ("product/870399", 404, "8703"),
        ("search?q=motor+vehicles", 404, "8704"),
        ("compare?locations=KEN,Peruu", 404, "nearest names are: Peru"),
        ("compare?locations=" + "KEN," * 9, 404, "up to 8"),
        ("?dataset=wto", 404, "It has: fine, coarse, jobs"),
        ("?year=2020%27%20or%201", 400, "Invalid value for year"),
        ("location/%3Cb%3E%27", 404, "There is no location “<b>'”"),
        ("nowhere", 404, "no such page"),
        ("location/VNM?dataset=fine&year=2008", 200, "has 2008, but not for Vietnam"),
        ("?year=1800", 200, "has no 1800, but 2007-2020. Its charts show 2007."),
        ("location/TWN", 200, "There is no GDP for Taiwan in “income”."),
        ("location/KEN?dataset=jobs", 200, "“jobs” has no rows for Kenya. “fine” has."),
        ("product/8703?dataset=coarse", 200, "“coarse” has no 8703. “fine” has."),
        ("location/KEN?dataset=coarse", 200, "The dataset has only 2020."),
    ],
)
def test_missing_data_is_explained(client, path, status, expected):
    assert expected in client.get_text(path, status)


def test_only_get_requests_with_a_loopback_host_are_served(client):
    assert client.url.startswith("http://127.0.0.1:")
    port = client.url.split(":")[2].strip("/")
    assert "Kenya" in client.get_html("", headers={"Host": f"localhost:{port}"})
    for path in ("", "assets/page.css"):
        assert "Kenya" not in client.get_html(
            path, 400, headers={"Host": f"elsewhere.example:{port}"}
        )
    assert urllib3.request("POST", client.url).status == 405
    client.get_html("assets/base.html", 404)


def test_a_load_in_another_process_invalidates_the_cache(balassa, file_client):
    assert "is empty" in file_client.get_text("") and not balassa.path.exists()
    for year in (2019, 2020):
        file = balassa.write_csv(generate_trade(1, [year]))
        subprocess.run(
            balassa.build_command("load", "trade", file, "--dataset", "t"),
            check=True,
            capture_output=True,
        )
        # A write must invalidate the cache even if the modification time is unchanged.
        backdate_file(balassa.path)
        assert f"ranking, {year}" in file_client.get_text("")
    assert "No GDP is loaded" in file_client.get_text("income")
    balassa.load_trade(generate_trade(2, [2020]), "--no-build", dataset="t")
    for path in ("", "products", "location/place001", "product/good001"):
        assert "Out of date: complexity for 2020" in file_client.get_text(path)


def test_every_page_renders_derived_referenced_and_given_rca_datasets(
    generated, balassa, file_client
):
    shutil.copyfile(generated.path, balassa.path)
    warehouse = Warehouse(balassa.path)
    rows = warehouse.table("exports", dataset="fine", year=2020, location=["KEN", "PER"])
    regions = rows[["year", "location", "product", "value"]].replace(
        {"KEN": "Hills", "PER": "Coast"}
    )
    warehouse.load_trade(regions, dataset="regions", reference="fine")
    warehouse.derive("sample", source="coarse", unranked=["KEN"])
    given_rca = to_long_table(generate_exports(1) / 1000, locations=[f"p{n}" for n in range(12)])
    warehouse.load_trade(given_rca, dataset="given", presence="given")
    backdate_file(balassa.path)
    for dataset, location, product in (
        ("regions", "Hills", "8703"),
        ("sample", "KEN", "good001"),
        ("given", "p3", "good001"),
    ):
        for path in ("", "products", f"product/{product}", "compare"):
            file_client.get_html(f"{path}?dataset={dataset}&locations={location}")
    assert "scored against “fine”" in file_client.get_text("location/Hills")
    assert "Kenya is not ranked (" in file_client.get_text("location/KEN?dataset=sample")
    assert "not amounts" in file_client.get_text("location/p3")


def test_explore_neither_blocks_nor_prints(capfd):
    warehouse = Warehouse()
    with warehouse.explore(port=0, no_browser=True) as explorer:
        assert "Call load_trade" in ExplorerClient(explorer.url).get_text("")
        warehouse.load_gdp(
            pd.DataFrame({"location": ["KEN"], "year": [2020], "value": [1500.0]}), series="s"
        )
        assert "Ranking by income, 2020" in ExplorerClient(explorer.url).get_text("")
        assert explorer.url in explorer._repr_html_()
    assert "stopped" in repr(explorer) and capfd.readouterr() == ("", "")


def test_a_port_in_use_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        with raises_refusal("port_unavailable", port):
            Warehouse().explore(port=port, no_browser=True)


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_the_command_prints_its_url_and_exits_on_sigint(generated):
    command = generated.build_command("explore", "--port", 0, "--no-browser")
    enable_sigint = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=enable_sigint
    ) as process:
        try:
            assert ExplorerClient(process.stdout.readline().split()[-1]).get_html("")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
