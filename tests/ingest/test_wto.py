"""The WTO's layouts, and the separation of its nested groups."""

import numpy as np
import pytest
from harness import raises_refusal
from hypothesis import given
from hypothesis import strategies as st
from ingest.helpers import LONG_HEADER, get_exports, read_trade

from balassa.reference.wto_groups import load_group_hierarchy, separate_groups

EXPORTS_INDICATOR = "Merchandise exports by product group – annual"
GROUPS = {"TO": 100, "AG": 20, "MI": 30, "MA": 45, "MATE": 5}
BULK_HEADER = "Indicator,ReporterISO3A,Reporter,Partner,ProductCode,Unit,Year,Value"
PORTAL_HEADER = (
    "Indicator,Reporting Economy ISO3A Code,Reporting Economy,Partner Economy,"
    "Product/Sector Code,Unit,Year,Value"
)
BLANK = np.nan


def build_wide_rows(reports, indicator=EXPORTS_INDICATOR):
    return [
        ["Indicator", f"  {indicator} (Million US dollar)"],
        [],
        ["Reporting Economy", "Product/Sector", "Partner Economy", "2020"],
        *(
            [name, f"SI3_AGG - {group} - {load_group_hierarchy()[group].name}", "World", value]
            for name, values in reports.items()
            for group, value in values.items()
        ),
    ]


def build_long_rows(header):
    return [header.split(",")] + [
        [indicator, "CHT", "Chinese Taipei", partner, group, "Million US dollar", 2020, value]
        for indicator in (EXPORTS_INDICATOR, EXPORTS_INDICATOR.replace("exports", "imports"))
        for partner in ("World", "European Union")
        for group, value in GROUPS.items()
    ]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("wide.xlsx", build_wide_rows({"Chinese Taipei": GROUPS, "World": GROUPS})),
        ("wide.csv", build_wide_rows({"Chinese Taipei": GROUPS, "G-20": GROUPS})),
        ("bulk.csv", build_long_rows(BULK_HEADER)),
        ("portal.csv", build_long_rows(PORTAL_HEADER)),
    ],
)
def test_every_layout_gives_the_reported_groups_in_dollars(write_source, name, table):
    rows = read_trade(write_source(table, name, encoding="cp1252"))
    expected = {(2020, "TWN", group): 1e6 * value for group, value in GROUPS.items()}
    assert get_exports(rows) == expected
    metadata = rows.is_nested, rows.classification, rows.unit, rows.report.default_name
    assert metadata == (True, "WTO product groups", "US dollars", "wto")


def test_value_equal_to_its_year_is_not_a_repeated_header(write_source):
    rows = read_trade(write_source(build_wide_rows({"Peru": {"AG": 2020, "MA": 2020}})))
    assert set(get_exports(rows).values()) == {2020e6}


def test_generic_table_of_wto_groups_is_nested(write_source):
    table = [LONG_HEADER, *([2020, "DEU", *item] for item in GROUPS.items())]
    assert read_trade(write_source(table)).is_nested


def test_report_without_its_title_requires_the_flow_option(write_source):
    path = write_source(build_wide_rows({"Peru": GROUPS})[2:])
    with raises_refusal("missing_flow", "flow='exports'"):
        read_trade(path)
    assert get_exports(read_trade(path, flow="exports"))[2020, "PER", "TO"] == 100e6


@pytest.mark.parametrize(
    ("indicator", "reason"),
    [
        ("Merchandise imports by product group – annual", "imports"),
        ("Total merchandise exports - monthly", "monthly"),
        ("HS MFN - Simple average ad valorem duty", "tariffs"),
        ("Commercial services exports by sector", "services"),
    ],
)
def test_other_indicator_is_refused_alone_or_with_a_valid_file(write_source, indicator, reason):
    path = write_source(build_wide_rows({"Peru": GROUPS}, indicator))
    for sources in ([path], [write_source(build_wide_rows({"Chile": GROUPS}), "u.csv"), path]):
        with raises_refusal("no_usable_rows", reason):
            read_trade(*sources)


def test_report_of_totals_only_is_refused(write_source):
    with raises_refusal("no_usable_rows", "total only"):
        read_trade(write_source(build_wide_rows({"Peru": {"TO": 1}})))


def test_incomplete_location_years_are_excluded_with_a_reason(write_source):
    reports = {
        "Peru": {**GROUPS, "TO": 76},
        "Mali": {"TO": 5},
        "Chad": {**GROUPS, "MI": ""},
        "Togo": {**GROUPS, "TO": 75},
        "Niger": {**GROUPS, "TO": ""},
    }
    rows = read_trade(write_source(build_wide_rows(reports)))
    assert [location.code for location in rows.locations] == ["PER"]
    reasons = {
        exclusion.location.code: exclusion.reason
        for exclusion in rows.report.exclusions
        if exclusion.year
    }
    assert [reasons[code][:5] for code in ("MLI", "TCD", "TGO")] == ["total", "lacks", "its m"]
    assert "lacks a total" in reasons["NER"]


def test_year_of_totals_only_is_excluded_with_a_reason(write_source):
    header, *records = build_long_rows(PORTAL_HEADER)
    totals = [[*record[:-2], 2021, 120] for record in records if "TO" in record]
    rows = read_trade(write_source([header, *records, *totals]))
    assert set(rows.year) == {2020}
    [exclusion] = rows.report.exclusions
    assert (exclusion.year, exclusion.location.code, exclusion.reason) == (
        2021,
        "TWN",
        "total only",
    )


def test_load_gives_disjoint_named_groups(warehouse, write_source):
    warehouse.load_trade(write_source(build_wide_rows({"Peru": GROUPS})), no_build=True)
    values = warehouse.table("exports").set_index("product_name").value
    assert (values.sum(), values["Textiles"], values["Other manufactures"]) == (100e6, 5e6, 40e6)


def test_superseded_reporter_fills_gaps_and_is_not_summed(write_source):
    reports = {"Germany, Federal Republic of": GROUPS, "Germany": {"TO": 110}}
    exports = get_exports(read_trade(write_source(build_wide_rows(reports))))
    assert (exports[2020, "DEU", "TO"], exports[2020, "DEU", "AG"]) == (110e6, 20e6)


def separate_rows(groups, *rows):
    result = separate_groups(np.array(rows, dtype=float), groups.split())
    codes = [product.code for product in result.products]
    return dict(zip(codes, result.values.T.tolist(), strict=True)), result


def test_remainder_skips_blank_groups_and_is_floored_at_zero():
    complete = [10, 6, 2]
    values, result = separate_rows("MA MACH MACHPH", complete, complete, [10, BLANK, 2], [5, 6, 7])
    assert values == {"MACHPH": [2, 2, 2, 7], "MACH_OTHER": [4, 4, 0, 0], "MA_OTHER": [4, 4, 8, 0]}
    assert (result.products[1].name, result.products[1].sector) == (
        "Other chemicals",
        "Manufactures",
    )


def test_rarely_reported_group_is_merged_into_its_parent():
    values, result = separate_rows("MA MACH MACHPH", [10, 6, 2], [10, 6, 2], [10, BLANK, 2])
    assert values == {"MACHPH": [2, 2, 2], "MA_OTHER": [8, 8, 8]}
    assert [exclusion.product.code for exclusion in result.exclusions] == ["MACH"]


def test_office_equipment_is_ignored_only_if_all_three_parts_are_reported():
    values, _ = separate_rows("MAMT MAMTOF MAMTOTEP MAMTOTTL MAMTOTIC", [10, 7, 1, 2, 3])
    assert (values["MAMT_OTHER"], len(values)) == ([4], 4)
    values, _ = separate_rows("MAMT MAMTOF MAMTOTEP MAMTOTTL", [10, 7, 1, 2])
    assert (values["MAMT_OTHER"], values["MAMTOF_OTHER"]) == ([3], [4])


@given(seed=st.integers(0, 10**6), blank_share=st.sampled_from([0, 0.1, 0.3, 0.9]))
def test_separated_groups_sum_to_the_total_with_any_blanks(seed, blank_share):
    random, groups = np.random.default_rng(seed), list(load_group_hierarchy())
    values = random.integers(0, 100, (12, len(groups))).astype(float)
    for column in range(len(groups) - 1, 0, -1):
        values[:, groups.index(load_group_hierarchy()[groups[column]].parent)] += values[:, column]
    values[:, 1:][random.random((12, len(groups) - 1)) < blank_share] = BLANK
    assert separate_groups(values, groups).values.sum(axis=1).tolist() == values[:, 0].tolist()
