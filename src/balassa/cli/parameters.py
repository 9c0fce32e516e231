"""Converts option declarations to click parameters."""

from collections.abc import Iterable
from typing import Any

import click

from balassa.config.fields import Option
from balassa.config.list_types import Repeated
from balassa.config.option_types import Flag


def create_click_options(options: Iterable[Option]) -> list[click.Parameter]:
    """Return parameters that pass values on unvalidated, and None for an omitted option."""
    return [_create_click_option(option) for option in options]


def _create_click_option(option: Option) -> click.Option:
    kind = option.kind
    if isinstance(kind, Flag):
        names = [f"{option.flag}/--no-{option.flag[2:]}" if kind.is_negatable else option.flag]
        names += [f"-{kind.short_name}"] if kind.short_name else []
        return click.Option([*names, option.name], is_flag=True, default=None, help=option.help)
    return click.Option(
        [option.flag, option.name],
        metavar=kind.metavar,
        help=option.help,
        multiple=True,
        callback=_keep_all_values if isinstance(kind, Repeated) else require_single_value,
    )


def _keep_all_values(_context: object, _parameter: object, values: tuple[Any, ...]) -> Any:
    return values or None


def require_single_value(_context: object, _parameter: object, values: tuple[Any, ...]) -> Any:
    """Return the option's value or None. By default, click silently keeps the last of several."""
    if len(set(values)) > 1:
        raise click.BadParameter("it is given more than once, and takes one value.")
    return values[0] if values else None


FORMAT_OPTION = click.Option(
    ["--format", "output_format"],
    type=click.Choice(["table", "csv", "json"]),
    multiple=True,
    default=["table"],
    callback=require_single_value,
    help="How to print the rows. Default: table.",
)
