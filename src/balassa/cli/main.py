"""The `balassa` command, and its global options."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from balassa.api.warehouse import Warehouse
from balassa.cli.commands import COMMANDS
from balassa.cli.console import show_progress_bar
from balassa.cli.parameters import create_click_options, require_single_value
from balassa.config.command_options import ResourceOptions
from balassa.core import progress
from balassa.core.errors import UsageError
from balassa.core.version import __version__
from balassa.io.urls import redact_url


class _RootGroup(click.Group):
    """Rejects arguments that are not UTF-8, and redacts the URLs quoted in error messages."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for argument in args:
            if (decoded := argument.encode(errors="replace").decode()) != argument:
                raise click.UsageError(f"{decoded!r} is not UTF-8. Retype it, or rename the file.")
        ctx.meta["arguments"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            # A URL passed where none is expected may be quoted verbatim, or normalized as a path.
            message = error.message
            for argument in ctx.meta["arguments"]:
                for url in re.findall(r"(?is)[a-z][a-z0-9+.-]+://.*", argument):
                    for spelling in (url, str(Path(url))):
                        message = message.replace(spelling, redact_url(url))
            if message != error.message:
                raise click.UsageError(message, getattr(error, "ctx", ctx)) from None
            raise


@click.group(
    cls=_RootGroup,
    commands=COMMANDS,
    params=create_click_options(ResourceOptions.get_options().values()),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--db",
    metavar="PATH",
    multiple=True,
    callback=require_single_value,
    help="The warehouse file. Default: $BALASSA_DB, else ./warehouse.duckdb.",
)
@click.version_option(__version__, prog_name="balassa")
@click.pass_context
def main(ctx: click.Context, /, db: str | None, **limits: Any) -> None:
    """Economic complexity and GDP analysis in one DuckDB file.

    \b
    Example:
      balassa demo
    """
    try:
        ctx.obj = Warehouse(db or os.environ.get("BALASSA_DB") or "warehouse.duckdb", **limits)
    except UsageError as error:
        raise click.UsageError(str(error)) from error
    if sys.stderr.isatty():
        progress.active_display.set(show_progress_bar)
