"""A loopback mock of the publishers' documented APIs, with generated data."""

import hashlib
import io
import json
import re
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
from harness import generate_exports

from balassa.io.release_catalogue import BUNDLED_CATALOGUE_PATH

COUNTRIES = {"ARG": 32, "BRA": 76, "DEU": 276, "JPN": 392, "KEN": 404, "PER": 604}
HS = ["0901", "2709", "3004", "5201", "6109", "8471", "8703"]
SITC = ["0711", "3330", "5417", "2631", "8462", "7522", "7810"]
YEARS = [2018, 2019, 2020]
DATASETS = {
    "doi:10.7910/DVN/T4CHWJ": ["hs92_country_year.csv", "hs92_country_product_year_4.csv"],
    "doi:10.7910/DVN/H8SFD2": ["sitc_country_product_year_4.csv"],
    "doi:10.7910/DVN/3BAL1O": ["product_hs92.csv", "product_sitc.csv"],
}
SIGNATURE = "X-Amz-Signature=5ecre7"


def generate_export_series(codes, seed=1):
    values = generate_exports(seed, len(COUNTRIES), len(codes))
    return pd.DataFrame(values, [*COUNTRIES], codes).stack()


def build_atlas_csv(system, codes, seed=1, years=(2019,)):
    header = f"country_iso3_code,product_{system}_code,year,export_value,import_value\n"
    rows = generate_export_series(codes, seed).items()
    lines = (
        f"{country},{code},{year},{value:.0f},1\n"
        for (country, code), value in rows
        for year in years
    )
    return (header + "".join(lines)).encode()


def build_product_csv(system, codes):
    lines = (f"{code},Good {code}\n" for code in codes)
    return (f"product_{system}_code,product_name_short\n" + "".join(lines)).encode()


def build_zip(files, date=(2026, 1, 1, 0, 0, 0)):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name, date), text)
    return stream.getvalue()


def generate_levels(minimum):
    values = minimum * np.outer(np.arange(1, len(COUNTRIES) + 1) ** 2, [100, 103, 104]) // 100
    return pd.DataFrame(values, [*COUNTRIES], YEARS)


def build_wdi_zip(label, code, minimum, number=1):
    """The World Bank builds its zip on request, with a new number in the file's name."""
    table = generate_levels(minimum).rename_axis("Country Code").reset_index()
    table.insert(1, "Indicator Name", label)
    table.insert(2, "Indicator Code", code)
    title = '"Data Source","World Development Indicators",\n\n"Last Updated Date","2026-07-01",\n\n'
    files = {f"API_{code}_DS2_en_csv_v2_{number}.csv": title + table.to_csv(index=False)}
    return build_zip(files, (2026, 7, number, 0, 0, 0))


def build_workbook(sheet, **columns):
    table = pd.DataFrame({name: values.stack() for name, values in columns.items()})
    table = table.rename_axis(["countrycode", "year"]).reset_index()
    table.insert(1, "country", table.countrycode)
    table.to_excel(stream := io.BytesIO(), sheet_name=sheet, index=False)
    return stream.getvalue()


def build_baci_zip():
    rows = generate_export_series(
        ["090111", "270900", "300410", "520100", "610910", "847120", "870310"]
    ).items()
    lines = (f"2019,{COUNTRIES[country]},36,{code},{value},1\n" for (country, code), value in rows)
    return build_zip({"BACI_HS92_Y2019_V202601.csv": "t,i,j,k,v,q\n" + "".join(lines)})


def build_release_files(wto_csv):
    """Return each file's content, by its Dataverse name or the last segment of its URL."""
    return {
        "hs92_country_year.csv": b"",
        "hs92_country_product_year_4.csv": build_atlas_csv("hs92", HS),
        "sitc_country_product_year_4.csv": build_atlas_csv("sitc", SITC),
        "product_hs92.csv": build_product_csv("hs92", HS),
        "product_sitc.csv": build_product_csv("sitc", SITC),
        "BACI_HS92_V202601.zip": build_baci_zip(),
        "merchandise_values_annual_dataset.zip": build_zip({"merchandise_values.csv": wto_csv}),
        "NY.GDP.PCAP.KD": build_wdi_zip(
            "GDP per capita (constant 2015 US$)", "NY.GDP.PCAP.KD", 1000
        ),
        "SP.POP.TOTL": build_wdi_zip("Population, total", "SP.POP.TOTL", 10**6),
        "421302": build_workbook(
            "Full data", gdppc=generate_levels(900), pop=generate_levels(1000)
        ),
        "554105": build_workbook(
            "Data", rgdpna=generate_levels(800) * generate_levels(100), pop=generate_levels(100)
        ),
    }


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_body(403)

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        query, file_name = parse_qs(url.query), url.path.rpartition("/")[2]
        server.requests.append(self.path)
        overrides = (value for key, value in server.overrides.items() if key in url.path)
        if override := next(overrides, None):
            self.send_body(*override)
        elif server.failures:
            self.send_body(server.failures.pop(), Retry_After=0)
        elif url.path.endswith("/api/datasets/:persistentId/"):
            file_names = [
                name for name in DATASETS[query["persistentId"][0]] if name in server.files
            ]
            files = [{"dataFile": self.describe_file(name)} for name in file_names]
            listing = {"status": "OK", "data": {"latestVersion": {"files": files}}}
            self.send_body(200, json.dumps(listing).encode())
        elif "/api/access/datafile/" in url.path:
            name = server.names_by_id.get(file_name, file_name)
            is_converted = name.startswith("product_") and query.get("format") != ["original"]
            self.send_body(303, Location=f"/store/{name}{'.tab' * is_converted}?{SIGNATURE}")
        elif file_name in server.files:
            self.send_body(
                200,
                server.files[file_name],
                Content_Disposition=f"attachment; filename={file_name}",
            )
        else:
            self.send_body(404)

    def describe_file(self, name):
        """A file's id changes with its content, and a small table is converted and renamed."""
        content = self.server.files[name]
        number = zipfile.crc32(name.encode() + content)
        self.server.names_by_id[str(number)] = name
        file = {"id": number, "filename": name, "filesize": len(content)}
        file["checksum"] = {"type": "MD5", "value": hashlib.md5(content).hexdigest()}
        converted = {
            "filename": name.replace(".csv", ".tab"),
            "filesize": len(content) + 1,
            "originalFileName": name,
            "originalFileSize": len(content),
            "checksum": {"type": "SHA-1", "value": hashlib.sha1(content).hexdigest()},
        }
        return file | converted if name.startswith("product_") else file

    def send_body(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_publishers(files):
    """`catalogue` is the bundled one, with every URL pointed at this server."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.names_by_id, server.requests, server.failures = files, {}, [], []
        # The status and body to send for each path that contains the key.
        server.overrides = {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.catalogue = re.sub(
            "https?://", f"{server.url}/", BUNDLED_CATALOGUE_PATH.read_text("utf-8")
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
