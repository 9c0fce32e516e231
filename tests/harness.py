"""Drives the product as a user does: through the command line, then through SQL."""

import sys
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

import click
import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from balassa import RefusedError
from balassa.cli.main import main


class CommandOutput(str):
    """All that a command printed. `code` is that of its `RefusedError`, if it raised one."""

    code = None


class CliHarness:
    """Runs commands on one warehouse file in `directory`, and queries that file."""

    def __init__(self, directory):
        self.directory = directory
        self.path = directory / "warehouse.duckdb"
        self._numbers = count(1)

    def run(self, *arguments, exit_code=0, input=None):
        """Run a command in this process, and return all that it printed."""
        arguments = ["--db", str(self.path), *map(str, arguments)]
        errors = []

        def record_refusal(context):
            try:
                return type(main).invoke(main, context)
            except click.ClickException as error:
                errors.append(error.__cause__)
                raise

        with patch.object(main, "invoke", record_refusal):
            result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        output = CommandOutput(result.output)
        output.code = getattr(errors[0], "code", None) if errors else None
        return output

    def run_refused(self, *arguments):
        """Run a command that must be refused and leave the file as it was."""
        before = self.path.read_bytes() if self.path.exists() else None
        output = self.run(*arguments, exit_code=1)
        assert (self.path.read_bytes() if self.path.exists() else None) == before
        return output

    def build_command(self, *arguments):
        """The argument list that runs a command in a subprocess."""
        return [sys.executable, "-m", "balassa", "--db", str(self.path), *map(str, arguments)]

    def write_csv(self, frame):
        path = self.directory / f"table_{next(self._numbers)}.csv"
        frame.to_csv(path, index=False)
        return path

    def load_trade(self, frame, *arguments, dataset="trade"):
        return self.run("load", "trade", self.write_csv(frame), "--dataset", dataset, *arguments)

    def load_gdp(self, frame, *arguments, series="income"):
        return self.run("load", "gdp", self.write_csv(frame), "--series", series, *arguments)

    def fetch_frame(self, sql):
        with duckdb.connect(self.path, read_only=True) as connection:
            return connection.sql(sql).df()

    def fetch_rows(self, sql):
        with duckdb.connect(self.path, read_only=True) as connection:
            return connection.sql(sql).fetchall()

    def fetch_column(self, sql):
        return [row[0] for row in self.fetch_rows(sql)]

    def fetch_value(self, sql):
        [[value]] = self.fetch_rows(sql)
        return value


def assert_refusal(refusal, code, *values):
    """`refusal` is a `CommandOutput` or a `RefusedError`. Its text must name each of `values`."""
    assert refusal.code == code, refusal
    for value in values:
        assert str(value) in str(refusal)


@contextmanager
def raises_refusal(code, *values):
    """Like `pytest.raises(RefusedError)`, with the checks of `assert_refusal`."""
    with pytest.raises(RefusedError) as caught:
        yield caught
    assert_refusal(caught.value, code, *values)


def to_long_table(matrix, year=2020, locations=None):
    """A matrix as rows of year, location, product and value. NaN leaves a cell out."""
    matrix = np.asarray(matrix, dtype=float)
    locations = locations or [f"place{row:03}" for row in range(len(matrix))]
    rows = [
        (year, locations[row], f"good{column:03}", value)
        for (row, column), value in np.ndenumerate(matrix)
        if not np.isnan(value)
    ]
    return pd.DataFrame(rows, columns=["year", "location", "product", "value"])


def generate_exports(seed, locations=12, products=20):
    """Generated exports in which later locations are larger, and specialize in later products."""
    random = np.random.default_rng(seed)
    log_means = np.outer(np.linspace(-1, 1, locations), 1 + 2 * np.linspace(-1, 1, products))
    return np.round(1000 * np.exp(log_means + random.normal(size=log_means.shape)))


def generate_trade(seed, years=(2020,), **shape):
    return pd.concat(
        [to_long_table(generate_exports([seed, year], **shape), year) for year in years]
    )
