"""Statistical offices' layouts, with invented values."""

import pytest
from harness import raises_refusal
from ingest.helpers import (
    get_exports,
    get_series,
    join_notices,
    read_gdp,
    read_population,
    read_trade,
    write_workbook,
)


@pytest.fixture
def write_lines(write_source):
    return lambda *lines: write_source("\n".join(lines))


def test_eurostat_packed_key_and_flags_are_parsed(write_lines):
    lines = [
        f"A,THS,{industry},{age},AT13\t{value} u\t: c"
        for age in ("Y15-24", "Y15-64")
        for industry, value in (("A", 1.125), ("C", 2))
    ]
    path = write_lines("freq,unit,nace_r2,age,geo\\TIME_PERIOD\t2015 \t2016 ", *lines)
    with raises_refusal("unresolved_breakdown", "'age' (Y15-24, Y15-64)"):
        read_trade(path)
    exports = get_exports(read_trade(path, where="age=Y15-64"))
    assert exports == {(2015, "AT13", "A"): 1125, (2015, "AT13", "C"): 2000}


def test_eurostat_sdmx_defaults_to_chained_volumes_per_capita(write_lines):
    units = {"CLV10_EUR_HAB": 3e4, "CP_EUR_HAB": 4e4, "CLV_PCH_PRE_HAB": 2, "CP_MEUR": 9e5}
    lines = [f"ESTAT:X(1.0),A,{unit},B1GQ,AT,2020,{value}," for unit, value in units.items()]
    rows = read_gdp(
        write_lines("DATAFLOW,freq,unit,na_item,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG", *lines)
    )
    assert (get_series(rows), rows.value_unit.prices) == ({(2020, "AUT"): 3e4}, "constant")


def test_sdmx_cells_may_hold_a_code_and_a_label(write_lines):
    header = "DATAFLOW,REF_AREA: Area,ACTIVITY: Activity,MEASURE: Measure,TIME_PERIOD: Time,"
    lines = [
        f"OECD:X,FRA: France,{activity},EMP: Employment,2020,{value},3: Thousands"
        for activity, value in (("A: Farms", 5), ("C: Works", 7), ("_T: Total", 12))
    ]
    rows = read_trade(write_lines(header + "OBS_VALUE,UNIT_MULT: Multiplier", *lines))
    assert get_exports(rows) == {(2020, "FRA", "A"): 5000, (2020, "FRA", "C"): 7000}
    assert (rows.measure, rows.products[0].name) == ("employment", "Farms")


def test_imf_portal_series_are_identified_by_code(write_lines):
    series = [("NGDPRPPPPC", "", 9000), ("PPPPC", "", 9500), ("NGDPRPC", "", 4e5)]
    lines = [
        f"IMF.RES:WEO(9.0.0),{code}.{indicator}.A,{name},Long name,{scale},{value},{value}"
        for code, name in (("DEU", "Germany"), ("G603", "Sub-Saharan Africa (SSA)"))
        for indicator, scale, value in [*series, ("LP", "Millions", 20)]
    ]
    path = write_lines("DATASET,SERIES_CODE,COUNTRY,INDICATOR,SCALE,2024,2030", *lines)
    rows = read_gdp(path)
    assert (set(rows.value), rows.release_year, len(rows.locations)) == ({9000}, 2025, 1)
    assert read_gdp(path, column="PPPPC").value_unit.prices == "current"
    with raises_refusal("unsuitable_indicator", "national currency"):
        read_gdp(path, column="NGDPRPC")
    assert set(read_population(path).value) == {20e6}


def test_bea_gives_scaled_gdp_without_the_total(write_lines):
    values = {"All industry total": 7, " Farms": 3, " Mines": 4, " Mills": "(D)"}
    lines = [
        f'1,Ohio,SAGDP2N,1,"{industry}",Millions of current dollars,{value}'
        for industry, value in values.items()
    ]
    header = "GeoFIPS,GeoName,TableName,LineCode,Description,Unit,2020"
    rows = read_trade(write_lines(header, *lines, "Note: x"))
    assert (rows.value.sum(), rows.measure, rows.value_unit.prices) == (7e6, "GDP", "current")


def test_comex_stat_requires_sum_and_its_imports_are_refused(write_lines):
    header = "CO_ANO;CO_MES;SH4;SG_UF_MUN;VL_FOB"
    lines = ["2021;01;0901;MG;5", "2021;02;0901;MG;5", "2021;02;1201;SP;1"]
    path = write_lines(header, *lines)
    with raises_refusal("subannual_data", "sum=['CO_MES']"):
        read_trade(path)
    assert get_exports(read_trade(path, sum="CO_MES"))[2021, "MG", "0901"] == 10
    with raises_refusal("no_usable_rows", "imports"):
        read_trade(write_lines(header + ";VL_FRETE", *lines), sum="CO_MES")


def test_comex_stat_sums_8_digit_codes_and_ignores_quantities(write_lines):
    header = "CO_ANO;CO_MES;CO_NCM;CO_UNID;CO_PAIS;SG_UF_NCM;QT_ESTAT;KG_LIQUIDO;VL_FOB"
    lines = ["2020;01;17011400;10;063;PE;70;70;1", "2020;01;17011400;10;589;PE;90;90;2"]
    path = write_lines(header, *lines, "2020;02;08045020;10;063;BA;30;30;4")
    rows = read_trade(path, sum=["CO_MES", "CO_PAIS"])
    assert get_exports(rows) == {(2020, "BA", "08045020"): 4, (2020, "PE", "17011400"): 3}


@pytest.mark.parametrize(
    ("column", "cell", "release_year"),
    [("COUNTRY_UPDATE_DATE", "3/14/2022", 2022), ("LATEST_ACTUAL_ANNUAL_DATA", "2022", 2023)],
)
def test_imf_sdmx_gives_its_release_year(write_lines, column, cell, release_year):
    header = f"DATAFLOW,COUNTRY,INDICATOR,FREQUENCY,TIME_PERIOD,OBS_VALUE,SCALE,{column}"
    lines = [
        f"IMF.RES:WEO(9.0.0),{code},NGDPRPPPPC,A,2021,700,0,{cell}" for code in ("PER", "G205")
    ]
    rows = read_gdp(write_lines(header, *lines))
    assert (get_series(rows), rows.release_year) == ({(2021, "PER"): 700}, release_year)


def test_imf_portal_notes_may_span_lines(write_lines):
    header = "SERIES_CODE,COUNTRY.ID,COUNTRY,INDICATOR.ID,INDICATOR,METHODOLOGY_NOTES"
    line = 'PER.NGDPRPPPPC.A,PER,Peru,NGDPRPPPPC,"Long name, ICP benchmark 2017","a,\nb",2021,700'
    rows = read_gdp(write_lines(f"{header},LATEST_ACTUAL_ANNUAL_DATA,2020", line))
    assert (get_series(rows), rows.value_unit.prices) == ({(2020, "PER"): 700}, "constant")
    assert "ICP benchmark 2017" in rows.measure


def test_sdmx_label_columns_identify_the_indicator(write_lines):
    header = "STRUCTURE,FREQ,FREQ_LABEL,REF_AREA,REF_AREA_LABEL,INDICATOR,INDICATOR_LABEL,"
    header += "TIME_PERIOD,OBS_VALUE,UNIT_MULT,UNIT_MULT_LABEL"
    line = "datastructure,A,Annual,PER,Peru,X_1,{},2020,7,3,Thousands"
    rows = read_gdp(write_lines(header, line.format("GDP per capita (constant 2015 US$)")))
    assert get_series(rows) == {(2020, "PER"): 7000}
    with raises_refusal("unsuitable_indicator", "Life expectancy"):
        read_gdp(write_lines(header, line.format("Life expectancy (years)")))


def test_ons_workbook_gives_real_gdp_per_capita_at_one_level(tmp_path):
    def build_sheet(title, factor):
        regions = [("UK", "UK", "United Kingdom", 30), ("ITL1", "TLL", "Wales", 25)]
        regions += [("ITL2", "TLL1", "Westshire", 20), ("ITL2", "TLL2", "Eastshire", 28)]
        rows = [[*labels, value * factor, value * factor + 1] for *labels, value in regions]
        return [[title], ["ITL", "ITL code", "Region name", "n2019", "n2020"], *rows]

    sheets = {
        "Information": [["Regional accounts"], ["One line of prose"]],
        "Contents": [["Table Number", "Table name"], ["Table 1", "Totals"], ["Table 2", "Volumes"]],
        "Table 1": build_sheet("GDP at current prices, pounds million", 70),
        "Table 2": build_sheet("Chained volume GDP per head, pounds", 1000),
    }
    path = write_workbook(tmp_path / "ons.xlsx", sheets)
    rows = read_gdp(path)
    names = {location.code: location.name for location in rows.locations}
    assert names == {"TLL1": "Westshire", "TLL2": "Eastshire"}
    assert get_series(rows)[2019, "TLL1"] == 20_000
    assert (rows.value_unit.currency, rows.value_unit.prices) == ("GBP", "constant")
    assert "Table 1" in join_notices(rows)
    national = read_gdp(path, table="Table 2", location_level=1)
    assert get_series(national) == {(2019, "GBR"): 30_000, (2020, "GBR"): 30_001}


@pytest.mark.parametrize(
    "lines",
    [
        [
            "A survey of jobs,,,,",
            "Date       :,2018,,,",
            "measure    :,Count,,,",
            ",,,,",
            "Industry,UKL1 Westshire,,UKL2 Eastshire,",
            ",,,,",
            "0210 : Forests,10,,20,",
            "0311 : Fleets,40,,0,",
            ",,,,",
            ",Values are rounded.,,,",
        ],
        [
            "Year,Industry,UKL1 Westshire,UKL2 Eastshire",
            "2018,0210 : Forests,10,20",
            "2018,0311 : Fleets,40,0",
        ],
    ],
    ids=["preamble and spacer columns", "year column"],
)
def test_nomis_has_a_column_for_each_region(write_lines, lines):
    rows = read_trade(write_lines(*lines))
    assert [location.code for location in rows.locations] == ["UKL1 Westshire", "UKL2 Eastshire"]
    assert (set(rows.year), rows.value.tolist()) == ({2018}, [10, 40, 20, 0])
    assert rows.classification == "labels"
