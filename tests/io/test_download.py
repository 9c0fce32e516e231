"""Downloads from a loopback server, and the redaction of credentials in URLs."""

import base64
import gzip
import hashlib
import json
import logging
import random
import shlex
import shutil
import socket
import ssl
import struct
import subprocess
import sys
import threading
import traceback
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit

import pytest
from harness import assert_refusal, generate_trade, raises_refusal
from hypothesis import given
from hypothesis import strategies as st
from ingest.helpers import read_trade

from balassa import RefusedError
from balassa.core import progress
from balassa.io import download
from balassa.io.release_catalogue import list_public_urls
from balassa.io.urls import is_redacted, redact_url

CONTENT = generate_trade(1).to_csv(index=False).encode()
HALF = CONTENT[: CONTENT.index(b"\n", len(CONTENT) // 2) + 1]
KEY = "s3cr3tK3y"
RESET = object()


def build_response(body=CONTENT, status=200, **headers):
    return status, {"Content-Length": len(body), **headers}, body


def build_chunked_response(body, end=b"0\r\n\r\n"):
    return 200, {"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n%s" % (len(body), body, end)


@contextmanager
def serve_responses(*responses, tls_context=None):
    """Serve `responses` in order, and then repeat the last.

    None sends nothing, RESET is a TCP reset, and a function takes the request's headers. A response
    with the header Stall keeps the connection open after its body.
    """
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers))
            response = responses[min(len(server.requests), len(responses)) - 1]
            if response is None:
                finished.wait(10)
                return
            if response is RESET:
                linger = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                self.connection.close()
                return
            status, headers, body = response(self.headers) if callable(response) else response
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body)
            if "Stall" in headers:
                finished.wait(10)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls_context:
            server.socket = tls_context.wrap_socket(server.socket, server_side=True)
        server.requests = []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            finished.set()
            server.shutdown()


@pytest.fixture(autouse=True)
def disable_proxy_and_backoff(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)


@pytest.fixture
def fetch_bytes(tmp_path):
    def download_bytes(url):
        download.download_file(url, tmp_path / "file")
        return (tmp_path / "file").read_bytes()

    return download_bytes


def encode_basic_auth(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def test_url_is_loaded_under_its_file_name():
    named = build_response(Content_Disposition='attachment; filename="../theirs.csv"')
    with serve_responses(build_response(), named) as server:
        url = f"{server.url}/data/mine.csv?format=csv"
        first, second = read_trade(url).report, read_trade(url).report
    assert (first.default_name, second.default_name) == ("mine", "theirs")
    assert first.files[0].source == f"{server.url}/REDACTED/mine.csv?REDACTED"
    assert first.files[0].checksum == hashlib.sha256(CONTENT).hexdigest()


def test_spaces_and_accents_are_escaped_once(fetch_bytes):
    redirect = build_response(b"", 302, Location="/Łódź 2.csv".encode().decode("latin-1"))
    with serve_responses(redirect, build_response()) as server:
        assert fetch_bytes(f"{server.url}/côte d.csv?name=a%20b") == CONTENT
    assert [path for path, _ in server.requests] == [
        "/c%C3%B4te%20d.csv?name=a%20b",
        quote("/Łódź 2.csv"),
    ]


def test_transient_status_is_retried_after_retry_after(fetch_bytes, monkeypatch):
    delays = []
    monkeypatch.setattr("time.sleep", delays.append)
    truncated = (200, {"Content-Length": len(CONTENT)}, HALF)
    with serve_responses(
        build_response(b"", 503, Retry_After=7),
        build_response(b"", 502),
        truncated,
        build_chunked_response(CONTENT),
    ) as server:
        assert fetch_bytes(server.url) == CONTENT
    assert delays == [7, 0, 0]


def test_retries_back_off_after_a_reset(fetch_bytes, monkeypatch):
    delays = []
    monkeypatch.setattr("time.sleep", delays.append)
    monkeypatch.setattr(download, "BACKOFF_SECONDS", 1)
    with serve_responses(RESET, RESET, RESET, build_response()) as server:
        assert fetch_bytes(server.url) == CONTENT
    assert delays == [1, 2, 4]


def make_range_responder(content, validator, max_bytes=None, obeys_if_range=True):
    """Return a responder that supports Range, and disconnects after `max_bytes` of the body."""

    def respond(request_headers):
        is_current = request_headers["If-Range"] in validator.values() or not obeys_if_range
        if not (request_headers["Range"] and is_current):
            return 200, {"Content-Length": len(content), **validator}, content[:max_bytes]
        offset = int(request_headers["Range"].removeprefix("bytes=").removesuffix("-"))
        if offset >= len(content):
            return build_response(b"", 416, Content_Range=f"bytes */{len(content)}")
        extent = f"bytes {offset}-{len(content) - 1}/{len(content)}"
        headers = {"Content-Length": len(content) - offset, "Content-Range": extent, **validator}
        return 206, headers, content[offset:][:max_bytes]

    return respond


def list_ranges(server):
    return [headers["Range"] for _, headers in server.requests]


@pytest.mark.parametrize(
    "validator", [{"ETag": '"a"'}, {"Last-Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}]
)
def test_a_download_resumes_for_as_long_as_it_advances(fetch_bytes, validator):
    with serve_responses(make_range_responder(CONTENT, validator, 500)) as server:
        assert fetch_bytes(server.url) == CONTENT
    offsets = range(500, len(CONTENT), 500)
    assert len(offsets) > 4
    assert list_ranges(server) == [None, *(f"bytes={offset}-" for offset in offsets)]


@pytest.mark.parametrize("seed", range(12))
def test_two_releases_are_never_spliced(fetch_bytes, seed):
    generator = random.Random(seed)
    old, new = generator.randbytes(3000), generator.randbytes(generator.choice([100, 3000, 5000]))
    old_validator, new_validator = [
        ({"ETag": '"a"'}, {"ETag": '"b"'}),
        ({"ETag": 'W/"a"'}, {"ETag": 'W/"a"'}),
        ({}, {}),
    ][seed % 3]
    with serve_responses(
        make_range_responder(old, old_validator, generator.randrange(1, 3000)),
        make_range_responder(new, new_validator, obeys_if_range=seed % 2),
    ) as server:
        assert fetch_bytes(server.url) == new


def test_a_range_that_starts_at_another_offset_is_discarded(fetch_bytes):
    extent = f"bytes 0-{len(CONTENT) - 1}/{len(CONTENT)}"
    truncated = make_range_responder(CONTENT, {"ETag": '"a"'}, 500)
    with serve_responses(
        truncated, build_response(CONTENT, 206, ETag='"a"', Content_Range=extent), build_response()
    ) as server:
        assert fetch_bytes(server.url) == CONTENT
    assert list_ranges(server) == [None, "bytes=500-", None]


def test_a_stalled_download_resumes(fetch_bytes, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.5)
    content, validator = random.Random(0).randbytes(300_000), {"ETag": '"a"'}
    stalled = 200, {"Content-Length": len(content), "Stall": 1, **validator}, content[:200_000]
    with serve_responses(stalled, make_range_responder(content, validator)) as server:
        assert fetch_bytes(server.url) == content
    assert list_ranges(server)[-1]


def test_a_later_call_resumes_a_failed_download(fetch_bytes):
    truncated, complete = (make_range_responder(CONTENT, {"ETag": '"a"'}, n) for n in (500, None))
    with serve_responses(truncated, build_response(b"", 403), complete) as server:
        with raises_refusal("download_failed", 403):
            fetch_bytes(server.url)
        assert fetch_bytes(server.url) == CONTENT
    assert list_ranges(server)[-1] == "bytes=500-"


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("openssl"),
    reason="Needs openssl, and a trust store that SSL_CERT_FILE selects",
)
def test_the_system_trust_store_verifies_certificates(fetch_bytes, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    arguments = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *arguments], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serve_responses(build_response(), tls_context=context) as server:
        with raises_refusal("download_failed", "does not trust the server's certificate"):
            fetch_bytes(f"https://{server.host}/a.csv")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert fetch_bytes(f"https://{server.host}/a.csv") == CONTENT


def encode_error(message):
    return json.dumps({"status": "ERROR", "message": message}).encode()


FAILURES = {
    "404 Not Found": build_response(KEY.encode(), 404),
    "503": build_response(b"", 503),
    "206": build_response(HALF, 206),
    "wait 60 minutes": build_response(b"", 429, Retry_After=3600),
    "closed before the end": (200, {"Content-Length": len(CONTENT)}, HALF),
    "connection closed": build_chunked_response(HALF, end=b""),
    "cut short": (200, {}, HALF),
    "redirects without end": build_response(b"", 302, Location=f"/again?token={KEY}"),
    "not http": build_response(b"", 302, Location=f"file:///nothing?token={KEY}"),
    "timed out": None,
    "connection to the server failed": RESET,
    "403 Forbidden (Bad api key 'REDACTED'": build_response(
        encode_error(f"Bad api key '{KEY}'"), 403
    ),
    "in place of the file (Try later": build_response(encode_error("Try later")),
}


@pytest.mark.parametrize("cause", FAILURES)
def test_failure_names_its_cause_and_no_credential(cause, monkeypatch, caplog):
    if cause == "timed out":
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    caplog.set_level(logging.INFO)
    with (
        serve_responses(FAILURES[cause]) as server,
        raises_refusal("download_failed", cause) as caught,
    ):
        read_trade(f"http://me:{KEY}@{server.host}/{KEY}/a.csv?key={KEY}")
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_self_delimiting_archive_needs_no_content_length():
    compressed = gzip.compress(CONTENT)
    with serve_responses((200, {}, compressed), (200, {}, compressed[:-20])) as server:
        assert read_trade(f"{server.url}/a.csv.gz").report.rows_read == 240
        with pytest.raises(RefusedError, match=r"a\.csv\.gz"):
            read_trade(f"{server.url}/a.csv.gz")


@pytest.mark.parametrize("response", [build_response(), build_chunked_response(CONTENT)])
def test_download_above_the_size_limit_is_refused(fetch_bytes, monkeypatch, response):
    with serve_responses(response) as server:
        monkeypatch.setattr(download, "MAX_BYTES", len(CONTENT) - 1)
        with raises_refusal("download_failed", f"{len(CONTENT) - 1:,} bytes"):
            fetch_bytes(server.url)
        monkeypatch.setattr(download, "MAX_BYTES", len(CONTENT))
        assert fetch_bytes(server.url) == CONTENT


def test_login_is_not_forwarded_to_another_origin(fetch_bytes):
    with serve_responses(build_response()) as other:
        redirects = (
            build_response(b"", 302, Location="/next"),
            build_response(b"", 302, Location=other.url),
        )
        with serve_responses(*redirects) as server:
            assert fetch_bytes(f"http://me:p%40ss@{server.host}/a.csv") == CONTENT
    assert [headers["Authorization"] for _, headers in server.requests] == [
        encode_basic_auth("me:p@ss")
    ] * 2
    assert other.requests[0][1]["Authorization"] is None


def test_proxy_comes_from_the_environment(fetch_bytes, monkeypatch):
    with (
        serve_responses(build_response(b"direct")) as server,
        serve_responses(build_response(b"proxied")) as proxy,
    ):
        monkeypatch.setenv("http_proxy", f"http://me:word@{proxy.host}")
        assert fetch_bytes(f"{server.url}/a.csv") == b"direct"
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        assert fetch_bytes(f"{server.url}/a.csv") == b"proxied"
    [(path, headers)] = proxy.requests
    assert (path, headers["Proxy-Authorization"]) == (
        f"{server.url}/a.csv",
        encode_basic_auth("me:word"),
    )


@pytest.mark.parametrize(
    ("path", "expected_path", "expected_dataset"),
    [
        ("/a.csv?format=csv&subscription-key={}", "/a.csv?REDACTED", "a"),
        ("/v1/{}/a.csv", "/REDACTED/a.csv", "a"),
        ("/export/{}", "/REDACTED/REDACTED", "download"),
        ("/{}.csv", "/REDACTED.csv", "download"),
    ],
)
def test_no_command_stores_or_prints_a_key(
    balassa, tmp_path, path, expected_path, expected_dataset
):
    outputs = []

    @contextmanager
    def record_progress(description, total):
        outputs.append(description)
        yield lambda amount: None

    with serve_responses(build_response()) as server:
        url = f"http://me:{KEY}@{server.host}{path.format(KEY)}"
        token = progress.active_display.set(record_progress)
        outputs.append(balassa.run("load", "trade", url))
        progress.active_display.reset(token)
        assert KEY in server.requests[0][0]
        outputs.append(balassa.run("load", url, exit_code=2))
        outputs.append(balassa.run("status", url, exit_code=2))
        outputs.append(balassa.run_refused("load", "gdp", url))
        outputs.append(balassa.run_refused("load", "trade", url, "--checksum", "0" * 64))
        outputs.append(balassa.run_refused("load", "trade", url.replace("http", "ftp")))
        outputs.append(balassa.run("status", f"--source={url}", exit_code=2))
        outputs.append(balassa.run("fetch", "--catalogue", url, exit_code=2))
        outputs += [
            balassa.run(*arguments)
            for arguments in (["status"], ["history"], ["history", "--script"])
        ]
        assert "needs the full" in outputs[-1]
        [command] = [line for line in outputs[-1].splitlines() if line.startswith("balassa load")]
        server.requests.clear()
        assert_refusal(balassa.run_refused(*shlex.split(command)[1:]), "redacted_url", "REDACTED")
        assert not server.requests
    assert balassa.fetch_rows("select source, dataset from loads") == [
        (f"http://REDACTED@{server.host}{expected_path}", expected_dataset)
    ]
    balassa.run("export", "loads", "versions", "--output", tmp_path / "export")
    balassa.run("report", "--output", tmp_path / "report.html")
    outputs += [
        file.read_text("utf-8") for file in (tmp_path / "report.html", *tmp_path.glob("export/*"))
    ]
    assert any("Downloading" in text for text in outputs)
    assert KEY not in "".join(outputs)
    assert KEY.encode() not in balassa.path.read_bytes()


@pytest.mark.parametrize(
    "source",
    [
        *sorted(list_public_urls()),
        "https://dataverse.harvard.edu/api/access/datafile/123456?format=original",
        "https://www.cepii.fr/DATA_DOWNLOAD/baci/data/BACI_HS92_V202501.zip",
        "https://example.org:8443/WEOOct2024all.ashx",
        "https://example.org/c%C3%B4te%20d.csv.gz",
        "C:\\data\\what?key=1.csv",
    ],
)
def test_source_without_credentials_is_unchanged(source):
    assert redact_url(source) == source
    assert not is_redacted(source)


@given(
    st.sampled_from(
        [
            "https://me:{}@example.org/a.csv",
            "https://{}@example.org/a.csv",
            "https://me:a/b#c?{}@example.org/a.csv",
            "https://me:a@{}@example.org/a.csv",
            "https://example.org/{}/a.csv",
            "https://example.org/v1/{}/data/a.csv",
            "https://example.org/a.csv/{}",
            "https://example.org/{}",
            "https://example.org/{}/",
            "https://example.org/{}.csv",
            "https://example.org/exports-{}.csv.gz",
            "https://example.org/a.csv?name={}",
            "https://example.org/a.csv?{}",
            "https://example.org/a.csv?{}==",
            "https://example.org/a.csv?format=csv&c={}&year=2020",
            "https://example.org/a.csv?format=csv;token={}",
            "https://example.org/a.csv;jsessionid={}",
            "https://example.org/a.csv#access_token={}",
            "https://example.org/a.csv?source=https%3A//example.org%3Fkey%3D{}",
        ]
    ),
    st.text("abcXYZ019-_.~+% é", max_size=8),
)
def test_credential_is_redacted_in_any_url_component(url_template, tail):
    redacted = redact_url(url_template.format(KEY + tail))
    assert KEY not in redacted
    assert urlsplit(redacted).hostname == "example.org"
    assert ("/a.csv" in redacted) == ("/a.csv" in url_template and "/a.csv/" not in url_template)
    assert is_redacted(redacted) or "#access_token" in url_template
    assert redact_url(redacted) == redacted


@pytest.mark.parametrize(
    "url",
    [
        "https://dataverse.nl/api/access/datafile/421302?key=password",
        "https://me:password@dataverse.nl/api/access/datafile/421302",
        "https://dataverse.nl/api/access/datafile/password",
    ],
)
def test_a_key_added_to_a_catalogue_url_is_redacted(url):
    assert "password" not in redact_url(url)
