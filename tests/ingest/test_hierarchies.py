"""Hierarchical products and locations load at one level, and flat tables load in full."""

import numpy as np
import pytest
from harness import assert_refusal, raises_refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.helpers import (
    LONG_HEADER,
    get_exports,
    get_series,
    join_notices,
    parse_suggested_commands,
    read_gdp,
    read_population,
    read_trade,
    run_command,
    sum_by_location,
    write_file,
)

REGIONS = ["North", "South", "East", "West", "Coast", "Hills"]


def generate_values(seed, label_count, cell_count=6):
    return np.random.default_rng(seed).integers(100, 1000, (label_count, cell_count)).astype(float)


def read_values(directory, values, role="product", **options):
    """Read a long table in which each key of `values` is a label of `role`. NaN omits a row."""
    rows = [LONG_HEADER]
    for index, cells in enumerate(zip(*values.values(), strict=True)):
        for label, value in zip(values, cells, strict=True):
            labels = (f"other{index}", label) if role == "product" else (label, f"other{index}")
            rows += [] if np.isnan(value) else [[2020, *labels, value]]
    return read_trade(write_file(directory / "t.csv", rows), **options)


def generate_tree_values(tree):
    """Map each label of the nested `tree`, in preorder, to values. A parent sums its children."""
    leaf_values, values = iter(generate_values(1, 30)), {}

    def sum_branch(branch):
        for label, children in branch.items():
            values[label] = 0
            values[label] = sum_branch(children) if children else next(leaf_values)
        return sum(values[label] for label in branch)

    sum_branch(tree if isinstance(tree, dict) else dict.fromkeys(tree))
    return values


def build_tree(**children):
    """Return a two-level tree. Each keyword is a parent, and `|` separates its children."""
    return {
        parent: dict.fromkeys(labels.split("|")) if labels else None
        for parent, labels in children.items()
    }


def get_codes(rows, role="product"):
    return {item.code for item in getattr(rows, f"{role}s")}


@pytest.mark.parametrize(
    ("role", "children"),
    [
        ("product", {"C": "C10|C11", "G": "G45|G46", "F": ""}),
        ("product", {"C": "10|11|33", "D": "35", "F": "41|42"}),
        ("product", {"11----": "111///|112///", "31----": "311///|336///", "22----": ""}),
        ("product", {"31-33": "311|321|336", "44-45": "441|454", "23": "236"}),
        ("product", {"01.1": "01.11|01.12", "10.5": "10.51"}),
        ("product", {"C10-C12": "C10|C11|C12", "M_N": "M|N", "NRP": ""}),
        ("product", {"09 Drinks": "0901 Coffee|0902 Tea", "85 Electrical": "8501 Motors"}),
        ("product", {"Food (1)": "Fish (11)|Meat (12)", "Metals (2)": "Tin (21)"}),
        ("product", {"Private": "  Farms|  Mines", "Trade": "  Shops", "Government": ""}),
        ("product", {"Private": "Farms|Mines", "Trade": "Shops", "Public": "Army|Schools"}),
        ("product", {"M69-M71": "M69_M70|M71", "M72": ""}),
        ("product", {"NAICS 11 Farms": "NAICS 111 Crops|NAICS 112 Stock", "NAICS 22": "NAICS 221"}),
        ("product", {"120": "1200", "110": "1101|1102"}),
        ("location", {"CY0": "CY00", "EE0": "EE00"}),
        ("location", {"AT1": "AT11|AT12", "BE1": "BE10", "DEA": "DEA1|DEA2", "LU0": ""}),
        ("location", {"UKC North East": "UKC1 Tees|UKC2 Tyne", "UKN Ulster": "UKN0 Ulster"}),
        ("location", {"06000": "06001|06003", "10000": "10001", "12000": "12001|12003"}),
        ("location", {"Upland": "Ash|Birch|Cedar", "Lowland": "Dill|Elm"}),
    ],
)
def test_each_level_counts_every_value_once(tmp_path, role, children):
    values = generate_tree_values(build_tree(**children))
    finest = {
        leaf.strip()
        for parent, labels in children.items()
        for leaf in (labels or parent).split("|")
    }
    for options, expected in (({}, finest), ({f"{role}_level": 1}, {*children})):
        rows = read_values(tmp_path, values, role, **options)
        assert get_codes(rows, role) == expected
        assert rows.value.sum() == sum(values[parent].sum() for parent in children)
        assert f"--{role}-level {options.get(f'{role}_level', 2)} (kept)" in join_notices(rows)


def test_report_gives_the_coverage_of_the_level(tmp_path):
    values = generate_tree_values(build_tree(C="C10|C11", G="G45|G46"))
    share = 1 - values["C11"][0] / (values["C"] + values["G"]).sum()
    values["C11"][0] = np.nan
    rows = read_values(tmp_path, values)
    assert f"covers {share:.1%} of its parents' value" in join_notices(rows)
    assert {exclusion.product.code for exclusion in rows.report.exclusions} == {"C", "G"}


def test_addenda_and_of_which_rows_belong_to_no_level(tmp_path):
    values = generate_tree_values(build_tree(Private=" Farms| Mines", Public=" Army| Schools"))
    values["Farms and schools"] = values[" Farms"] + values[" Schools"]
    assert get_codes(read_values(tmp_path, values, product_level=1)) == {"Private", "Public"}
    assert get_codes(read_values(tmp_path, values)) == {"Farms", "Mines", "Army", "Schools"}
    values = generate_tree_values(["A", "B-E", "F"])
    for part in ("C", "of which: cars"):
        assert get_codes(read_values(tmp_path, values | {part: values["B-E"] * 0.8})) == {*values}


def test_nested_subtotals_are_detected_by_value(tmp_path):
    manufacturing = {"Made": build_tree(Durable="Cars|Ships", Light="Food|Cloth"), "Farms": None}
    values = generate_tree_values(
        {"Goods": manufacturing, "Services": dict.fromkeys(["Banks", "Shops"])}
    )
    for level, product_count in ((1, 2), (2, 4), (3, 5), (4, 7)):
        rows = read_values(tmp_path, values, product_level=level)
        assert len(rows.products) == product_count
        assert rows.value.sum() == (values["Goods"] + values["Services"]).sum()


def test_parent_is_kept_in_a_year_without_its_children(tmp_path):
    cells = {(2020, "C"): 5, (2020, "C10"): 2, (2020, "C11"): 3, (2020, "F"): 1}
    cells |= {(2021, "C"): 7, (2021, "F"): 1}
    records = [[year, "North", code, value] for (year, code), value in cells.items()]
    rows = read_trade(
        write_file(tmp_path / "t.csv", [LONG_HEADER, *records, [2020, "South", "C", 1]])
    )
    assert {key[::2] for key in get_exports(rows)} == {*cells} - {(2020, "C")}
    assert "South in 2020" in join_notices(rows)


def test_hs_keeps_a_chapter_that_has_no_headings(tmp_path):
    values = generate_tree_values(build_tree(**{"09": "0901|0902", "27": "", "87": "8703"}))
    for options in ({}, {"product_level": 2}, {"digits": 4}):
        rows = read_values(tmp_path, values, classification="HS92", **options)
        assert get_codes(rows) == {"0901", "0902", "27", "8703"}


@pytest.mark.parametrize(
    ("labels", "options", "code"),
    [
        (("C", "C10", "G", "G45"), {}, "level_choice_required"),
        (("C", "C10", "G", "G45"), {"product_level": 3}, "level_not_found"),
        (("09", "0901", "87", "8703"), {"classification": "HS"}, "level_choice_required"),
        (
            ("09", "0901", "87", "8703"),
            {"classification": "HS", "digits": 3},
            "invalid_rollup_digits",
        ),
    ],
)
def test_each_suggested_level_loads(tmp_path, labels, options, code):
    values = dict(zip(labels, generate_values(2, 4) * [[50], [1], [50], [1]], strict=True))
    with raises_refusal(code) as caught:
        read_values(tmp_path, values, **options)
    assert caught.value.cures
    for suggestion in caught.value.cures:
        merged = options | suggestion.options
        if new_options := {name: value for name, value in merged.items() if value is not None}:
            rows = read_values(tmp_path, values, **new_options)
            assert get_codes(rows) in ({*labels[::2]}, {*labels[1::2]})


def test_suggested_level_command_runs_as_printed(balassa, write_source):
    rows = [
        [2020, region, code, 90 // len(code) ** 2] for region in "NS" for code in ("C", "C10", "F")
    ]
    output = balassa.run_refused("load", "trade", write_source([LONG_HEADER, *rows]), "--no-build")
    assert_refusal(output, "level_choice_required", "--product-level")
    run_command(parse_suggested_commands(output)[0])
    assert balassa.fetch_column("select product from products order by 1") == ["C", "F"]


@pytest.mark.parametrize("name", ["good{}", "P{}", "{}", "RG{}", "Place {}"])
@pytest.mark.parametrize("role", ["product", "location"])
def test_numbered_labels_in_order_of_size_do_not_nest(tmp_path, name, role):
    sizes = 1 / np.arange(1, 14)[:, None] ** 2
    matrix = np.round(99 * sizes * generate_values(3, 13))
    values = {name.format(number): row for number, row in enumerate(matrix, 1)}
    assert get_codes(read_values(tmp_path, values, role), role) == {*values}


def test_region_that_equals_a_sum_in_few_cells_is_kept(tmp_path):
    values = dict(zip(REGIONS, generate_values(4, 6), strict=True))
    values["Capital"] = (values["Coast"] + values["Hills"]) * [1, 1, 1.2, 1.1, 1.4, 1.3]
    assert get_codes(read_values(tmp_path, values, "location"), "location") == {*values}


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10**6),
    role=st.sampled_from(["product", "location"]),
    shape=st.tuples(st.integers(5, 14), st.integers(8, 14)),
    names=st.permutations(["Summe", "Group A", "Ensemble", "All of these", "Z9", "Industry", "00"]),
    is_shuffled=st.booleans(),
)
def test_subtotals_are_excluded_under_any_name(tmp_path, seed, role, shape, names, is_shuffled):
    random = np.random.default_rng(seed)
    table = np.round(1e4 * random.lognormal(size=shape) * random.lognormal(size=(shape[0], 1)))
    parts = random.choice(shape[0], random.integers(2, shape[0] - 1), replace=False)
    sums = {names[0]: table[parts].sum(axis=0), names[1]: table.sum(axis=0)}
    table[random.integers(shape[0]), random.integers(shape[1])] = np.nan
    flat = {f"item{number}": row for number, row in enumerate(table)}
    nested = [*(flat | dict([*sums.items()][: 1 + seed % 2])).items()]
    nested = [nested[index] for index in random.permutation(len(nested))] if is_shuffled else nested
    expected = read_values(tmp_path, flat, role)
    assert get_codes(expected, role) == {*flat}
    assert get_exports(read_values(tmp_path, dict(nested), role)) == get_exports(expected)


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ("UK|TLC|TLC1|TLC2|TLM|TLM5|TLZ", {}, "TLC1|TLC2|TLM5"),
        ("UK|TLC|TLC1|TLC2|TLM|TLM5", {"location_level": 1}, "GBR"),
        ("AT|AT1|AT2|FR|FRA|FR1|EU27_2020|EA19", {}, "AT1|AT2|FR1|FRA"),
        ("AT|AT1|AT2|FR|FRA|FR1|EU27_2020|EA19", {"location_level": 1}, "AUT|FRA"),
        ("United States|Georgia|Florida|Southeast", {}, "Florida|Georgia"),
        ("Germany|Berlin|Bremen|Bavaria", {}, "Bavaria|Berlin|Bremen"),
        ("England|London|North East|Wales", {}, "London|North East|Wales"),
        ("England|Scotland|Wales", {}, "England|Scotland|Wales"),
        ("China|China, mainland|France|OECDE", {}, "CHN|FRA"),
        ("36|360|276|Atlantis|840|250|392|124|484|380|724", {}, None),
        ("4013|40131|40133|1001|6037|48201|36061", {}, None),
        ("36|40|48", {}, "36|40|48"),
    ],
)
def test_gdp_per_capita_keeps_one_level_of_locations(tmp_path, labels, options, expected):
    records = [[label, 2020, 900 + index] for index, label in enumerate(labels.split("|"))]
    path = write_file(tmp_path / "g.csv", [["geo", "year", "gdp_per_capita"], *records])
    rows = read_gdp(path, **options)
    assert len(rows.locations) == (expected or labels).count("|") + 1
    assert not expected or get_codes(rows, "location") == {*expected.split("|")}


@pytest.mark.parametrize(
    ("role", "total", "parts"),
    [
        ("product", "------", ["21----", "48----", "72----"]),
        ("product", "All activities combined", ["Farms", "Mines", "Shops", "Banks"]),
        ("location", "Austria", ["Tyrol", "Styria", "Carinthia", "Salzburg"]),
    ],
)
def test_total_is_excluded_despite_a_suppressed_cell(tmp_path, role, total, parts):
    values = generate_tree_values({total: dict.fromkeys(parts)})
    values[parts[0]][0] = np.nan
    assert get_codes(read_values(tmp_path, values, role), role) == {*parts}


def test_naics_total_code_is_excluded_from_a_table_too_small_to_show_sums(tmp_path):
    rows = [LONG_HEADER] + [
        [2020, state, code, value]
        for state, values in {"Maine": (9, 4, 5), "Ohio": (30, 10, 20)}.items()
        for code, value in zip(("------", "21----", "48----"), values, strict=True)
    ]
    exports = get_exports(read_trade(write_file(tmp_path / "jobs.csv", rows)))
    assert sum(exports.values()) == 39


@pytest.mark.parametrize(
    ("country", "values", "options", "expected_total"),
    [
        ("Austria", (60, 150), {}, 180),
        ("Austria", (60, 170), {"total": "Austria"}, 180),
        ("Georgia", (60, 170), {"keep": "Georgia"}, 410),
        ("Georgia", (20, 150), {}, 350),
    ],
)
def test_country_in_a_small_table_is_excluded_only_if_it_is_the_total(
    tmp_path, country, values, options, expected_total
):
    locations = {country: values, "Tyrol": (10, 40), "Styria": (20, 50), "Carinthia": ("", 60)}
    rows = [LONG_HEADER] + [
        [2020, location, product, value]
        for location, pair in locations.items()
        for product, value in zip(("farms", "shops"), pair, strict=True)
    ]
    path = write_file(tmp_path / "jobs.csv", rows)
    assert read_trade(path, **options).value.sum() == expected_total
    if options:
        with raises_refusal("possible_total", country):
            read_trade(path)


def test_population_total_is_excluded(tmp_path):
    values = generate_tree_values({"Realm": dict.fromkeys(REGIONS)})
    rows = [["region", *range(2000, 2006)], *([name, *row] for name, row in values.items())]
    assert get_codes(read_population(write_file(tmp_path / "p.csv", rows)), "location") == {
        *REGIONS
    }


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("8703.1|901.11|2709", "090111|270900|870310"),
        ("8703.0|8703.1|8703.23|2709.0", "270900|870310|870323"),
        ("87.03|1.01|87.1", "0101|8703|8710"),
        ("0901 Coffee|8703 - Cars", "0901|8703"),
    ],
)
def test_hs_codes_altered_by_spreadsheets_are_normalized(tmp_path, labels, expected):
    values = {label: [1.0] for label in labels.split("|")}
    assert get_codes(read_values(tmp_path, values, classification="HS")) == {*expected.split("|")}


COMTRADE_HEADER = "refYear,reporterCode,flowCode,flowDesc,partnerCode,cmdCode,primaryValue"


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        (
            COMTRADE_HEADER,
            "2020,276,X,,842,{},1|2020,276,X,,899,{},2|2020,975,X,,0,{},9",
            {"DEU": 3},
        ),
        (
            COMTRADE_HEADER,
            "2020,276,X,,0,{},5|2020,276,DX,,0,{},4|2020,404,DX,,0,{},1|2020,404,RX,,0,{},2",
            {"DEU": 5, "KEN": 3},
        ),
        (
            "year,reporter,partner,hs4,value",
            "2020,FRA,INT_EU28,{},1|2020,FRA,EXT_EU28,{},2|2020,FRA,US,{},2|2020,USA,FR,{},7",
            {"FRA": 3, "USA": 7},
        ),
    ],
)
def test_partners_and_flows_count_once(tmp_path, header, rows, expected):
    lines = [row.format(code) for row in rows.split("|") for code in ("2709", "8703")]
    exports = get_exports(read_trade(write_file(tmp_path / "t.csv", "\n".join([header, *lines]))))
    assert {key[1]: value for key, value in exports.items() if key[2] == "8703"} == expected


def test_atlas_sectors_and_industry_codes_are_not_read_as_hs(tmp_path):
    header = "country_iso3_code,product_hs92_code,year,export_value\n"
    rows = read_trade(write_file(tmp_path / "a.csv", header + "DEU,7,2020,1\nDEU,0,2020,2"))
    assert [(product.code, product.name) for product in rows.products] == [
        ("0", "Textiles"),
        ("7", "Machinery"),
    ]
    assert (
        read_values(tmp_path, generate_tree_values(["1101", "6201", "8510"])).classification
        == "labels"
    )


def test_reporter_in_two_revisions_requires_a_choice(tmp_path):
    rows = "2022,276,X,H6,851713,5\n2022,276,X,H5,851712,5\n2022,276,X,H6,270900,3\n"
    header = "refYear,reporterCode,flowCode,classificationCode,cmdCode,primaryValue\n"
    path = write_file(tmp_path / "t.csv", header + rows + "2022,276,X,H5,270900,4\n")
    with raises_refusal("duplicate_revisions", "Germany", 2022, "HS17", "HS22") as caught:
        read_trade(path)
    results = [read_trade(path, **suggestion.options) for suggestion in caught.value.cures]
    assert [(rows.classification, rows.value.sum()) for rows in results] == [
        ("HS17 6-digit", 9),
        ("HS22 6-digit", 8),
    ]


@pytest.mark.parametrize("label", ["L{:04}", "R{:03}", "{:05}"])
@pytest.mark.parametrize("numbers", [range(1, 1201), range(100, 125), range(1, 900, 3)])
def test_numbered_regions_that_end_in_a_zero_keep_their_gdp(tmp_path, label, numbers):
    values = np.random.default_rng(0).integers(20_000, 40_000, len(numbers)).tolist()
    rows = [
        [2020, label.format(number), value] for number, value in zip(numbers, values, strict=True)
    ]
    path = write_file(tmp_path / "regions.csv", [["year", "region", "gdp_per_capita"], *rows])
    assert sorted(get_series(read_gdp(path)).values()) == sorted(values)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("state,tea,tin|32,1,2|56,4,8", {"32": 3, "56": 12}),
        (
            "geo,tea,tin|EL,1,2|XI,4,8|PT,3,3|ES,5,5|EU27_2020,70,90|EA20,60,80",
            {"GRC": 3, "XI": 12, "PRT": 6, "ESP": 10},
        ),
        ('area,tea,tin|"China, mainland",1,2|China,4,8|Peru,3,3', {"CHN": 3, "PER": 6}),
    ],
    ids=["FIPS codes", "EU aggregates", "mainland China"],
)
def test_aggregates_are_excluded_and_other_labels_are_kept(write_source, lines, expected):
    rows = read_trade(write_source(lines.replace("|", "\n")), year=2020)
    assert sum_by_location(rows) == expected
