"""Expands the expressions of sql/macros into views, which then need no stored macro to be read."""

import re
from functools import cache, partial
from string import Template

from balassa.core.assets import SQL_DIRECTORY

_DEFINITION = re.compile(r"-- (\w+)\((.*?)\).*?^select (.*)", re.DOTALL | re.MULTILINE)


def expand_macros(sql: str) -> str:
    """Return `sql` with each call of a macro replaced. Arguments must be plain names."""
    for name, parameters, expression in _read_macros():
        sql = re.sub(rf"\b{name}\(([\w., ]+)\)", partial(_expand_call, parameters, expression), sql)
    return sql


def _expand_call(parameters: str, expression: str, call: re.Match[str]) -> str:
    arguments = zip(parameters.split(", "), call[1].split(", "), strict=True)
    return Template(expression.strip()).substitute(dict(arguments))


@cache
def _read_macros() -> list[tuple[str, str, str]]:
    """Each macro's name, parameter list and expression."""
    paths = sorted((SQL_DIRECTORY / "macros").glob("*.sql"))
    return [_DEFINITION.findall(path.read_text(encoding="utf-8"))[0] for path in paths]
