"""The decorator that binds a `Warehouse` method to the options of its command."""

import inspect
from collections.abc import Callable
from functools import wraps
from inspect import Parameter

from balassa.config.command_options import COMMAND_OPTIONS
from balassa.config.fields import collect_options, validate_option_names
from balassa.core.notices import collect_notices
from balassa.queries.result import Result
from balassa.storage.system_errors import translate_system_errors


def wrap_command[**P, R](method: Callable[P, R]) -> Callable[P, R]:
    """Return `method` with the options of `COMMAND_OPTIONS` in its signature and docstring.

    The wrapper rejects unknown keywords, converts system errors to `RefusedError`, and appends the
    notices emitted during the call to the `Result`.
    """
    groups = COMMAND_OPTIONS[method.__name__]
    options = collect_options(groups)
    signature = inspect.signature(method)
    declared = {
        name: parameter
        for name, parameter in signature.parameters.items()
        if parameter.kind is not Parameter.VAR_KEYWORD
    }

    @wraps(method)
    def call_method(*arguments: P.args, **keywords: P.kwargs) -> R:
        validate_option_names(keywords.keys() - declared.keys(), groups)
        with translate_system_errors(), collect_notices() as notices:
            result = method(*arguments, **keywords)
        if isinstance(result, Result):
            result.notices += notices
        return result

    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in options]
    vars(call_method)["__signature__"] = signature.replace(parameters=[*declared.values(), *added])
    help_lines = (f"{name}: {option.help}" for name, option in options.items())
    call_method.__doc__ = "\n".join([inspect.getdoc(method) or "", "", *help_lines]).rstrip()
    return call_method
