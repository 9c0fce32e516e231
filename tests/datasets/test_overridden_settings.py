"""A user's settings are restored when the override that replaced them ends."""

from worlds import (
    COUNTRIES,
    assert_frames_close,
    generate_hs_trade,
    read_indexed,
    relabel_as_regions,
)

from balassa import Warehouse

ROWS = generate_hs_trade((2019, 2020))


def test_reference_overrides_choices_until_it_is_removed():
    warehouse = Warehouse()
    warehouse.load_trade(ROWS, dataset="w")
    chosen = {"presence": "smooth", "window": 2, "complex_end": "Region GHA"}
    warehouse.load_trade(relabel_as_regions(ROWS, COUNTRIES), dataset="r", **chosen)
    before, settings = read_indexed(warehouse, "eci", "r"), warehouse.table("datasets")
    notices = " ".join(warehouse.build(dataset="r", reference="w").notices)
    assert all(f"--{name.replace('_', '-')} " in notices for name in chosen)
    assert_frames_close(read_indexed(warehouse, "rca", "r"), read_indexed(warehouse, "rca", "w"))
    warehouse.build(dataset="r", reference="none")
    assert warehouse.table("datasets").equals(settings)
    assert_frames_close(read_indexed(warehouse, "eci", "r"), before)

    warehouse.build(dataset="r", reference="w")
    warehouse.build(dataset="r", reference="none", window=1)
    assert warehouse.table("datasets", dataset="r").window_years.item() == 1


def test_presence_is_restored_with_the_amounts():
    warehouse = Warehouse()
    warehouse.load_trade(ROWS, dataset="w", presence="smooth", no_build=True)
    warehouse.derive("child", no_build=True)
    rca = warehouse.query("select year, location, product, rca from rca where dataset = 'w'")
    warehouse.load_trade(rca, dataset="w", replace=True, no_build=True)
    assert [*warehouse.table("datasets").presence] == ["given", "given"]
    warehouse.drop(load=2)
    assert [*warehouse.table("datasets").presence] == ["smooth", "smooth"]


def test_location_settings_follow_changes_to_an_alias():
    label, warehouse = "Kenyaa Rep", Warehouse()
    rows = generate_hs_trade().replace({"KEN": label})
    warehouse.alias(label, keep=True)
    warehouse.load_trade(rows, dataset="unranked", unranked=[label])
    warehouse.derive("ranked", unranked="none", ranked=[label, *COUNTRIES[:7]])
    warehouse.derive("end", source="unranked", unranked="none", complex_end=label)

    def read_scores():
        eci = warehouse.table("eci").replace({"KEN": label})
        return eci.set_index(["dataset", "location"]).sort_index()[["eci"]]

    before = read_scores()
    assert before.eci["unranked"].isna().sum() == 1
    warehouse.alias(label, "KEN")
    assert warehouse.table("datasets", dataset="end").complex_end.item() == "KEN"
    assert_frames_close(read_scores(), before)
    warehouse.alias(label, keep=True)
    assert warehouse.table("datasets", dataset="end").complex_end.item() == label
    assert_frames_close(read_scores(), before)
