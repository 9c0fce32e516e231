"""Years, units and subjects in headers, titles and file names, and `--dry-run`."""

import bz2
import lzma
from compression import zstd

import pytest
from harness import raises_refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.helpers import get_exports, get_series, join_notices, read_gdp, read_trade, write_file

from balassa.ingest import publishers
from balassa.ingest.text.tokenizer import tokenize

EXPORTS = {
    (2018, "PER", "fish"): 1,
    (2019, "PER", "fish"): 2,
    (2018, "PER", "tin"): 4,
    (2019, "PER", "tin"): 8,
}
YEAR_TEMPLATES = [
    "Exported value in {}",
    "exports_{}",
    "{}年",
    "Jan.-Dec. {}",
    "{}52",
    "{} USD",
    "value ({})",
    "{}JJ00",
]


def widen_digits(text):
    return "".join(chr(0xFF10 + int(digit)) for digit in text)


@pytest.mark.parametrize("template", YEAR_TEMPLATES)
def test_year_inside_a_header_is_the_year_of_its_column(write_source, template):
    header = ["country", "product", template.format(2018), template.format(2019)]
    path = write_source([header, ["Peru", "fish", 1, 2], ["Peru", "tin", 4, 8]])
    assert get_exports(read_trade(path)) == EXPORTS


@pytest.mark.parametrize(
    "years", [("2018-19", "2019-20"), (widen_digits("2018"), widen_digits("2019"))]
)
def test_fiscal_and_full_width_years_are_read(write_source, years):
    rows = [
        ["country", "product", *years],
        ["Peru", "fish", widen_digits("1"), 2],
        ["Peru", "tin", 4, 8],
    ]
    assert get_exports(read_trade(write_source(rows))) == EXPORTS


@settings(max_examples=40)
@given(
    year=st.integers(1950, 2030),
    flow=st.sampled_from(["exports", "imports"]),
    scale=st.sampled_from([("thousand", 1e3), ("mn", 1e6), ("billion", 1e9)]),
    currency=st.sampled_from(["EUR", "GBP", "CHF"]),
    order=st.permutations(range(4)),
    separator=st.sampled_from([" ", "_", ", "]),
)
def test_tokens_are_found_in_any_order(year, flow, scale, currency, order, separator):
    parts = [str(year), flow, scale[0], currency]
    tokens = tokenize(separator.join(parts[index] for index in order))
    assert (tokens.flow, tokens.scale, tokens.currency) == (flow, scale[1], currency)
    assert not tokens.remainder


INDICATOR_TABLE = """iso3,le_2021,le_2022,mmr_2021,mmr_2022,gnipc_2021,gnipc_2022
PER,70,71,60,61,14000,14100
KEN,60,61,50,51,5000,5100
JPN,80,81,4,5,46000,46100"""


def test_prefix_selects_every_year_and_a_full_header_one(write_source):
    path = write_source(INDICATOR_TABLE)
    assert len(get_series(read_gdp(path, column="gnipc"))) == 6
    series = get_series(read_gdp(path, column="gnipc_2022"))
    assert series == {(2022, "PER"): 14100, (2022, "KEN"): 5100, (2022, "JPN"): 46100}


def test_other_indicators_are_neither_suggested_nor_accepted_as_gdp(write_source):
    path = write_source(INDICATOR_TABLE)
    with raises_refusal("indicator_choice_required") as caught:
        read_gdp(path)
    assert [suggestion.options for suggestion in caught.value.cures] == [{"column": "gnipc"}]
    for column, code in (
        ("le_2022", "unsuitable_indicator"),
        ("mmr", "implausible_gdp_per_capita"),
    ):
        with raises_refusal(code) as caught:
            read_gdp(path, column=column)
        assert not caught.value.cures


def test_stacked_header_rows_give_year_and_product(write_source):
    rows = [
        ["Variável - Valor da produção (Mil Reais)"],
        ["Cód.", "Unidade da Federação", "Ano x Produto"],
        ["Cód.", "Unidade da Federação", 2018, "", 2019, ""],
        ["Cód.", "Unidade da Federação", "Arroz", "Soja", "Arroz", "Soja"],
        [11, "Alfa", 1, 2, 3, 5],
        [12, "Beta", 7, "X", 11, 13],
        ["Fonte: IBGE"],
        ["Símbolo", "Significado", "Exemplo"],
    ]
    result = read_trade(write_source(rows))
    assert (result.unit, result.value.sum()) == ("BRL", 42_000)
    assert get_exports(result)[2019, "Beta", "Soja"] == 13_000


@pytest.mark.parametrize(
    ("headers", "unit"),
    [
        ("Farms (Mil Reais),Mines (Mil Reais)", "BRL"),
        ("farms_eur_thousand,mines_eur_thousand", "EUR"),
    ],
)
def test_unit_in_every_header_of_a_matrix_is_applied(write_source, headers, unit):
    rows = read_trade(write_source(f"region,{headers}\nNorth,1,2\nSouth,4,8"), year=2020)
    assert (rows.unit, rows.value.sum()) == (unit, 15_000)


def write_identified_matrix(write_source, header):
    lines = [
        f"{7100 + index},Town {name},{index},{5 + index},{9 - index}"
        for index, name in enumerate("abcd")
    ]
    return write_source("\n".join([f"{header},town,Farming,Industry,Services", *lines]))


def test_identifier_in_a_matrix_is_no_product(write_source):
    rows = read_trade(write_identified_matrix(write_source, "Cód."), year=2020)
    assert [product.code for product in rows.products] == ["Farming", "Industry", "Services"]
    with raises_refusal("unexpected_wide_columns", "ignore=['gkz']"):
        read_trade(write_identified_matrix(write_source, "gkz"), year=2020)


def test_matrix_may_have_text_columns_that_describe_its_rows(write_source):
    text = "region,mnemonic,a,b,c,d\nNorth,E1,1,2,3,4\nSouth,E2,5,6,7,9"
    assert read_trade(write_source(text), year=2020).value.sum() == 37


TRADE_MAP = "Code\tProduct label\tExported value in 2018\tExported value in 2019\t\n"
TRADE_MAP += "'TOTAL\tAll products\t5\t10\t\n'03\tFish\t1\t2\t\n'80\tTin\t4\t8\t\n"


def test_trade_map_files_take_their_country_from_their_name(write_source):
    names = (
        f"Trade_Map_-_List_of_products_exported_by_{name}.txt" for name in ("Peru", "Viet_Nam")
    )
    rows = read_trade(*(write_source(TRADE_MAP, name) for name in names))
    assert [location.code for location in rows.locations] == ["PER", "VNM"]
    assert [(product.code, product.name) for product in rows.products] == [
        ("03", "Fish"),
        ("80", "Tin"),
    ]
    assert (rows.value.sum(), rows.unit, rows.report.default_name) == (30, None, "trademap")
    assert '--unit "USD thousand"' in join_notices(rows)


def test_table_of_one_unnamed_location_needs_the_location_option(write_source):
    path = write_source(TRADE_MAP, "sales_to_Peru.txt")
    with raises_refusal("unidentified_columns", "--location"):
        read_trade(path)
    assert get_exports(read_trade(path, location="Chile"))[2019, "CHL", "80"] == 8


def test_html_table_is_read_with_its_title(write_source):
    page = """<html><table><tr><td>List of products exported by Peru</td></tr>
    <tr><td>Unit : US Dollar thousand</td></tr></table><table>
    <tr><th rowspan=2>Product</th><th colspan=2>Exported value</th></tr>
    <tr><th>2018</th><th>2019</th></tr>
    <tr><td>fish</td><td>1</td><td>2</td></tr><tr><td>tin</td><td>4</td><td>8</td></tr></table>"""
    rows = read_trade(write_source(page, "download.xls"))
    assert get_exports(rows) == {key: 1000 * value for key, value in EXPORTS.items()}


PLAIN_TABLE = "country,product,2018,2019\nPeru,fish,1,2\nPeru,tin,4,8\n"


@pytest.mark.parametrize(("suffix", "module"), [("zst", zstd), ("xz", lzma), ("bz2", bz2)])
def test_compressed_file_is_read(write_source, suffix, module):
    content = module.compress(PLAIN_TABLE.encode())
    rows = read_trade(write_source(content, f"peru.csv.{suffix}"))
    assert (get_exports(rows), rows.report.default_name) == (EXPORTS, "peru")
    with raises_refusal("damaged_file"):
        read_trade(write_source(content[:-9], f"cut.csv.{suffix}"))


@pytest.mark.parametrize(
    ("encoding", "header", "names"),
    [
        ("gb18030", "地区", ["北京市", "天津市", "河北省"]),
        ("cp932", "都道府県", ["北海道", "青森県", "岩手県"]),
        ("cp1251", "Регион", ["Москва", "Самара", "Якутия"]),
    ],
)
def test_east_asian_and_cyrillic_encodings_are_detected(write_source, encoding, header, names):
    rows = [[header, 2019], *([name, 50_000] for name in names)]
    locations = read_gdp(write_source(rows, encoding=encoding)).locations
    assert {location.name for location in locations} == {*names}


def test_qcew_has_no_supersectors_and_no_undisclosed_zeros(write_source):
    header = "area_fips,own_code,industry_code,agglvl_code,year,disclosure_code,annual_avg_emplvl"
    cells = ["10,71,2020,,9", "1013,73,2020,,9", "311,75,2020,,4", "312,75,2020,,5"]
    lines = [f"01073,5,{cell}" for cell in (*cells, "313,75,2020,N,0")]
    rows = read_trade(write_source("\n".join([header, *lines])))
    assert ([*get_exports(rows).values()], rows.measure) == ([4, 5], "employment")


def test_publisher_is_one_toml_entry(tmp_path, monkeypatch, write_source):
    entry = """[[trade]]
    name = "customs"
    signatures = ["rep art amt"]
    columns = { location = "rep", product = "art", year = "per", value = "amt" }
    unit = "exports in EUR thousand"
    """
    write_file(tmp_path / "publishers.toml", entry)
    monkeypatch.setattr(publishers, "DATA_DIRECTORY", tmp_path)
    publishers.load_publishers.cache_clear()
    try:
        rows = read_trade(write_source("PER,REP,ART,AMT\n2020,FRA,tea,1\n2020,FRA,tin,2"))
    finally:
        publishers.load_publishers.cache_clear()
    assert (rows.report.default_name, rows.unit, rows.value.sum()) == ("customs", "EUR", 3000)


def test_dry_run_gives_origins_and_totals_and_stores_nothing(warehouse, write_source):
    text = "In thousands\nplace,good,sex,2018,2019\nPeru,fish,all,1,2\nPeru,tin,all,4,8\n"
    result = warehouse.load_trade(write_source(text), unit="EUR", dry_run=True)
    assert [(row["year"], row["total"]) for row in result.rows] == [(2018, 5000), (2019, 10_000)]
    parts = {row["part"]: (row["value"], row["from"]) for row in next(iter(result.tables.values()))}
    assert parts["location"] == ("column 'place'", "file")
    assert (parts["currency"], parts["scale"]) == (("EUR", "user"), ("1,000", "file: title"))
    assert parts["not read"][0] == "sex"
    assert not warehouse.path.exists()


def test_dry_run_of_gdp_leaves_an_existing_warehouse_unchanged(balassa, write_source):
    path = write_source("country,2019\nPeru,7000\nChile,15000")
    balassa.run("load", "gdp", path, "--no-build")
    before = balassa.path.read_bytes()
    assert "15000" in balassa.run("load", "gdp", path, "--series", "other", "--dry-run")
    assert balassa.path.read_bytes() == before
