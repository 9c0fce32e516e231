"""A replaced export or report is never readable more widely than the file that it replaces."""

import os
import shutil
import stat
import struct
import sys
from pathlib import Path

import pytest
from harness import CliHarness, assert_refusal, generate_trade

from balassa.export import csv_parquet
from balassa.io.atomic_write import write_atomically

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
requires_root = pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="needs to assign an arbitrary group"
)
PARQUET_PATH = Path("export/exports.parquet")


@pytest.fixture(scope="module")
def warehouse_path(tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("permissions"))
    balassa.load_trade(generate_trade(1, years=(2019, 2020)))
    return balassa.path


@pytest.fixture(autouse=True)
def balassa(balassa, warehouse_path, monkeypatch):
    shutil.copyfile(warehouse_path, balassa.path)
    monkeypatch.chdir(balassa.directory)
    monkeypatch.setattr(csv_parquet, "MAX_UNPARTITIONED_ROWS", 100)
    previous_umask = os.umask(0o022)
    yield balassa
    os.umask(previous_umask)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def get_tree_modes(root):
    return {str(path.relative_to(root)): get_mode(path) for path in (root, *root.rglob("*"))}


def create_file(name, mode):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text("old")
    path.chmod(mode)
    return path


def export_csv(balassa, path):
    balassa.run("export", "eci", "--output", path, "--overwrite")


def export_partitions(balassa, *arguments):
    balassa.run("export", "exports", "--format", "parquet", "--overwrite", *arguments)


@pytest.mark.parametrize("extension", ["csv", "parquet", "xlsx", "dta", "html"])
def test_overwrite_preserves_mode(balassa, extension):
    path = create_file(f"output.{extension}", 0o600)
    os.utime(path, (0, 0))
    command = ["report"] if extension == "html" else ["export", "eci"]
    balassa.run(*command, "--output", path, "--overwrite")
    assert get_mode(path) == 0o600
    assert path.read_bytes() != b"old"
    assert path.stat().st_mtime > 0


def test_each_file_preserves_its_mode_and_new_file_follows_umask(balassa):
    create_file("export/eci.csv", 0o400)
    create_file("export/pci.csv", 0o664)
    balassa.run("export", "eci", "pci", "rca", "--overwrite")
    expected = {".": 0o755, "eci.csv": 0o400, "pci.csv": 0o664, "rca.csv": 0o644}
    assert get_tree_modes(Path("export")) == expected


def test_partitions_preserve_their_modes(balassa):
    export_partitions(balassa)
    PARQUET_PATH.chmod(0o750)
    (PARQUET_PATH / "year=2019").chmod(0o700)
    next(PARQUET_PATH.glob("year=2020/*")).chmod(0o640)
    expected = get_tree_modes(PARQUET_PATH)
    export_partitions(balassa)
    assert get_tree_modes(PARQUET_PATH) == expected


def test_new_partition_gets_common_access_of_old_partitions(balassa):
    export_partitions(balassa, "--years", "2019")
    next(PARQUET_PATH.glob("year=2019/*")).chmod(0o640)
    export_partitions(balassa)
    assert set(get_tree_modes(PARQUET_PATH / "year=2020").values()) == {0o750, 0o640}


def test_private_file_becomes_private_directory(balassa):
    create_file(PARQUET_PATH, 0o600)
    export_partitions(balassa)
    assert set(get_tree_modes(PARQUET_PATH).values()) == {0o700, 0o600}


@pytest.mark.parametrize(("directory_mode", "expected"), [(0o700, 0o600), (0o754, 0o640)])
def test_restricted_directory_becomes_restricted_file(balassa, directory_mode, expected):
    export_partitions(balassa)
    (PARQUET_PATH / "year=2019").chmod(directory_mode)
    balassa.run("export", "exports", "--output", PARQUET_PATH, "--overwrite")
    assert get_tree_modes(PARQUET_PATH) == {".": expected}


def test_symlink_is_preserved_and_its_referent_replaced(balassa):
    referent = create_file("private/data.csv", 0o640)
    Path("link.csv").symlink_to(referent)
    export_csv(balassa, "link.csv")
    assert Path("link.csv").readlink() == referent
    assert referent.read_text().startswith("dataset,")
    assert get_tree_modes(referent.parent) == {".": 0o755, "data.csv": 0o640}


def test_two_outputs_with_one_referent_are_rejected(balassa):
    path = create_file("export/eci.csv", 0o600)
    Path("export/pci.csv").symlink_to("eci.csv")
    assert_refusal(
        balassa.run_refused("export", "eci", "pci", "--overwrite"), "duplicate_output", "pci.csv"
    )
    assert path.read_text() == "old"


def test_staging_directory_is_private():
    with write_atomically([create_file("data.csv", 0o600)], None, overwrite=True) as [staging_path]:
        staging_path.write_text("new")
        assert get_mode(staging_path.parent) == 0o700


@requires_root
def test_overwrite_preserves_owner_and_group(balassa):
    path = create_file("data.csv", 0o640)
    os.chown(path, 1234, 5678)
    export_csv(balassa, path)
    assert (path.stat().st_uid, path.stat().st_gid, get_mode(path)) == (1234, 5678, 0o640)


@requires_root
@pytest.mark.parametrize(("mode", "expected"), [(0o640, 0o600), (0o604, 0o600), (0o664, 0o644)])
def test_another_group_gains_no_access(balassa, monkeypatch, mode, expected):
    def deny_chown(*_):
        raise PermissionError

    path = create_file("data.csv", mode)
    os.chown(path, -1, 5678)
    monkeypatch.setattr(os, "chown", deny_chown)
    export_csv(balassa, path)
    assert get_mode(path) == expected


def test_acl_comes_from_replaced_file_not_from_directory(balassa):
    # Tag, permission bits and id of: owner, user 1234, group, mask, others.
    entries = [(1, 7, -1), (2, 5, 1234), (4, 0, -1), (16, 5, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    plain_path, acl_path = (create_file(f"export/{name}.csv", 0o640) for name in ("eci", "pci"))
    try:
        os.setxattr(acl_path, "system.posix_acl_access", acl)
        os.setxattr("export", "system.posix_acl_default", acl)
    except AttributeError, OSError:
        pytest.skip("the file system has no POSIX ACLs")
    balassa.run("export", "eci", "pci", "--overwrite")
    assert "system.posix_acl_access" not in os.listxattr(plain_path)
    assert os.getxattr(acl_path, "system.posix_acl_access") == acl
