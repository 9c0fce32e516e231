"""Tables in other languages, partial years, merged cells and total rows."""

import pytest
from harness import raises_refusal
from ingest.helpers import (
    get_exports,
    join_notices,
    read_gdp,
    read_trade,
    read_with_suggestions,
)

VALUES = {("North", "tea"): 10, ("North", "tin"): 25, ("South", "tea"): 40, ("South", "tin"): 7}
KEY_HEADER = "year,region,product"
ROW = "2020,{labels},{value}"


@pytest.fixture
def write_table(write_source):
    """Write one row for each of `VALUES` and `templates`. North's values sum to 35."""

    def write_rows(header, *templates, footer=""):
        lines = [
            template.format(
                labels=f"{region},{product}", region=region, product=product, value=value
            )
            for (region, product), value in VALUES.items()
            for template in templates
        ]
        return write_source("\n".join([header, *lines, footer]))

    return write_rows


def sum_north_by_year(rows):
    totals = {}
    for (year, region, _), value in get_exports(rows).items():
        totals[year] = totals.get(year, 0) + value * (region == "North")
    return totals


@pytest.mark.parametrize(
    ("header", "templates", "total"),
    [
        ("Jahr,Land,Ware,Einfuhr: Wert,Ausfuhr in Tsd. EUR", ["2020,{labels},1,{value}"], 35e3),
        (
            "año,provincia,sector,miles de euros,flujo",
            [ROW + ",Exportación", ROW + "1,Importación"],
            35e3,
        ),
        ("Rok,Województwo,Sekcja,Wartość,Jednostka miary", [ROW + ",tys. zł"], 35e3),
        ("年份,地区,行业,出口额(万美元)", [ROW], 35e4),
        (f"{KEY_HEADER},þúsund EUR", [ROW], 35e3),
        (f"{KEY_HEADER},Montant (M€)", [ROW], 35e6),
        (f"{KEY_HEADER},value (US$ mil)", [ROW], 35e3),
        (f"{KEY_HEADER},Customs value ($US)", [ROW], 35),
        ("REF_DATE,GEO,DGUID,Kind of work,VALUE", ["2020,{region},id{labels},{value}"], 35),
        (
            ",,2020,2020,2021,2021\nregion,product,Exports,Imports,Exports,Imports",
            ["{labels},{value},1,,2"],
            35,
        ),
        (
            "region,product,2020,,2021,\n,,Weight (kg),USD,Weight (kg),USD",
            ["{labels},1,{value},2,"],
            35,
        ),
        (f"{KEY_HEADER},value,period", [ROW + ",Jan-Dec", "2021,{labels},3,Jan-Jun"], 35),
        (f"{KEY_HEADER},value,half", [ROW + ",H1", ROW + ",H2", "2021,{labels},3,H1"], 70),
        (f"{KEY_HEADER},exports year to date,month", ["2020,{labels},3,11", ROW + ",12"], 35),
    ],
)
def test_first_suggestions_give_the_expected_total(write_table, header, templates, total):
    rows = read_with_suggestions(write_table(header, *templates))
    assert sum_north_by_year(rows) == {2020: total}


@pytest.mark.parametrize(
    ("header", "template", "footer", "code"),
    [
        (f"{KEY_HEADER},value,flujo", ROW + ",Importación", "", "not_exports"),
        (
            f"{KEY_HEADER},value",
            ROW,
            "Note: figures are imports in thousands of euros.",
            "other_flow_in_note",
        ),
        ("Vuosi,Maakunta,Toimiala,Tuonti", ROW, "", "no_amount_column"),
    ],
)
def test_imports_are_refused_in_any_language(write_table, header, template, footer, code):
    with raises_refusal(code, "imports"):
        read_trade(write_table(header, template, footer=footer))


def test_sum_excludes_a_partial_year(write_table):
    path = write_table(f"{KEY_HEADER},value,period", ROW + ",Jan-Dec", "2021,{labels},3,Jan-Jun")
    assert sum_north_by_year(read_trade(path, sum="period")) == {2020: 35}


def test_partial_year_cannot_join_a_dataset_of_full_years(warehouse, write_table):
    for fiscal_year in ("2018-19", "2019-20"):
        path = write_table(f"region,product,{fiscal_year}", "{labels},{value}")
        warehouse.load_trade(path, dataset="d", no_build=True)
    for header, template, options, months in [
        ("region,product,2020-21 (Apr-Sep)", "{labels},{value}", {}, "Apr-Sep"),
        (f"{KEY_HEADER},value,month", ROW + ",1", {"sum": "month"}, "Jan-Jan"),
        (f"{KEY_HEADER},value,quarter", ROW + ",Q2", {"where": "quarter=Q2"}, "Apr-Jun"),
    ]:
        path = write_table(header, template)
        with raises_refusal("incompatible_load", "measure", f"values ({months})"):
            warehouse.load_trade(path, dataset="d", no_build=True, **options)


@pytest.mark.parametrize(
    "note", ["Note: 2021 is January to June.", "* Jan-Jun", "2021 covers the first six months"]
)
def test_footnote_marks_a_partial_year(write_table, note):
    rows = read_trade(write_table("region,product,2020,2021*", "{labels},{value},3", footer=note))
    assert sum_north_by_year(rows) == {2020: 35}
    assert rows.report.excluded_row_counts["2021 covers only Jan-Jun"] == 4


def test_merged_cells_require_the_fill_option(write_source):
    path = write_source("region,product,2020\nNorth,a,1\n,b,2\nSouth,a,4\n,b,8\n")
    with raises_refusal("merged_cells", "fill=['region']"):
        read_trade(path)
    assert sum_north_by_year(read_with_suggestions(path)) == {2020: 3}


def test_keep_retains_rows_detected_as_totals(write_table, write_source):
    path = write_table(f"{KEY_HEADER},value", ROW, "2020,{region},Total,3")
    assert sum_north_by_year(read_trade(path, keep="total")) == {2020: 38}
    lines = [
        f"2020,{region},{product},{size * factor}"
        for region, size in (("AT1", 90), ("AT11", 40), ("AT12", 50))
        for product, factor in (("C", 3), ("C10", 1), ("C11", 2))
    ]
    path = write_source("\n".join([f"{KEY_HEADER},value", *lines]))
    assert (len(read_trade(path).value), len(read_trade(path, keep=["AT1", "C"]).value)) == (4, 9)


def test_report_compares_a_total_with_its_parts(write_table):
    path = write_table(f"{KEY_HEADER},value", ROW, "2020,{region},Total,50")
    expected = "82.0% of the rows 'Total'. The widest gap is North in 2020: 35 of 50"
    assert expected in join_notices(read_trade(path))
    assert get_exports(read_trade(path, remainder=True))[2020, "North", "unclassified"] == 15


def test_product_level_is_refused_for_wto_groups(write_source):
    path = write_source("year,region,TO,AG,MI,MA\n2020,FRA,9,2,3,4")
    with raises_refusal("level_not_applicable", "product_level=None"):
        read_trade(path, product_level=1)


def test_unlabelled_total_gdp_is_distinguished_from_gdp_per_capita(write_source):
    template = "country,year,gdp\nKEN,2019,{}\nISL,2019,{}\nUGA,2019,{}\nEST,2019,{}"
    with raises_refusal("values_resemble_total_gdp", "'gdp'"):
        read_gdp(write_source(template.format(100_000, 24_700, 35_000, 31_000)))
    assert len(read_gdp(write_source(template.format(1970, 68_000, 820, 23_400))).value) == 4


def test_location_with_unreported_months_loses_that_year(write_source):
    """A small location that has no exports in those months keeps the year."""
    reported_months = {"North": range(1, 13), "Late": range(1, 8), "Small": (3, 9)}
    records = [
        [year, region, product, 1, month]
        for year in (2020, 2021)
        for region, months in reported_months.items()
        for month in (range(1, 13) if (year, region) == (2020, "Late") else months)
        for product in (["tea"] if region == "Small" else ["tea", "tin", "wool"])
    ]
    path = write_source([["year", "region", "product", "value", "month"], *records])
    rows = read_trade(path, sum="month")
    tea = {key[:2]: value for key, value in get_exports(rows).items() if key[2] == "tea"}
    assert tea == {
        **{(year, "North"): 12 for year in (2020, 2021)},
        **{(year, "Small"): 2 for year in (2020, 2021)},
        (2020, "Late"): 12,
    }
    assert rows.report.excluded_row_counts == {"year that lacks a month": 21}
    assert "Late in 2021" in join_notices(rows)
