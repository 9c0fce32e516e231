"""Property test: every sentence on a page agrees with the rows that it describes."""

import html
import re
from urllib.parse import urlencode

import duckdb
import numpy as np
import pandas as pd
import pytest
from harness import generate_exports, to_long_table
from page_harness import backdate_file, extract_data, serve_explorer
from sentence_checks import CHECKS, CONTEXT, STATIC_TEXTS

from balassa import Warehouse
from balassa.core.formatting import format_year_ranges

COUNTRIES = [
    *("TCD", "MLI", "NER", "UGA", "KEN", "GHA", "BOL", "PER", "MAR"),
    *("VNM", "IND", "BRA", "MEX", "THA", "POL", "ITA", "DEU", "JPN"),
]
RELATIONS = [
    *("datasets", "products", "locations", "exclusions", "versions", "out_of_date", "eci", "pci"),
    *("rca", "eci_changes", "new_products", "ranked_opportunities", "entry_forecasts"),
    *("entry_backtest", "gdp", "gdp_clusters", "growth_projections", "growth_backtest_models"),
    *("convergence_clubs", "convergence_paths", "convergence_tests"),
]
SYNONYMS = {"activit(?:y|(ie(?=s)))": "product", "location(?=s)": "countrie", "location": "country"}
SCENARIOS = {
    "one year, ties": {"years": [2018], "has_ties": True, "gdp_years": range(2000, 2021)},
    "long panel": {"years": range(2009, 2021), "gdp_years": range(2000, 2021), "forecast": True},
    "last year unranked": {"years": [2018, 2019, 2020], "is_truncated": True, "gdp_years": [2019]},
    "smooth employment": {"years": [2015, 2020], "presence": "smooth", "measure": "employment"},
    "given RCA": {"years": [2019, 2020], "presence": "given", "has_ties": True},
    "out of date": {"years": [2019, 2020], "is_stale": True},
}


def generate_trade(seed, years, locations, has_ties, is_truncated):
    """Include a tiny location, a late location and a product that the last year lacks."""
    random = np.random.default_rng(seed)
    base = generate_exports(seed, len(locations), 20) + 1
    frames = []
    for year in years:
        values = base * np.exp(random.normal(0, 0.6, base.shape))
        values[0, 3:] = np.nan
        values[4] *= 1e-6
        if has_ties:
            values[-4:] = values[-1]
            values[:, -5:] = values[:, -1:]
        if len(years) > 1 and year == years[0]:
            values[5] = np.nan
        if len(years) > 1 and year == years[-1]:
            values[:, 7] = np.nan
            values[3 if is_truncated else len(values) :] = np.nan
        frames.append(to_long_table(values, year, locations))
    return pd.concat(frames)


def generate_income(seed, years, locations):
    """The second location has no GDP, and the third lacks the last of several years."""
    growth = np.random.default_rng(seed).normal(0.02, 0.03, (len(locations), len(years)))
    values = np.exp(np.linspace(6, 10, len(locations))[:, None] + growth.cumsum(axis=1))
    values[1] = np.nan
    values[2, max(1, len(years) - 1) :] = np.nan
    frame = pd.DataFrame(values, pd.Index(locations, name="location"), pd.Index(years, name="year"))
    return frame.stack().dropna().rename("value").reset_index()


def build_warehouse(path, seed, years, gdp_years=(), measure="value", **options):
    """Return a warehouse, and a connection with its inputs and a copy of its public relations."""
    has_ties, is_truncated, is_stale = (
        options.pop(name, False) for name in ("has_ties", "is_truncated", "is_stale")
    )
    locations = COUNTRIES if measure == "value" else [f"Region-{code}" for code in COUNTRIES]
    trade = generate_trade(seed, years, locations, has_ties, is_truncated)
    income = generate_income(seed, gdp_years, locations)
    warehouse = Warehouse(path, threads=1)
    warehouse.load_trade(trade.rename(columns={"value": measure}), dataset="trade", **options)
    if gdp_years:
        warehouse.load_gdp(income, series="income", horizon=5)
    if is_stale:
        trade.loc[(trade.year == years[-1]) & (trade["product"] == "good001"), "value"] *= 2
        warehouse.load_trade(trade[trade.year == years[-1]], dataset="trade", no_build=True)
    backdate_file(path)
    connection = duckdb.connect(config={"threads": 1})
    with duckdb.connect(path, read_only=True) as source:
        for name in RELATIONS:
            connection.from_arrow(source.table(name).to_arrow_table()).create(name)
    connection.from_df(trade).create("trade")
    connection.execute("create table income (location text, year integer, value double)")
    connection.append("income", income)
    return warehouse, connection


def extract_texts(page):
    """Return the headings, paragraphs, headline figures and annotated legends of `page`."""
    main = re.search(r"<main.*</main>", page, re.S)[0]
    for pattern, replacement in (
        (r"<noscript>.*?</noscript>|<b>Not drawn:.*?</b>|<h1>.*?</h1>", ""),
        (r'<a [^>]*data-code="(.*?)">.*?</a>', r"@\1"),
        (r"</dt><dd>|:</b> ", " = "),
    ):
        main = re.sub(pattern, replacement, main, flags=re.S)
    blocks = re.findall(r"<(?:p|h2|h3|dt)\b[^>]*>(.*?)</(?:p|h2|h3|dd)>", main, re.S)
    texts = [html.unescape(re.sub("<.*?>", "", block)).strip() for block in blocks]
    for chart in extract_data(page)["charts"].values():
        names = [trace.get("name", "") for trace in (chart["figure"] or {}).get("data", [])]
        texts += [
            f"Legend = {name.replace('joint ', 'joint-')}" for name in names if "larg" in name
        ]
    return texts


def normalize_terms(text):
    for pattern, replacement in SYNONYMS.items():
        text = re.sub(pattern, replacement, text)
        text = re.sub(pattern.capitalize(), replacement.capitalize(), text)
    return text.replace("an product", "a product")


def compile_template(template):
    pattern = re.sub(r"[.+?]", r"\\\g<0>", template)
    pattern = re.sub(r"\(([^|()]*)\)", r"(\1|)", pattern).replace("(", "(?:")
    pattern = pattern.replace("[", r"\(").replace("]", r"\)").replace("{}", "(.+?)")
    return re.compile(pattern, re.IGNORECASE)


PATTERNS = {compile_template(template): sql for template, sql in CHECKS.items()}


def is_top_list(text, scores):
    """Whether `text` names the three highest of `scores`, and counts those tied with the last."""
    named = [scores.get(code) for code in re.findall(r"@([\w-]+)", text)]
    expected = sorted(scores.values(), reverse=True)
    if None in named or named != pytest.approx(expected[:3], abs=1e-9):
        return False
    tie_count = sum(abs(value - named[-1]) < 1e-9 for value in expected[3:])
    stated = re.search(r"tied with (\d+) more", text)
    return (int(stated[1]) if stated else 0) == tie_count


def is_rendering_of(text, expected):
    """Whether `text` is `expected`, to the precision with which it is written."""
    match expected:
        case None | []:
            return False
        case str():
            return text == normalize_terms(expected)
        case [tuple(), *_]:
            return is_top_list(text, dict(expected))
        case [str(), *_]:
            return sorted(re.findall(r"@([\w-]+)", text)) == sorted(expected)
        case [int(), *_]:
            return text == format_year_ranges(expected)
    if text.lower() in ("under 1%", "over 99%"):
        return 0 < expected < 0.01 if "1%" in text else 0.99 < expected < 1
    number = re.fullmatch(r"([-+]?[\d,]+(?:\.(\d+))?)(%| million|st|nd|rd|th)?", text)
    if not number:
        return False
    value = float(expected) / {"%": 0.01, " million": 1e6}.get(number[3], 1)
    return abs(float(number[1].replace(",", "")) - value) <= 0.500001 / 10 ** len(number[2] or "")


def is_verified(text, run_query):
    """Whether `text` matches a check that passes, or is two such clauses."""
    if text in STATIC_TEXTS:
        return True
    for pattern, sql in PATTERNS.items():
        if match := pattern.fullmatch(text):
            for row in run_query(sql):
                if all(map(is_rendering_of, match.groups(), row, strict=False)):
                    return True
    return any(
        is_verified(text[: separator.start()], run_query)
        and is_verified(text[separator.end() :], run_query)
        for separator in re.finditer(r"[.;:] |, (?=and has)", text)
    )


def find_false_sentences(page, connection, parameters):
    texts = extract_texts(page)
    earlier_year = re.search(r"complexity moved, (\d+)", page)
    parameters = parameters | {"earlier_year": earlier_year and int(earlier_year[1])}
    results = {}

    def format_literal(name):
        return "null" if parameters[name] is None else repr(parameters[name])

    def run_query(sql):
        if sql not in results:
            query = re.sub(r"\$(\w+)", lambda name: format_literal(name[1]), CONTEXT + sql)
            results[sql] = connection.execute(query).fetchall()
        return results[sql]

    assert texts
    failures = []
    for text in map(normalize_terms, dict.fromkeys(filter(None, texts))):
        # A stored reason may consist of several sentences.
        sentences = [text] if re.match(r"\d+ has no ECI", text) else re.split(r"(?<=\.) ", text)
        failures += [
            sentence
            for sentence in sentences
            if not is_verified(sentence.removesuffix("."), run_query)
            or re.search(r"\b1 (products|countries)", sentence)
        ]
    return failures


def get_expected_parameters(connection, year=None, location=None, product=None, compared=()):
    """Return the subject of a page, and the years that it must show if `year` is requested."""
    subjects = {"locations": [location] if location else list(compared), "product": product}
    years = {}
    for name, relation, condition in (
        ("year", "trade", "coalesce(product = $product, true)"),
        ("gdp_year", "income", "($product is null or true)"),
    ):
        has_ranks = "year in (select year from eci where eci is not null)" * (name == "year")
        years[name] = connection.execute(
            f"""select first(year order by abs(year - $year), if($year is null, 0, year),
                {has_ranks or "year > 0"} desc, year desc)
            from {relation} where {condition}
            and (len($locations) = 0 or list_contains($locations, location))""",
            subjects | {"year": year},
        ).fetchone()[0]
    return years | {
        "dataset": "trade",
        "series": "income",
        "location": location,
        "product": product,
        "compared": list(compared),
        "requested_year": year,
    }


@pytest.mark.parametrize(("seed", "scenario"), list(enumerate(SCENARIOS)))
def test_every_sentence_agrees_with_its_rows(seed, scenario, tmp_path):
    options = SCENARIOS[scenario]
    warehouse, connection = build_warehouse(tmp_path / "warehouse.duckdb", seed, **options)
    prefix = "Region-" * ("measure" in options)
    codes = [prefix + code for code in COUNTRIES]
    first_year, last_year = options["years"][0], options["years"][-1]
    requests = [
        ("", {}),
        ("", {"year": last_year}),
        ("products", {"year": last_year}),
        (f"location/{codes[0]}", {"location": codes[0]}),
        (f"location/{codes[1]}", {"location": codes[1], "year": first_year}),
        (f"location/{codes[2]}", {"location": codes[2], "year": last_year}),
        (f"location/{codes[4]}", {"location": codes[4]}),
        ("product/good007", {"product": "good007"}),
        ("product/good001", {"product": "good001", "year": last_year}),
        ("product/good019", {"product": "good019"}),
        ("compare", {"compared": [codes[1], codes[5], codes[-1]], "year": first_year}),
    ]
    pages = []
    with serve_explorer(warehouse) as client:
        for path, request in requests:
            query = {"year": request.get("year", ""), "locations": request.get("compared", "")}
            pages.append((request, client.get_html(f"{path}?{urlencode(query, doseq=True)}")))
    for request in ({}, {"location": codes[-1]}):
        warehouse.report(output=tmp_path / "report.html", **request)
        page = (tmp_path / "report.html").read_text("utf-8")
        pages.append((request, re.sub("Made on [-0-9]+.", "", page)))
    failures = {
        sentence: request
        for request, page in pages
        for sentence in find_false_sentences(
            page, connection, get_expected_parameters(connection, **request)
        )
    }
    assert not failures, "\n".join(f"{text}  <- {request}" for text, request in failures.items())


@pytest.mark.parametrize(
    "sentence",
    ["A sentence without a check.", "The ranking has 16 countries.", "Rank by ECI, 2020 = 1 of 18"],
)
def test_an_unknown_or_false_sentence_is_not_verified(sentence):
    assert not is_verified(sentence.removesuffix("."), lambda sql: [(17, 1, 18)])
    assert is_verified("The ranking has 17 countries", lambda sql: [(17, 1, 18)])
