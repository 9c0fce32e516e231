"""Formats suggestions as commands that run as printed on the current warehouse."""

from collections.abc import Iterable

import click

from balassa.config.command_options import COMMAND_OPTIONS
from balassa.config.fields import merge_cli_arguments
from balassa.core.errors import Suggestion
from balassa.core.shell import format_command, get_program_arguments


def format_invocation(arguments: Iterable[str], note: str = "") -> list[str]:
    """Return the lines for a command with these `arguments`, under its `note` if it has one."""
    root = click.get_current_context().find_root()
    has_db_option = root.get_parameter_source("db") is click.core.ParameterSource.COMMANDLINE
    prefix = [*get_program_arguments(), *(["--db", root.params["db"]] if has_db_option else [])]
    caption = [f"{note[:1].upper()}{note[1:]}:"] if note else []
    return [*caption, f"  {format_command([*prefix, *arguments])}"]


def format_suggestion(suggestion: Suggestion) -> list[str]:
    """Return the lines for a suggestion that names its own command."""
    options = merge_cli_arguments(COMMAND_OPTIONS[suggestion.command], {}, suggestion.options)
    return format_invocation([suggestion.command, *options], suggestion.note)
