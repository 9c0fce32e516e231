"""A load asks where a word, a row or a column may change the totals, and its suggestions load."""

import numpy as np
import pandas as pd
import pytest
from harness import raises_refusal
from ingest.helpers import (
    LONG_HEADER,
    get_exports,
    join_notices,
    parse_suggested_commands,
    read_gdp,
    read_population,
    read_trade,
    read_with_suggestions,
    run_command,
)

from balassa import RefusedError
from balassa.ingest.hierarchies.outlines import extract_code, nest_by_prefix


def format_table(header, title=""):
    return f"{title}year,country,product,{header}\n2020,FRA,tea,1\n2020,FRA,tin,2\n"


def write_matrix(write_source, values):
    """Write a row for each product in `values`, which maps it to its value in each region."""
    rows = [
        [2020, f"Region {chr(97 + index)}", product, value]
        for product, cells in values.items()
        for index, value in enumerate(cells)
    ]
    return write_source([LONG_HEADER, *rows])


def generate_values(labels, region_count=12):
    cells = np.random.default_rng(1).integers(100, 9000, (len(labels), region_count))
    return dict(zip(labels, cells, strict=True))


@pytest.mark.parametrize("header", ["value_thd", "value_1000", "Value (1000)"])
def test_abbreviated_scale_is_applied(write_source, header):
    assert read_trade(write_source(format_table(header))).value.sum() == 3000


def test_unknown_word_in_the_value_header_asks(write_source):
    path = write_source(format_table("value_xq"))
    with raises_refusal("unknown_value_header", "'xq'") as caught:
        read_trade(path)
    totals = [read_trade(path, **cure.options).value.sum() for cure in caught.value.cures]
    assert totals == [3, 3e3, 3e6]
    assert read_trade(path, columns={"value": "value_xq"}).value.sum() == 3


@pytest.mark.parametrize(
    ("header", "title", "code"),
    [
        ("imp_val", "", "not_exports"),
        ("cif_value", "", "not_exports"),
        ("value", "Purchases from abroad\n", "unknown_title"),
    ],
)
def test_possible_imports_do_not_replace_exports(balassa, write_source, header, title, code):
    options = "--dataset", "d", "--no-build"
    balassa.run(
        "load", "trade", write_source(format_table("export_value") + "2020,FRA,oil,4"), *options
    )
    output = balassa.run_refused(
        "load", "trade", write_source(format_table(header, title)), *options
    )
    assert output.code == code
    run_command(parse_suggested_commands(output)[0])
    totals = balassa.fetch_rows(
        "select dataset = 'd', sum(value) from exports group by 1 order by 1"
    )
    assert totals == [(False, 3), (True, 7)]


def test_understood_title_joins_exports(warehouse, write_source):
    warehouse.load_trade(write_source(format_table("exports")), dataset="d", no_build=True)
    text = format_table("value", "Annual data by country\n").replace("FRA", "DEU")
    warehouse.load_trade(write_source(text), dataset="d", no_build=True)
    assert warehouse.query("select sum(value) from exports").iloc[0, 0] == 6


@pytest.mark.parametrize("codes", [("EXPO", "IMPO"), ("2", "1")])
def test_no_suggestion_sums_a_flow(write_source, codes):
    rows = [
        [2020, "DEU", product, value, flow, partner]
        for flow, value in zip(codes, (1, 100), strict=True)
        for partner in ("USA", "KOR")
        for product in ("tea", "tin")
    ]
    path = write_source([[*LONG_HEADER, "FLW", "PAR"], *rows])
    with pytest.raises(RefusedError, match="FLW") as caught:
        read_trade(path)
    totals = [read_trade(path, **cure.options).value.sum() for cure in caught.value.cures]
    assert totals[0] == 4
    assert not any("FLW" in cure.options.get("sum", ()) for cure in caught.value.cures)


def test_at_most_five_suggestions_answer_every_question(write_source):
    rows = [
        ["Peru", product, 2020, "1.234", f"kind {number}"]
        for number in range(7)
        for product in ("tea", "tin")
    ]
    text = "\n".join(
        ";".join(map(str, row)) for row in [["who", "what", "year", "value", "x"], *rows]
    )
    path = write_source(text)
    with raises_refusal("unidentified_columns") as caught:
        read_trade(path)
    assert len(caught.value.cures) == 5
    for suggestion in caught.value.cures:
        assert {"columns", "decimal"} <= suggestion.options.keys()
        assert len(read_trade(path, **suggestion.options).value)


def test_message_says_what_stops_the_best_suggestion_if_none_loads(write_source):
    path = write_source("who,what,value\nPeru,tea,1\nPeru,tin,2\nChile,tea,3")
    with raises_refusal("unidentified_columns", "location=who,product=what", "--year") as caught:
        read_trade(path)
    assert not caught.value.cures


def test_row_that_exceeds_all_others_everywhere_asks(write_source):
    values = generate_values(["tea", "tin", "oil", "wool", "fish"], 6)
    path = write_matrix(
        write_source, values | {"Merchandise": sum(values.values()) + [900, 4e3] * 3}
    )
    with raises_refusal("possible_total", "'Merchandise'"):
        read_trade(path)
    assert read_with_suggestions(path).value.sum() == sum(values.values()).sum()
    assert len(read_trade(path, keep="Merchandise").products) == 6


def test_subtotals_are_found_in_a_table_sorted_by_name_and_claim_no_coverage(write_source):
    names = [f"good {a}{b}" for a in "abcdefgh" for b in "vwxyz"]
    values = generate_values(names)
    sectors = {f"Sector {i}": sum(values[name] for name in names[i::8]) for i in range(8)}
    rows = read_trade(write_matrix(write_source, sectors | values))
    assert [product.code for product in rows.products] == names
    assert "covers" not in join_notices(rows)


def test_sector_names_are_a_level(write_source):
    values = generate_values([f"good {number}x" for number in range(40)], 2)
    names = ["Agriculture", "Chemicals", "Machinery", "Metals", "Textiles"]
    sectors = {name: sum([*values.values()][i::5]) for i, name in enumerate(names)}
    path = write_matrix(write_source, sectors | values)
    assert {product.code for product in read_trade(path).products} == {*values}
    assert [product.code for product in read_trade(path, product_level=1).products] == names


def test_total_is_recognised_by_the_name_beside_its_code(write_source):
    lines = ['0,"Total, all industries",9', "111,Crops,4", "112,Animals,2"]
    text = "\n".join(["Area,NAICS,NAICS Title,2020", *(f"North,{line}" for line in lines)])
    rows = read_trade(write_source(text))
    assert (rows.value.sum(), rows.products[0].name) == (6, "Crops")


@pytest.mark.parametrize(
    "sections",
    [
        {"J": "58 61 63", "K": "64 66", "L": "68", "M": "69 75"},
        {"J": "58 60", "K": "61 63", "L": "64 66", "M": "68", "N": "69 75"},
    ],
    ids=["Rev. 2", "Rev. 2.1"],
)
def test_nace_sections_of_either_revision_hold_their_divisions(write_source, sections):
    values = generate_values(" ".join(sections.values()).split())
    totals = {name: sum(map(values.get, codes.split())) for name, codes in sections.items()}
    rows = read_trade(write_matrix(write_source, values | totals))
    assert {product.code for product in rows.products} == {*values}
    assert "covers 100.0%" in join_notices(rows)


def test_two_classifications_in_one_column_ask(write_source):
    values = {"Broad: Total": [9, 12], "Broad: a": [4, 5], "Broad: b": [5, 7]}
    values |= {"Fine: c": [1, 3], "Fine: d": [2, 8], "Fine: e": [6, 1]}
    path = write_matrix(write_source, values)
    with raises_refusal("products_exceed_total", "200%"):
        read_trade(path)
    assert read_with_suggestions(path).value.sum() == 21


def test_unread_column_of_levels_asks(write_source):
    lines = ["Upland,State,2020,50000", "Ash,County,2020,40000", "Elm,County,2020,60000"]
    path = write_source("\n".join(["Area,Type,Year,GDP per capita", *lines]))
    with raises_refusal("unread_level_column", "'Type'") as caught:
        read_gdp(path)
    assert read_gdp(path, **caught.value.cures[0].options).value.tolist() == [40_000, 60_000]


def test_country_among_regions_asks_in_gdp_per_capita(write_source):
    path = write_source("regio,2020\nNederland,50000\nNoord,40000\nOost,45000\nZuid,60000")
    with raises_refusal("possible_total", "total=['Nederland']"):
        read_gdp(path)
    assert len(read_gdp(path, total="Nederland").locations) == 3


def test_population_in_millions_without_a_scale_asks(write_source):
    path = write_source("country,year,pop\nDEU,2020,83\nPER,2020,33\nKEN,2020,52")
    with raises_refusal("implausible_population") as caught:
        read_population(path)
    assert read_population(path, **caught.value.cures[0].options).value.sum() == 168e6


def test_value_beside_its_conversion_to_dollars_asks(write_source):
    text = "year,country,product,Value,ValueUSD\n2020,CHL,a,800,1\n2020,CHL,b,1600,2"
    with raises_refusal("ambiguous_column_role", "'ValueUSD'"):
        read_trade(write_source(text))
    assert read_with_suggestions(write_source(text)).value.sum() == 3


@pytest.mark.parametrize("step", [1, -1])
def test_most_frequent_spelling_names_a_label(write_source, step):
    rows = [[2018, "NORTH", "CLOTH", 1], [2018, "north", "tea", 2]]
    rows += [[year, "north", "cloth", 3] for year in (2019, 2020)]
    exports = get_exports(read_trade(write_source([LONG_HEADER, *rows[::step]])))
    assert {key[1:] for key in exports} == {("north", "cloth"), ("north", "tea")}


def test_first_word_that_many_labels_share_is_no_code():
    labels = [f"{word} x{number}" for word in ("R", "R1") for number in range(500)]
    assert not nest_by_prefix([extract_code(label) for label in labels])


def test_bilateral_columns_are_not_locations(write_source):
    header = "year,product,Kenya exports to Uganda,Kenya exports to world"
    with raises_refusal("unidentified_columns"):
        read_trade(write_source(f"{header}\n2020,tea,1,5\n2020,tin,2,7"))


def test_product_whose_name_ends_in_total_is_not_dropped(write_source):
    values = {"Total": [90, 70], "Rice": [11, 7], "Coffee total": [20, 30], "Maize": [14, 3]}
    path = write_matrix(write_source, values)
    with raises_refusal("possible_total"):
        read_trade(path)
    assert read_trade(path, keep="Coffee total").value.sum() == 85


def test_numbers_on_two_lines_of_an_html_cell_are_not_joined(write_source):
    rows = [LONG_HEADER, [2020, "FRA", "tea", "12<br>345"], [2020, "FRA", "tin", 6]]
    lines = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    with raises_refusal("non_numeric_value"):
        read_trade(write_source(f"<table>{''.join(lines)}</table>", "t.html"))


@pytest.mark.parametrize(
    "text",
    [
        "country,year,indicator,value\nFRA,2020,Insurance,1\nFRA,2020,Software,2",
        "country,month,product,value\nFRA,2020-01,tea,1\nFRA,2020-02,tin,2",
    ],
)
def test_first_suggestion_finds_products_and_years_under_other_headers(write_source, text):
    path = write_source(text)
    with pytest.raises(RefusedError) as caught:
        read_trade(path)
    rows = read_trade(path, **caught.value.cures[0].options)
    assert (len(rows.products), rows.value.sum(), {*rows.year}) == (2, 3, {2020})


def test_scale_in_a_stata_variable_label_is_asked_about(tmp_path):
    frame = pd.DataFrame({"iso3": "FRA", "product": ["tea", "tin"], "exp2021": [1, 2]})
    labels = {"exp2021": "Exports 2021, thousand USD"}
    frame.to_stata(path := tmp_path / "t.dta", write_index=False, variable_labels=labels)
    with pytest.raises(RefusedError) as caught:
        read_trade(path)
    assert read_trade(path, **caught.value.cures[0].options).value.sum() == 3000


@pytest.mark.parametrize(
    ("value", "code"), [("1.234", "ambiguous_decimal_mark"), ("12o4", "non_numeric_value")]
)
def test_doubtful_value_below_a_blank_row_is_not_a_note(write_source, value, code):
    text = f"country;product;2019;2020\nFRA;tea;1;2\nFRA;tin;3;4\n;;;\nPER;tin;{value};{value}"
    with raises_refusal(code):
        read_trade(write_source(text))


def test_lone_product_whose_name_ends_in_total_is_not_dropped(write_source):
    values = {"Rice": [11, 7], "Coffee total": [20, 3], "Maize": [14, 30]}
    assert read_trade(write_matrix(write_source, values)).value.sum() == 85


def test_partner_group_without_its_members_is_not_dropped(write_source):
    lines = ["EU27,tea,10", "USA,tea,5", "EU27,tin,20", "USA,tin,1"]
    header = "year,country,partner,product,value"
    path = write_source("\n".join([header, *(f"2020,CHL,{line}" for line in lines)]))
    with raises_refusal("partner_group_without_members"):
        read_trade(path)
    assert read_trade(path, keep="EU27").value.sum() == 36
    assert read_trade(path, total="EU27").value.sum() == 6
