"""Builds a click command from a `Warehouse` method's docstring and options."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import click

from balassa.api.warehouse import Warehouse
from balassa.cli.console import print_result
from balassa.cli.parameters import create_click_options
from balassa.cli.suggestions import format_invocation, format_suggestion
from balassa.config.command_options import COMMAND_OPTIONS
from balassa.config.fields import collect_options, merge_cli_arguments
from balassa.config.list_types import ensure_list
from balassa.core.errors import RefusedError, UsageError
from balassa.core.formatting import strip_control_characters
from balassa.io.urls import REDACTED, redact_url


class _MethodCommand(click.Command):
    """Converts a `RefusedError` to a click exception, with each suggestion as a full command."""

    method_name = ""

    @property
    def argument_names(self) -> list[str]:
        return [str(param.name) for param in self.params if isinstance(param, click.Argument)]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(self._format_error(ctx, error), ctx) from error
        except RefusedError as error:
            raise click.ClickException(self._format_error(ctx, error)) from error

    def _format_error(self, ctx: click.Context, error: RefusedError) -> str:
        arguments = [
            value for name in self.argument_names for value in ensure_list(ctx.params[name] or ())
        ]
        redacted = [redact_url(argument) for argument in arguments]
        command = [*self.method_name.split("_"), *redacted]
        lines = [error.message]
        for suggestion in error.cures:
            if suggestion.command:
                lines += format_suggestion(suggestion)
            else:
                groups = COMMAND_OPTIONS[self.method_name]
                options = merge_cli_arguments(groups, ctx.params, suggestion.options)
                lines += format_invocation([*command, *options], suggestion.note)
        if error.cures and redacted != arguments:
            lines.append(f"Replace each address that contains {REDACTED} with the full one.")
        return strip_control_characters("\n".join(lines))


def create_command(
    name: str,
    *examples: str,
    parameters: Sequence[click.Parameter] = (),
    callback: Callable[..., None] | None = None,
    summary: str = "",
) -> click.Command:
    """Return the command for the `Warehouse` method `name`, with its options and `parameters`.

    By default, `callback` calls the method and prints the result, and `summary` is its docstring.
    """

    def call_method(warehouse: Warehouse, output_format: str = "table", **keywords: Any) -> None:
        arguments = [keywords.pop(argument) for argument in command.argument_names]
        print_result(getattr(warehouse, name)(*arguments, **keywords), output_format)

    summary = summary or inspect.unwrap(getattr(Warehouse, name)).__doc__
    example_lines = "".join(f"\n  balassa {example}" for example in examples)
    options = create_click_options(collect_options(COMMAND_OPTIONS.get(name, ())).values())
    command = _MethodCommand(
        name.removeprefix("load_"),
        callback=click.pass_obj(callback or call_method),
        params=[*options, *parameters],
        help=f"{summary.strip()}\n\n\b\nExample{'s' * (len(examples) > 1)}:{example_lines}",
    )
    command.method_name = name
    return command
