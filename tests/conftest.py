import gc
import os
import sys
from pathlib import Path

import pytest
from generated import load_sample
from harness import CliHarness
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

NO_SHARED_DATA = "the real files are not in ../shared/data"


def pytest_addoption(parser):
    parser.addoption(
        "--fail-on-skip",
        action="store_true",
        help="Fail a test that is skipped for any reason but the absence of ../shared/data.",
    )


def pytest_xdist_setupnodes():
    """Default to one thread in each worker process, because there is a worker for each core."""
    # On Linux, DuckDB takes its default thread count from the Slurm variable.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "SLURM_CPUS_ON_NODE"):
        os.environ.setdefault(name, "1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return fail_unexpected_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return fail_unexpected_skip((yield), collector.config)


def fail_unexpected_skip(report, config):
    is_unexpected = report.skipped and NO_SHARED_DATA not in str(report.longrepr)
    if is_unexpected and config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", f"Unexpected skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip(NO_SHARED_DATA)
    return directory


@pytest.fixture
def balassa(tmp_path):
    return CliHarness(tmp_path)


@pytest.fixture(scope="session")
def generated_sample(tmp_path_factory):
    """The generated sample and its report, which tests share and so must not change."""
    balassa = CliHarness(tmp_path_factory.mktemp("sample"))
    load_sample(balassa)
    balassa.run("report", "--output", balassa.directory / "warehouse-report.html")
    return balassa


@pytest.fixture(scope="session", autouse=True)
def configure_environment():
    # Collections would otherwise scan the imported libraries' objects again and again.
    gc.freeze()
    with pytest.MonkeyPatch.context() as patch:
        # Each subprocess would otherwise compile every library that it imports.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        # Printed commands then begin with `balassa`, however pytest was started.
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield
