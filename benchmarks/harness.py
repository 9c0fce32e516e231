"""What every section needs: the options, the cache folder, and whole processes timed in turn."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

SCRIPTS = Path(__file__).parent / "scripts"
BALASSA = Path(sysconfig.get_path("scripts")) / "balassa"


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    megabytes: float
    exit_code: int = 0
    last_words: str = ""


@dataclass(frozen=True)
class Job:
    """A command, and what to do, untimed, before each run of it."""

    command: list
    prepare: Callable[[], object] = lambda: None


class FailedError(Exception):
    """A process that had to succeed did not."""


@dataclass
class Bench:
    cache: Path
    scratch: Path
    seed: int
    scale: float
    repeats: int
    cases: tuple[str, ...]
    faults: list[str] = field(default_factory=list)

    def scale_size(self, size):
        # Any smaller, and chance blurs the leading eigenvector that the contestants must agree on.
        return max(80, round(size * self.scale))

    def select_cases(self, cases):
        """A section's cases that were asked for: all of them, unless some were named."""
        return [case for case in cases if case in self.cases] or list(cases)

    def check(self, agrees, what):
        """Record a disagreement, so that the whole run fails, and give the table's cell."""
        if not agrees:
            self.faults.append(what)
        return "agree" if agrees else "**DIFFER**"

    def create_job(self, warehouse, *arguments, start_from=None):
        """The job of a `balassa` command on a new warehouse, or on a new copy of `start_from`."""

        def prepare():
            warehouse.unlink(missing_ok=True)
            if start_from:
                shutil.copyfile(start_from, warehouse)

        return Job([BALASSA, "--db", warehouse, *arguments], prepare)

    def run_balassa(self, warehouse, *arguments):
        """Run a `balassa` command on the existing `warehouse`."""
        return self.run(Job([BALASSA, "--db", warehouse, *arguments]))

    def run(self, job, may_fail=False):
        job.prepare()
        command = [str(part) for part in job.command]
        print(" ".join(Path(part).name for part in command), file=sys.stderr)
        variables = dict(os.environ)
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        process = subprocess.run(
            [sys.executable, "-IS", SCRIPTS / "stopwatch.py", *command],
            capture_output=True,
            text=True,
            env=variables,
            cwd=self.scratch,
        )
        if process.returncode:
            raise FailedError(f"Could not start {command[0]}:\n{process.stderr}")
        last_words = process.stderr.strip().rpartition("\n")[2]
        timing = Timing(**json.loads(process.stdout), last_words=last_words)
        if timing.exit_code and not may_fail:
            raise FailedError(f"{' '.join(command)} ended with:\n{process.stderr}")
        return timing

    def time_alternately(self, jobs: Mapping[str, Job], warm_up=True):
        """Run the jobs in turn, so that a busy moment hits all alike, and give the medians."""
        if warm_up:
            for job in jobs.values():
                self.run(job)
        rounds = [[self.run(job) for job in jobs.values()] for _ in range(self.repeats)]
        return dict(zip(jobs, map(_summarize, zip(*rounds, strict=True)), strict=True))

    def create_environment(self, name, requirements, interpreter=sys.executable):
        """The interpreter of a virtual environment that holds just these packages."""
        directory = self.cache / "peers" / name
        python, requirements_file = directory / "bin" / "python", directory / "requirements.txt"
        expected = "\n".join(requirements)
        if not requirements_file.exists() or requirements_file.read_text() != expected:
            print(f"Installing {name}", file=sys.stderr)
            self.run(Job([interpreter, "-m", "venv", "--clear", directory]))
            self.run(Job([python, "-m", "pip", "install", *requirements]))
            requirements_file.write_text(expected)
        return python


def _summarize(timings):
    return Timing(
        wall=statistics.median(timing.wall for timing in timings),
        cpu=statistics.median(timing.cpu for timing in timings),
        megabytes=max(timing.megabytes for timing in timings),
    )


def fetch(warehouse, sql):
    with duckdb.connect(warehouse, read_only=True) as connection:
        return connection.execute(sql).df()
