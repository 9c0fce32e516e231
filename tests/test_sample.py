"""The generated sample that the tests share."""

import csv
import runpy

import pycountry
import pytest
from generated import SAMPLE

from balassa.reference.location_resolver import find_country


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(SAMPLE / "generate.py"))


def read_cells(path):
    def parse_cell(cell):
        digits = cell.replace(",", "")
        return float(digits) if digits.replace(".", "").isdigit() else cell

    with path.open(encoding="utf-8", newline="") as file:
        return [parse_cell(cell) for row in csv.reader(file) for cell in row]


# Platforms differ in the last bits of exp and log, which can change a value's last digit.
@pytest.mark.parametrize(
    ("name", "precision"), [("exports.csv", 1), ("gdp.csv", 0.01), ("population.csv", 1)]
)
def test_committed_files_equal_the_generator_output(generator, tmp_path, name, precision):
    generator["write_sample"](tmp_path)
    assert read_cells(SAMPLE / name) == pytest.approx(
        read_cells(tmp_path / name), abs=1.5 * precision
    )


def test_no_economy_has_the_name_of_a_real_location(generator):
    regions = {region.name for region in pycountry.subdivisions}
    assert not [name for name in generator["ECONOMIES"] if find_country(name) or name in regions]
