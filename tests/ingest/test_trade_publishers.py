"""Each trade publisher's layout, on invented numbers."""

import pytest
from harness import raises_refusal
from ingest.helpers import format_csv, get_exports, read_trade, write_zip

BACI_ROWS = [
    list("tijkvq"),
    [2020, 842, 251, 10121, 1.5, "   NA"],
    [2020, 842, 490, 10121, 2.25, 1],
    [2020, 490, 842, 870321, 4, 1],
    [2020, 276, 842, 870321, 8, 1],
    [2020, 280, 842, 870321, 16, 1],
]
BACI_EXPORTS = {
    (2020, "DEU", "870321"): 24e3,
    (2020, "TWN", "870321"): 4e3,
    (2020, "USA", "010121"): 3750,
}
BACI_FILES = {
    "BACI_HS17_Y2020_V202501.csv": BACI_ROWS,
    "country_codes_V202501.csv": [
        ["country_code", "country_name", "country_iso2", "country_iso3"],
        [842, "USA", "US", "USA"],
        [490, "Other Asia, nes", "", "S19"],
        [276, "Germany", "DE", "DEU"],
        [280, "Fed. Rep. of Germany (...1990)", "DE", "DEU"],
    ],
    "product_codes_HS17_V202501.csv": [
        ["code", "description"],
        [10121, "Steeds"],
        [870321, "Cars"],
    ],
}


def summarize_trade(rows):
    assert rows.unit == "US dollars"
    return rows.report.default_name, rows.classification, get_exports(rows)


def test_baci_is_read_from_a_zip_a_directory_or_single_files(tmp_path, write_source):
    paths = [write_source(rows, f"release/{name}") for name, rows in BACI_FILES.items()]
    archive = write_zip(tmp_path / "b.zip", {**BACI_FILES, "Readme.txt": "t: year, i: exporter"})
    for sources in ([archive], [tmp_path / "release"], paths):
        rows = read_trade(*sources)
        assert summarize_trade(rows) == ("baci", "HS17 6-digit", BACI_EXPORTS)
        assert [product.name for product in rows.products] == ["Steeds", "Cars"]
        assert (rows.report.rows_kept, rows.report.notices) == (5, [])
    assert get_exports(read_trade(paths[0])) == BACI_EXPORTS
    with raises_refusal("no_value_table", paths[2].name):
        read_trade(paths[2])


@pytest.mark.parametrize(
    ("header", "classification"),
    [
        ("country_id,country_iso3_code,product_id,product_hs92_code", "HS92 4-digit"),
        ("location_id,location_code,product_id,hs_product_code", "HS 4-digit"),
    ],
)
def test_atlas_keeps_unclassified_goods_and_excludes_services(write_source, header, classification):
    lines = [f"276,DEU,650,{code},2020,5,9" for code in ("101", "XXXX", "ict")]
    path = write_source("\n".join([f"{header},year,export_value,import_value", *lines]))
    expected = {(2020, "DEU", "0101"): 5, (2020, "DEU", "XXXX"): 5}
    assert summarize_trade(read_trade(path)) == ("atlas", classification, expected)


@pytest.mark.parametrize(
    ("header", "line_ending"),
    [
        (
            "Classification,Year,Period,Trade Flow,Reporter Code,Reporter,Partner Code,Partner,"
            "Mode of Transport Code,Commodity Code,Trade Value (US$)",
            "\n",
        ),
        (
            "classificationCode,refYear,period,flowDesc,reporterCode,reporterDesc,partnerCode,"
            "partnerDesc,motCode,cmdCode,primaryValue",
            ",\n",
        ),
    ],
)
def test_comtrade_uses_each_total_or_the_sum_of_its_parts(write_source, header, line_ending):
    world, france, japan = (0, "World"), (251, "France"), (392, "Japan")
    records = [
        (2020, "Export", world, 0, "0101", 100),
        (2020, "Export", world, 1000, "0101", 60),
        (2020, "Export", france, 0, "0101", 30),
        (2020, "Export", france, 0, "8703", 1),
        (2020, "Export", france, 1000, "8703", 1),
        (2020, "Export", japan, 1000, "8703", 2),
        (2020, "Export", japan, 2100, "8703", 4),
        (2020, "Export", world, 0, "TOTAL", 107),
        (2020, "Import", world, 0, "0101", 55),
        (2020, "Re-Export", world, 0, "0101", 5),
        (202001, "Export", world, 0, "0101", 8),
    ]
    lines = [
        ["H5", 2020, period, flow, 842, "USA", *partner, *fields]
        for period, flow, partner, *fields in records
    ]
    body = format_csv(lines).replace("\n", line_ending)
    rows = read_trade(write_source(f"{header}\n{body}"))
    expected = {(2020, "USA", "0101"): 100, (2020, "USA", "8703"): 7}
    assert summarize_trade(rows) == ("comtrade", "HS17 4-digit", expected)
    assert rows.report.rows_kept == 4


def format_wits(nomenclature):
    header = "Nomenclature,ReporterISO3,ProductCode,ReporterName,PartnerISO3,PartnerName,Year,"
    lines = [
        f"{nomenclature},ROM,{code},Romania,WLD, World,1997,Export,1.5" for code in (101, 8703)
    ]
    return "\n".join([header + "TradeFlowName,TradeValue in 1000 USD", *lines])


def test_wits_is_scaled_and_gives_its_revision(write_source):
    expected = {(1997, "ROU", "0101"): 1500, (1997, "ROU", "8703"): 1500}
    rows = read_trade(write_source(format_wits("H1")))
    assert summarize_trade(rows) == ("wits", "HS96 4-digit", expected)


def test_unknown_nomenclature_is_refused(write_source):
    with raises_refusal("no_usable_rows", "classification 'B4'"):
        read_trade(write_source(format_wits("B4")))


def test_mixed_classifications_are_refused(write_source):
    paths = write_source(format_wits("H1")), write_source(format_wits("S3"), "u.csv")
    with raises_refusal("mixed_classifications", "HS96", "SITC Rev.3"):
        read_trade(*paths)


def test_oec_section_prefixes_are_removed(write_source):
    header = ["Country ID", "Country", "HS4 ID", "HS4", "Trade Value"]
    lines = [["afago", "Angola", 10101, "Horses", 1], ["afago", "Angola", 178703, "Cars", 2]]
    rows = read_trade(write_source([header, *lines]), year=2020)
    expected = {(2020, "AGO", "0101"): 1, (2020, "AGO", "8703"): 2}
    assert summarize_trade(rows) == ("oec", "HS 4-digit", expected)
    assert [product.name for product in rows.products] == ["Horses", "Cars"]


def test_oec_sections_keep_their_ids(write_source):
    header = "Country ID,Country,Section ID,Section,Trade Value"
    path = write_source(f"{header}\nsaper,Peru,2,Plants,3\nsaper,Peru,15,Ores,8")
    rows = read_trade(path, year=2020)
    assert summarize_trade(rows) == (
        "oec",
        "labels",
        {(2020, "PER", "15"): 8, (2020, "PER", "2"): 3},
    )


def test_atlas_counts_exports_to_undeclared_partners(write_source):
    header = "country_iso3_code,partner_iso3_code,product_hs92_code,year,export_value,import_value"
    lines = [
        f"PER,{partner},{code},2020,{value},50"
        for partner, value in (("CHL", 1), ("ANS", 2))
        for code in ("260300", "710812")
    ]
    rows = read_trade(write_source("\n".join([header, *lines])))
    assert get_exports(rows) == {(2020, "PER", "260300"): 3, (2020, "PER", "710812"): 3}


def test_faostat_reads_export_values_by_area_and_item_name(write_source):
    header = (
        "Domain,Area Code (M49),Area,Element Code,Element,Item Code (CPC),Item,Year,Unit,Value,Flag"
    )
    elements = ["1,Export Value", "2,Export Quantity", "3,Import Value"]
    lines = [
        f"Livestock,604,Peru,{element},{item},2020,{unit},{value},A"
        for element, unit, value in zip(
            elements, ("1000 USD", "Head", "1000 USD"), (3, 50, 700), strict=True
        )
        for item in ("21,Llamas", "211,Alpacas")
    ]
    rows = read_trade(write_source("\n".join([header, *lines])))
    expected = {(2020, "PER", "Alpacas"): 3000, (2020, "PER", "Llamas"): 3000}
    assert summarize_trade(rows) == ("faostat", "labels", expected)
