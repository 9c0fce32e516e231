"""Threads, concurrent DuckDB connections, and unusual paths and environments."""

import errno
import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest
from harness import generate_trade, raises_refusal

from balassa import Warehouse

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
EXECUTE_SCRIPT = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute(sys.argv[2])"


@pytest.fixture
def warehouse(loaded_copy):
    return Warehouse(loaded_copy)


def write_from_another_process(path, sql):
    return subprocess.run([sys.executable, "-c", EXECUTE_SCRIPT, path, sql], capture_output=True)


def test_threads_read_and_write_at_once(warehouse):
    def read_or_write(number):
        if number % 4:
            return len(warehouse.table("eci"))
        Warehouse(warehouse.path).alias(f"group {number}", aggregate=True)
        return 12

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(read_or_write, range(12))) == {12}
    assert len(warehouse.alias().rows) == 3


def test_write_does_not_change_the_temporary_directory(warehouse):
    before = tempfile.gettempdir()
    with warehouse._storage.open_writer():
        assert tempfile.gettempdir() == before


def test_own_read_write_connection_is_reported_and_keeps_its_lock(warehouse, balassa):
    with duckdb.connect(warehouse.path) as connection:
        connection.execute("create table notes as select 1 as note")
        for call in (warehouse.status, warehouse.build, lambda: warehouse.query("from eci")):
            with raises_refusal("own_connection_open", warehouse.path.name):
                call()
        assert write_from_another_process(warehouse.path, "select 1").returncode == 1
        connection.execute("insert into notes values (2)")
    warehouse.build(threshold=2)
    assert balassa.fetch_column("from notes") == [1, 2]


def test_own_read_only_connection_causes_no_stale_result(warehouse):
    with duckdb.connect(warehouse.path, read_only=True):
        if os.name == "nt":
            with raises_refusal("own_connection_open", warehouse.path.name):
                warehouse.build(threshold=2)
        else:
            warehouse.build(threshold=2)
            assert warehouse.query("select threshold from datasets").threshold[0] == 2


@requires_posix
def test_concurrent_external_write_is_not_lost(warehouse, balassa):
    with (
        raises_refusal("concurrent_write", warehouse.path.name),
        warehouse._storage.open_writer() as database,
    ):
        database.append_row("aliases", label="ours")
        warehouse.status()  # Closing the file releases every lock of this process.
        assert not write_from_another_process(balassa.path, "create table t(x int)").returncode
    assert balassa.fetch_rows("from t") == balassa.fetch_rows("from _store.aliases") == []


@pytest.mark.parametrize(
    "name",
    [
        "Łódź #1 100% [it's].duckdb",
        pytest.param("what?.duckdb", marks=requires_posix),
        pytest.param("why? a=b/*.duckdb", marks=requires_posix),
        pytest.param("md:mine", marks=requires_posix),
    ],
)
def test_special_characters_in_the_path(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).parent.mkdir(exist_ok=True)
    warehouse = Warehouse(name)
    warehouse.load_trade(generate_trade(1))
    warehouse.drop(old_versions=True)
    assert len(warehouse.query("from eci")) == 12
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / name]


@requires_posix
def test_failed_directory_fsync_is_a_warning(warehouse, balassa, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fsync)
    output = balassa.run("build", "--threshold", 2)
    assert "was written, but" in output and "unchanged" not in output
    assert balassa.fetch_value("select threshold from datasets") == 2


def test_redirected_output_is_utf8_whatever_the_code_page(warehouse, balassa):
    def run_query(sql):
        arguments = balassa.build_command("query", sql, "--format", "json")
        environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
        return subprocess.run(arguments, capture_output=True, env=environment)

    assert json.loads(run_query("select 'Łódź' as name").stdout.decode()) == [{"name": "Łódź"}]
    assert "Łódź" in run_query("from Łódź").stderr.decode()


@requires_posix
@pytest.mark.parametrize("module", ["click", "_duckdb"])
def test_ctrl_c_during_start_up_prints_no_traceback(module):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def hook(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(hook)
from balassa.__main__ import run_program
run_program()"""
    process = subprocess.run([sys.executable, "-c", program, "status"], capture_output=True)
    assert (process.returncode, process.stderr.strip()) == (1, b"Aborted!")


@requires_posix
def test_the_run_script_refuses_an_old_python(tmp_path):
    script = shutil.copy(Path(__file__).parents[2] / "run", tmp_path)
    old_python = tmp_path / "python"
    old_python.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.6\n')
    old_python.chmod(0o755)
    environment = {**os.environ, "PYTHON": str(old_python)}
    process = subprocess.run([script, "balassa"], capture_output=True, text=True, env=environment)
    assert process.returncode == 1
    assert "3.15 or newer" in process.stderr and "3.9.6" in process.stderr
