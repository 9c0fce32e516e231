"""The layers of sql/, and which packages may read the private schema."""

import re
from collections import Counter
from pathlib import Path

import pytest

import balassa
from balassa.core.assets import SQL_DIRECTORY

LAYERS = ("staging", "intermediate", "public")
VIEW_FILES = {layer: sorted((SQL_DIRECTORY / layer).rglob("*.sql")) for layer in LAYERS}


def list_relation_names(layer):
    schema = "" if layer == "public" else "_store."
    return {schema + path.stem for path in VIEW_FILES[layer]}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_no_view_reads_a_later_layer(layer):
    later_names = set().union(*map(list_relation_names, LAYERS[LAYERS.index(layer) + 1 :]))
    for path in VIEW_FILES[layer]:
        sql = re.sub(r"--.*", "", path.read_text(encoding="utf-8"))
        references = set(re.findall(r"\b(?:from|join)\s+([\w.]+)", sql))
        local_names = set(re.findall(r"(\w+) as \(", sql))
        assert not (references - local_names) & later_names, path


def test_step_names_are_unique():
    counts = Counter(path.stem for path in (SQL_DIRECTORY / "steps").rglob("*.sql"))
    assert set(counts.values()) == {1}


@pytest.mark.parametrize("package", ["report", "export", "explorer", "api", "cli"])
def test_package_above_queries_reads_no_private_relation(package):
    paths = list(Path(balassa.__file__).with_name(package).rglob("*.py"))
    assert paths
    assert [path.name for path in paths if "_store." in path.read_text(encoding="utf-8")] == []
