"""`fetch`, with the catalogue's URLs pointed at a loopback server."""

import hashlib
import shlex

import pytest
from generated import SAMPLE
from harness import CliHarness, assert_refusal, raises_refusal
from publisher_server import (
    HS,
    SIGNATURE,
    build_atlas_csv,
    build_release_files,
    build_wdi_zip,
    generate_export_series,
    generate_levels,
    serve_publishers,
)

from balassa import Warehouse
from balassa.io import download, release_catalogue

ATLAS, GDP = "hs92_country_product_year_4.csv", "NY.GDP.PCAP.KD"
NAMES = ["atlas", "atlas_sitc", "baci", "wto", "wdi", "maddison", "pwt"]


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)
    with serve_publishers(build_release_files((SAMPLE / "exports.csv").read_bytes())) as server:
        catalogue_path = tmp_path / "local.toml"
        catalogue_path.write_text(server.catalogue, encoding="utf-8")
        for module in ("io.release_catalogue", "api.fetch"):
            monkeypatch.setattr(f"balassa.{module}.BUNDLED_CATALOGUE_PATH", catalogue_path)
        # Even a URL of the real catalogue could then reach nothing but the mock.
        for variable in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(variable, server.url)
        monkeypatch.setattr("platformdirs.user_cache_path", lambda *_: tmp_path / "cache")
        yield server


def test_no_name_lists_releases_without_requests_or_writes(server, balassa):
    rows = Warehouse(balassa.path).fetch().rows
    assert [row["name"] for row in rows] == NAMES
    assert all(row["terms"] and row["about"] for row in rows)
    assert str(balassa.directory / "cache") in balassa.run("fetch")
    output = balassa.run("fetch", "wdi", "atlsa", exit_code=2)
    assert_refusal(output, "unknown_release", "atlas_sitc")
    assert not server.requests and not balassa.path.exists()


def test_every_release_loads_from_its_public_url_and_replays(server, balassa, tmp_path):
    server.failures += [503, 429]
    balassa.run("fetch", *NAMES, "--no-build")
    japan = generate_export_series(HS)["JPN"].iloc[0]
    assert balassa.fetch_rows(
        """select dataset, product_name, value from exports
        where location = 'JPN' and product in ('0901', '0711') order by 1"""
    ) == [("atlas", "Good 0901", japan), ("atlas_sitc", "Good 0711", japan)]
    assert balassa.fetch_value("select sum(value) from exports where dataset = 'baci'") == (
        1000 * generate_export_series(HS).sum()
    )
    assert balassa.fetch_value("select count(*) from exports where dataset = 'wto'") > 0
    assert balassa.fetch_rows(
        "select series, value from gdp where location = 'ARG' and year = 2018 order by 2"
    ) == [("pwt", 800), ("maddison", 900), ("wdi", 1000)]
    assert (
        balassa.fetch_value("select sum(population) from population")
        == generate_levels(10**6).sum().sum()
    )

    [(source, checksum)] = balassa.fetch_rows(
        "select source, checksum from loads where dataset = 'atlas'"
    )
    assert source.startswith(f"{server.url}/dataverse.harvard.edu/api/access/datafile/")
    assert checksum.startswith(hashlib.sha256(server.files[ATLAS]).hexdigest())
    script = balassa.run("history", "--script")
    assert SIGNATURE not in script and "REDACTED" not in script

    (tmp_path / "replica").mkdir()
    replica = CliHarness(tmp_path / "replica")
    for line in script.splitlines():
        if line.startswith("balassa load"):
            replica.run(*shlex.split(line)[1:])
    for relation in ("exports", "gdp", "population"):
        assert replica.fetch_rows(f"from {relation} order by all") == balassa.fetch_rows(
            f"from {relation} order by all"
        )


def test_an_unchanged_release_is_not_loaded_again_and_a_new_one_replaces_it(server, balassa):
    server.files[ATLAS] = build_atlas_csv("hs92", HS, years=(2018, 2019))
    assert "Built" in balassa.run("fetch", "atlas", "wdi")
    before = balassa.path.read_bytes()
    server.requests.clear()
    server.files[GDP] = build_wdi_zip("GDP per capita (constant 2015 US$)", GDP, 1000, number=2)
    assert balassa.run("fetch", "atlas", "wdi").count("Unchanged") == 3
    assert balassa.path.read_bytes() == before
    assert not [path for path in server.requests if "datafile" in path]

    server.files[ATLAS] = build_atlas_csv("hs92", HS, seed=2)
    server.files[GDP] = build_wdi_zip("GDP per capita (constant 2021 US$)", GDP, 1200)
    assert balassa.run("fetch", "atlas", "wdi").count("Unchanged") == 1
    assert balassa.fetch_rows("select year, sum(value) from exports group by 1") == [
        (2019, generate_export_series(HS, 2).sum())
    ]
    assert balassa.fetch_value("select min(value) from gdp") == 1200
    assert balassa.fetch_rows("from out_of_date") == []


def test_a_users_own_load_is_replaced_only_on_request(server, balassa):
    user_file = balassa.directory / "own.zip"
    user_file.write_bytes(
        build_wdi_zip("GDP per capita, PPP (constant 2021 international $)", f"{GDP}.PP", 3000)
    )
    balassa.run("load", "gdp", user_file, "--no-build")
    suggestion = balassa.run_refused("fetch", "wdi", "--no-build").splitlines()[-1]
    balassa.run(*shlex.split(suggestion)[3:])
    assert balassa.fetch_value("select min(value) from gdp") == 1000


@pytest.mark.parametrize(
    ("name", "file", "content", "cause"),
    [
        ("atlas", ATLAS, None, "lists no file"),
        ("baci", "BACI_HS92_V202601.zip", None, "404"),
        ("pwt", "554105", b"<!DOCTYPE html><p>We have moved", "web page"),
    ],
)
def test_moved_url_names_the_release_page(server, balassa, name, file, content, cause):
    valid_content = server.files.pop(file)
    if content:
        server.files[file] = content
    message = balassa.run_refused("fetch", "wdi", name)
    release = release_catalogue.read_catalogue(release_catalogue.BUNDLED_CATALOGUE_PATH)[name]
    assert_refusal(message, "download_failed", cause, release.page, "withdrawn")
    assert ("--catalogue" in message) == (content is None)
    [[kind, files]] = release.loads.items()
    assert f"load {kind} {files[0].name}" in message
    server.files[file] = valid_content
    balassa.run("fetch", name, "--no-build")


def test_unreadable_file_rolls_back_the_fetch(server, balassa):
    balassa.run("fetch", "maddison", "--no-build")
    server.files[ATLAS] = b"this,that\n1,2\n"
    assert "Nothing is loaded" in balassa.run_refused("fetch", "wdi", "atlas", "--no-build")


def read_cached_files(balassa):
    paths = balassa.directory.glob("cache/*/*")
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


JSON_ERROR = b'{"status": "ERROR", "message": "Down for maintenance"}'


@pytest.mark.parametrize(
    "body", [b"", JSON_ERROR, b"Rate limit exceeded", b"code,reason\n1,busy\n"]
)
def test_an_error_with_status_200_is_never_cached(server, balassa, body):
    balassa.run("fetch", "wdi", "--no-build")
    expected_files = read_cached_files(balassa)
    assert len(expected_files) == 2
    server.overrides = {GDP: (200, body), "554105": (200, body)}
    for name in ("wdi", "pwt"):
        assert "Nothing is loaded" in balassa.run_refused("fetch", name, "--no-build")
    assert read_cached_files(balassa) == expected_files
    server.overrides = {}
    balassa.run("fetch", "pwt", "--no-build")
    assert read_cached_files(balassa)["pwt110.xlsx"] == server.files["554105"]


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda content: content[: content.rindex(b"\n", 0, -1) + 1], "bytes, and Dataverse lists"),
        (lambda content: content.replace(b"JPN", b"KOR"), "md5 checksum"),
    ],
)
def test_a_file_must_match_the_dataverse_listing(server, balassa, corrupt, cause):
    server.overrides = {ATLAS: (200, corrupt(server.files[ATLAS]))}
    assert_refusal(balassa.run_refused("fetch", "atlas", "--no-build"), "download_failed", cause)
    assert read_cached_files(balassa) == {}
    server.overrides = {}
    balassa.run("fetch", "atlas", "--no-build")

    [path] = balassa.directory.glob(f"cache/*/{ATLAS}")
    path.write_bytes(corrupt(server.files[ATLAS]))
    assert "Unchanged" in balassa.run("fetch", "atlas", "--no-build")
    assert path.read_bytes() == server.files[ATLAS]


def test_a_complete_download_is_reused_after_another_fails(server, balassa):
    server.overrides = {"BACI": (503, b"")}
    balassa.run_refused("fetch", "pwt", "baci", "--no-build")
    assert read_cached_files(balassa) == {}
    server.requests.clear()
    balassa.run("fetch", "pwt", "--no-build")
    assert not server.requests and list(read_cached_files(balassa)) == ["pwt110.xlsx"]


@pytest.mark.parametrize("outage", [(503, JSON_ERROR), (200, JSON_ERROR), (200, b"<html>")])
def test_the_cache_is_used_when_the_listing_is_down(server, balassa, outage):
    server.overrides = {"/api/datasets/": outage}
    message = balassa.run_refused("fetch", "atlas", "--no-build")
    assert message.code == "download_failed"
    assert ("Down for maintenance" in message) == (outage[1] == JSON_ERROR)
    server.overrides = {}
    for seed in (1, 2):
        server.files[ATLAS] = build_atlas_csv("hs92", HS, seed=seed)
        balassa.run("fetch", "atlas", "--no-build")

    server.overrides = {"/api/datasets/": outage}
    warehouse = Warehouse()
    notices = warehouse.fetch("atlas", no_build=True).notices
    assert sum("may not be the latest release" in notice for notice in notices) == 2
    assert warehouse.table("exports").value.sum() == generate_export_series(HS, 2).sum()


@pytest.mark.parametrize("response", [(404, JSON_ERROR), (200, b'{"status": "OK", "data": {}}')])
def test_the_cache_does_not_hide_a_withdrawn_dataset(server, balassa, response):
    balassa.run("fetch", "atlas", "--no-build")
    server.overrides = {"/api/datasets/": response}
    assert_refusal(
        balassa.run_refused("fetch", "atlas", "--no-build"),
        "download_failed",
        "has withdrawn or moved",
    )


def test_a_mirror_and_a_cache_can_be_named(server, tmp_path):
    mirror = tmp_path / "mirror.toml"
    text = server.catalogue.replace("421302", "421302?key=s3cr3t").replace("/ggdc/", "/s3cr3t/")
    mirror.write_text(text, encoding="utf-8")
    warehouse = Warehouse()
    result = warehouse.fetch("maddison", catalogue=mirror, cache=tmp_path / "mine", no_build=True)
    assert server.requests[0].endswith("s3cr3t") and "s3cr3t" not in repr(result)
    assert warehouse.table("loads").source[0].endswith("/REDACTED/REDACTED?REDACTED")
    assert [path.name for path in tmp_path.glob("mine/*/*")] == ["mpd2023.xlsx"]
    with raises_refusal("cache_not_writable", "--cache"):
        warehouse.fetch("maddison", cache=mirror)
    del server.files["421302"]
    with raises_refusal("download_failed", "withdrawn") as caught:
        warehouse.fetch("maddison", catalogue=mirror)
    assert "s3cr3t" not in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new"),
    [("[wto]", "[wto"), ("terms =", "term ="), (".gdp]", ".gnp]"), ('"pwt110', '"../pwt110')],
)
def test_invalid_catalogue_is_refused(server, tmp_path, old, new):
    (invalid := tmp_path / "invalid.toml").write_text(server.catalogue.replace(old, new))
    with raises_refusal("invalid_catalogue", "invalid.toml"):
        Warehouse().fetch("pwt", catalogue=invalid)
