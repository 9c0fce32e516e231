"""Options as dataclass fields, and conversion between keywords, values and CLI arguments."""

import difflib
from collections.abc import Mapping, Set
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, ClassVar, Self, dataclass_transform

from balassa.config.list_types import ColumnMapping, Repeated
from balassa.config.option_types import Flag, OptionType
from balassa.core.errors import UsageError

type OptionGroups = tuple[type[OptionGroup], ...]


@dataclass(frozen=True)
class Option:
    """`name` is the Python keyword, and `field` the attribute of its `OptionGroup`."""

    name: str
    field: str
    kind: OptionType
    help: str
    default: Any

    @property
    def flag(self) -> str:
        # `from` is reserved in Python, so its keyword is `source`.
        return "--from" if self.name == "source" else "--" + self.name.replace("_", "-")

    def parse_value(self, value: Any) -> Any:
        return self.kind.parse_argument(self.flag, value)

    def merge_values(self, original: Any, override: Any) -> Any:
        """Return the parsed `override`. A repeatable option or a mapping also keeps `original`."""
        override = self.parse_value(override)
        if original and isinstance(self.kind, Repeated):
            return self.parse_value(self.parse_value(original) + override)
        if original and isinstance(self.kind, ColumnMapping):
            return self.parse_value(original) | override
        return override

    def to_cli_arguments(self, value: Any) -> list[str]:
        """Return the command-line arguments that set this option to the parsed `value`."""
        if isinstance(self.kind, Flag):
            return [self.flag] if value else [f"--no-{self.flag[2:]}"] * self.kind.is_negatable
        return [part for text in self.kind.format_value(value) for part in (self.flag, text)]


def declare_option[Value](default: Value, kind: OptionType, help: str, *, name: str = "") -> Value:
    """Return the dataclass field of an option. `name` is its keyword, if not the field's name.

    The default is appended to `help`, unless that contains "Default:".
    """
    if "Default:" not in help and default not in (None, (), {}):
        if not isinstance(kind, Flag):
            help += f" Default: {default:{'g' if isinstance(default, float) else ''}}."
        elif kind.is_negatable:
            help += f" Default: {'on' if default else 'off'}."
    metadata = {"kind": kind, "help": help, "default": default} | ({"name": name} if name else {})
    return field(default_factory=lambda: default, metadata=metadata)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class OptionGroup:
    """Subclasses are frozen, keyword-only dataclasses. Other fields than options are internal."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def get_options(cls) -> dict[str, Option]:
        """Return the fields made by `declare_option`, by keyword."""
        options = (
            Option(**{"name": attribute.name, "field": attribute.name, **attribute.metadata})
            for attribute in fields(cls)
            if attribute.metadata
        )
        return {option.name: option for option in options}

    @classmethod
    def parse_changes(cls, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """Return the parsed values of this group's `keywords`, by field. None means omitted."""
        return {
            option.field: option.parse_value(keywords[name])
            for name, option in cls.get_options().items()
            if keywords.get(name) is not None
        }

    @classmethod
    def parse_keywords(cls, keywords: Mapping[str, Any], **internal: Any) -> Self:
        """Build the group from `keywords`, and the `internal` values that it has fields for."""
        values = {name: internal[name] for name in internal.keys() & cls.__dataclass_fields__}
        return cls(**cls.parse_changes(keywords), **values)

    def apply_overrides(self, overrides: Mapping[str, Any]) -> Self:
        """Return the group with a suggestion's `overrides`, in which None removes an option."""
        changes = {
            option.field: option.default
            if overrides[name] is None
            else option.merge_values(getattr(self, option.field), overrides[name])
            for name, option in self.get_options().items()
            if name in overrides
        }
        return replace(self, **changes)

    @classmethod
    def merge_overrides(cls, first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
        """Return the overrides that have the effect of `first` and then `second`."""
        merged = {**first, **second}
        for name, option in cls.get_options().items():
            if first.get(name) and second.get(name):
                value = option.merge_values(first[name], second[name])
                merged[name] = list(value) if isinstance(value, tuple) else value
        return merged

    def to_cli_arguments(self, base: Self | None = None) -> list[str]:
        """Return the arguments for the options that differ from `base`, or from the defaults."""
        return [
            argument
            for option in self.get_options().values()
            if (value := getattr(self, option.field)) != getattr(base, option.field, option.default)
            for argument in option.to_cli_arguments(value)
        ]


def collect_options(groups: OptionGroups) -> dict[str, Option]:
    return {name: option for group in groups for name, option in group.get_options().items()}


def validate_option_names(names: Set[str], groups: OptionGroups) -> None:
    """Raise a UsageError if one of `names` is not a keyword of `groups`."""
    options = collect_options(groups)
    for name in names - options.keys():
        matches = ", ".join(difflib.get_close_matches(name, options, cutoff=0))
        message = f"There is no option {name!r} here. The nearest are: {matches}."
        raise UsageError(message, code="unknown_option")


def merge_cli_arguments(
    groups: OptionGroups, keywords: Mapping[str, Any], overrides: Mapping[str, Any]
) -> list[str]:
    """Return the command-line arguments for `keywords` with `overrides` applied.

    An override of None removes the option. Repeatable options and column mappings are merged.
    """
    arguments = []
    for name, option in collect_options(groups).items():
        if (value := overrides.get(name, keywords.get(name))) is not None:
            arguments += option.to_cli_arguments(option.merge_values(keywords.get(name), value))
    return arguments
