"""A product list covers the same goods after conversion to another revision or level."""

import shlex

import pytest
from harness import assert_refusal, raises_refusal
from relations import find_differences, read_results
from worlds import (
    COUNTRIES,
    assert_frames_close,
    generate_hs_trade,
    read_indexed,
    relabel_as_regions,
)

from balassa import Warehouse

ROWS = generate_hs_trade().replace({"product": {"0102": "8525"}})


@pytest.mark.parametrize(
    ("member", "code", "change"),
    [
        ("8517", "8517", {"to": "HS92"}),
        ("2709", "2709", {"digits": 2}),
        ("*709", "2709", {"digits": 2}),
        ("8517", "8517", {"to": "HS07", "digits": 2}),
    ],
)
def test_filter_equals_loading_without_the_listed_goods(member, code, change):
    warehouse, kept = Warehouse(), ROWS[ROWS["product"] != code]
    options = {"classification": "HS22", "no_build": True}
    warehouse.load_trade(ROWS, dataset="all", without_products=[member], **options)
    warehouse.load_trade(kept, dataset="kept", **options)
    notices = warehouse.derive("actual", source="all", **change).notices
    assert "replaces the list" not in " ".join(notices)
    warehouse.derive("expected", source="kept", no_build=True, **change)
    warehouse.load_trade(
        relabel_as_regions(ROWS, COUNTRIES), dataset="r", reference="actual", **options
    )
    for relation in ("exports", "rca"):
        expected = read_indexed(warehouse, relation, "expected")
        assert_frames_close(read_indexed(warehouse, relation, "actual"), expected)
        assert_frames_close(read_indexed(warehouse, relation, "r"), expected)
    exclusions = warehouse.query(
        "from exclusions where dataset = 'actual' and reason like '%--with%'"
    )
    assert [label[-4:] for label in exclusions["product"]] == [code]

    warehouse.build(dataset="actual", without_products="none")
    assert warehouse.table("exports", dataset="actual").value.sum() == pytest.approx(
        ROWS.value.sum()
    )
    assert set(warehouse.table("eci", dataset="actual").version) == {2}


def test_rows_of_an_earlier_revision_are_refused_with_a_suggestion(balassa):
    balassa.load_trade(ROWS, "--classification", "HS22", "--without-products", "2709,8517")
    load_hs92 = (
        "load",
        "trade",
        balassa.write_csv(generate_hs_trade((2019,))),
        "--classification",
        "HS92",
    )
    load_hs92 += ("--dataset", "trade", "--allow-missing-products")
    refusal = balassa.run_refused(*load_hs92)
    assert_refusal(refusal, "filter_revision_too_late", "leaves out HS22:8517,", "HS92")
    balassa.run(*shlex.split(refusal.splitlines()[-1])[1:])
    total = "select sum(value) from exports where year = 2020"
    before = balassa.fetch_value(total)
    balassa.run(*load_hs92)
    assert balassa.fetch_value(total) == pytest.approx(before)
    assert not {"2709", "8517"} & {*balassa.fetch_column("select product from exports")}


def test_script_keeps_the_revision_of_a_list(balassa):
    balassa.load_trade(ROWS, "--classification", "HS22", "--without-products", "8517")
    balassa.run("derive", "old", "--to", "HS92")
    before, script = read_results(balassa.path), balassa.run("history", "--script")
    balassa.path.unlink()
    for line in script.splitlines()[1:]:
        balassa.run(*shlex.split(line)[1:])
    assert find_differences(read_results(balassa.path), before) == {}


def test_a_chapter_is_unclassified_only_if_all_of_it_is():
    warehouse = Warehouse()
    options = {"unclassified": ["2709", "3004"], "classification": "HS92", "no_build": True}
    warehouse.load_trade(ROWS, dataset="w", **options)
    assert "only where all of it" in " ".join(warehouse.derive("chapters", digits=2).notices)
    chapters = warehouse.table("products", dataset="chapters")
    assert [*chapters["product"][~chapters.is_classified]] == ["30"]


def test_filter_before_conversion_must_match_that_of_the_reference():
    warehouse, regions = Warehouse(), relabel_as_regions(ROWS, COUNTRIES)
    options = {"classification": "HS92", "no_build": True}
    warehouse.load_trade(ROWS, dataset="world", **options)
    warehouse.derive("chapters", digits=2, no_build=True)
    options |= {"dataset": "regions", "reference": "chapters"}
    with raises_refusal("filter_not_in_reference", "2709", "'chapters'"):
        warehouse.load_trade(regions, without_products="2709", **options)
    warehouse.derive("chapters", source="world", digits=2, without_products="2709", no_build=True)
    with raises_refusal("reference_filter_too_fine", "2709", "'regions'"):
        warehouse.load_trade(regions, digits=2, **options)
