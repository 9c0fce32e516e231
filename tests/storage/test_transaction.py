"""After an interrupted or concurrent write, the file holds the old state or the new one."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import duckdb
import pytest
from harness import assert_refusal, generate_trade
from storage.loader_process import start_loader, wait_for_parent

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and file locks")

STATE_QUERY = """select (select count(*) from exports), (select count(*) from eci),
    (select count(*) from opportunities), (select count(*) from loads)"""
OLD_STATE, NEW_STATE = [(240, 12, 240, 1)], [(720, 36, 720, 2)]

CLIENT_SCRIPT = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "read")
for sql in sys.stdin:
    print(connection.execute(sql).fetchall(), flush=True)
"""


@pytest.fixture
def load_arguments(balassa, loaded_copy):
    """The arguments that take the warehouse from the old state to the new one."""
    path = balassa.write_csv(generate_trade(1, [2021, 2022]))
    return ["load", "trade", str(path), "--dataset", "trade"]


@contextmanager
def connect_client(path, mode):
    """Start a SQL client in another process, and yield a function that runs a statement in it."""
    arguments = [sys.executable, "-B", "-c", CLIENT_SCRIPT, path, mode]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def execute_sql(sql):
            print(" ".join(sql.split()), file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        execute_sql.process = process
        assert execute_sql("select 1") == "[(1,)]"
        yield execute_sql


def list_temporary_files(balassa):
    paths = balassa.directory.iterdir()
    return [path.name for path in paths if path.suffix not in (".csv", ".duckdb", ".log")]


def run_loader(balassa, arguments, step=0, fault=None):
    """Run a command in a child process, and return its exit code and its output."""
    log_path = balassa.directory / "loader.log"
    process = start_loader(["--db", str(balassa.path), *arguments], log_path, step, fault)
    process.join()
    return process.exitcode, log_path.read_text("utf-8")


def list_steps(balassa, arguments):
    old_content = balassa.path.read_bytes()
    exit_code, log = run_loader(balassa, arguments)
    assert exit_code == 0, log
    balassa.path.write_bytes(old_content)
    return [line.split()[1] for line in log.splitlines() if line.startswith("step ")]


def test_kill_at_any_step_loses_nothing(balassa, load_arguments):
    old_content = balassa.path.read_bytes()
    steps = list_steps(balassa, load_arguments)
    rename_step = steps.index("os.rename") + 1
    early_steps = range(1, rename_step, rename_step // 18)
    fault_steps = sorted({*early_steps, *range(rename_step - 2, len(steps) + 1)})
    assert len(fault_steps) >= 20
    assert fault_steps[-1] > rename_step

    kill = partial(signal.raise_signal, signal.SIGKILL)
    for step in fault_steps:
        balassa.path.write_bytes(old_content)
        assert run_loader(balassa, load_arguments, step, kill)[0] == -signal.SIGKILL
        assert balassa.fetch_rows(STATE_QUERY) == (OLD_STATE if step <= rename_step else NEW_STATE)
        assert len(list_temporary_files(balassa)) <= 2

    balassa.path.write_bytes(old_content)
    balassa.run(*load_arguments)
    assert balassa.fetch_rows(STATE_QUERY) == NEW_STATE
    assert list_temporary_files(balassa) == []


def test_interrupt_leaves_the_old_state_and_no_temporary_file(balassa, load_arguments):
    steps = enumerate(list_steps(balassa, load_arguments), 1)
    write_steps = [number for number, name in steps if name == "write"]
    interrupt = partial(signal.raise_signal, signal.SIGINT)
    for step in (write_steps[0], write_steps[-5], write_steps[-1]):
        exit_code, log = run_loader(balassa, load_arguments, step, interrupt)
        assert exit_code == 1
        assert "Traceback" not in log
        assert balassa.fetch_rows(STATE_QUERY) == OLD_STATE
        assert list_temporary_files(balassa) == []


@pytest.mark.parametrize("size_ratio", [0.5, 1.0], ids=["while copying", "while writing"])
def test_full_disk_leaves_the_old_state(balassa, loaded_copy, size_ratio):
    resource = pytest.importorskip("resource")
    max_bytes = int(balassa.path.stat().st_size * size_ratio)
    limit_size = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (max_bytes, max_bytes))
    path = balassa.write_csv(generate_trade(1, locations=100, products=500))
    exit_code, log = run_loader(balassa, ["load", "trade", str(path)], 1, limit_size)
    assert exit_code == 1
    assert "disk space" in log
    assert "Traceback" not in log
    assert balassa.fetch_rows(STATE_QUERY) == OLD_STATE
    assert list_temporary_files(balassa) == []


def test_load_excludes_a_second_loader_and_a_writing_client(balassa, load_arguments):
    step = list_steps(balassa, load_arguments).index("write") + 1
    other_load = ["load", "trade", balassa.write_csv(generate_trade(2)), "--dataset", "other"]
    parent_end, child_end = multiprocessing.Pipe()
    arguments = ["--db", str(balassa.path), *load_arguments]
    process = start_loader(arguments, os.devnull, step, partial(wait_for_parent, child_end))
    try:
        assert parent_end.poll(120)
        assert_refusal(balassa.run_refused(*other_load), "write_in_progress", balassa.path.name)
        with pytest.raises(duckdb.IOException, match="lock"):
            duckdb.connect(balassa.path)
        assert balassa.fetch_rows(STATE_QUERY) == OLD_STATE
    finally:
        parent_end.send("resume")
        process.join()
    assert balassa.fetch_rows(STATE_QUERY) == NEW_STATE
    balassa.run(*other_load)
    datasets = balassa.fetch_column("select dataset from loads order by load_id")
    assert datasets == ["trade", "trade", "other"]


def test_connected_reader_keeps_a_consistent_old_state(balassa, load_arguments):
    with connect_client(balassa.path, "read") as execute_sql:
        balassa.run(*load_arguments)
        assert execute_sql(STATE_QUERY) == str(OLD_STATE)
        assert balassa.fetch_rows(STATE_QUERY) == NEW_STATE


def test_a_writing_client_is_named_and_loses_nothing(balassa, load_arguments):
    with connect_client(balassa.path, "write") as execute_sql:
        execute_sql("create table notes as select 'mine' as note")
        for arguments in (load_arguments, ["status"]):
            assert_refusal(
                balassa.run_refused(*arguments),
                "warehouse_in_use",
                f"PID {execute_sql.process.pid}",
            )
    balassa.run(*load_arguments)
    assert balassa.fetch_value("from notes") == "mine"


def test_commits_of_a_crashed_client_survive(balassa, load_arguments):
    with connect_client(balassa.path, "write") as execute_sql:
        execute_sql("create table notes as select 'mine' as note")
        execute_sql.process.kill()
    assert list_temporary_files(balassa) == ["warehouse.duckdb.wal"]
    balassa.run(*load_arguments)
    assert balassa.fetch_value("from notes") == "mine"
    assert list_temporary_files(balassa) == []


def test_users_objects_permissions_and_symlink_survive(balassa, load_arguments):
    with duckdb.connect(balassa.path) as connection:
        connection.execute(
            """create schema mine;
            create table mine.notes (id integer primary key, note varchar);
            insert into mine.notes values (1, 'kept');
            comment on table mine.notes is 'my notes';
            create view leaders as select location from eci where eci_rank = 1 and year = 2020;
            create table gone (x integer); create view broken as from gone; drop table gone;
            create macro twice(x) as 2 * x"""
        )
    leaders = balassa.fetch_rows("from leaders")
    referent = balassa.path.rename(balassa.directory / "it's real.duckdb")
    referent.chmod(0o640)
    balassa.path.symlink_to(referent)

    balassa.run(*load_arguments)
    balassa.run("drop", "--load", 2, "--yes")
    assert balassa.path.is_symlink()
    assert referent.stat().st_mode & 0o777 == 0o640
    assert balassa.fetch_rows("select twice(id), note from mine.notes") == [(2, "kept")]
    assert balassa.fetch_rows("from leaders") == leaders
    assert (
        balassa.fetch_value("select comment from duckdb_tables() where table_name = 'notes'")
        == "my notes"
    )
    assert (
        balassa.fetch_value("select count(*) from duckdb_views() where view_name = 'broken'") == 1
    )
