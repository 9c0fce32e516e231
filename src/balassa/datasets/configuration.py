"""Derives datasets, and stores the settings that a user chooses for them."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from balassa.config.command_options import DeriveOptions
from balassa.config.list_types import MemberList
from balassa.config.settings import PRODUCT_LISTS, DatasetSettings
from balassa.core.database import Database
from balassa.core.errors import RefusedError, Suggestion, UsageError
from balassa.datasets.lineage import read_sorted_datasets
from balassa.datasets.setting_overrides import compute_overrides
from balassa.datasets.settings_repository import (
    read_all_settings,
    require_settings,
    resolve_owner,
    update_settings,
)
lazy from balassa.ingest.sources.input_file import detect_encoding

_OPTIONS = {option.field: option for option in DatasetSettings.get_options().values()}
_MAX_LIST_BYTES = 10**7


def derive_dataset(
    database: Database, name: str, options: DeriveOptions, changes: Mapping[str, Any]
) -> str:
    """Create or reset `name` with its parent's settings and `changes`. Return the parent's name."""
    datasets = read_all_settings(database, DatasetSettings)
    if not options.source and len(datasets) > 1:
        suggestions = [Suggestion({"source": dataset}) for dataset in datasets]
        raise UsageError("Specify the dataset to derive from:", suggestions, code="ambiguous_owner")
    _, source = resolve_owner(database, [DatasetSettings], options.source)
    if name in datasets and datasets[name].source != source:
        raise RefusedError(
            f"The dataset {name!r} already exists. Choose another name, or drop it.",
            code="dataset_exists",
        )
    parent = datasets[source]
    derived = replace(parent, source=source, origin=parent.origin or source, digits=options.digits)
    update_settings(database, DatasetSettings, name, asdict(derived))
    change_settings(database, name, changes)
    return source


def change_settings(database: Database, name: str, changes: Mapping[str, Any]) -> None:
    """Store a user's `changes`. Raise if the dataset's unit or dependencies override one."""
    changes = dict(changes)
    for field, value in changes.items():
        if value and isinstance(_OPTIONS[field].kind, MemberList):
            changes[field] = tuple(member for item in value for member in _expand_list_item(item))
    changes |= {f"{field}_in": None for field in PRODUCT_LISTS if field in changes}
    if changes.get("reference"):
        require_settings(database, DatasetSettings, changes["reference"])
    chosen = store_chosen_settings(database, name, changes)
    datasets = read_sorted_datasets(database) | {name: chosen}
    for field, (value, reason) in compute_overrides(database, name, datasets).items():
        if changes.get(field, value) != value:
            raise RefusedError(
                f"{_OPTIONS[field].flag} cannot be chosen for {name!r}: {reason}.",
                [Suggestion({_OPTIONS[field].name: None}, "leave it out")],
                code="setting_overridden",
            )


def store_chosen_settings(
    database: Database, name: str, changes: Mapping[str, Any]
) -> DatasetSettings:
    """Store `changes` without validation. Return all the user's choices, with no override."""
    stored = read_all_settings(database, DatasetSettings).get(name, DatasetSettings())
    chosen = replace(stored.restore_user_choices(), **changes)
    unchanged = {field: getattr(stored, field) for field in _OPTIONS.keys() - changes.keys()}
    update_settings(database, DatasetSettings, name, chosen.compute_override_changes(unchanged))
    return chosen


def _expand_list_item(item: str) -> list[str]:
    """Return `item`, or for @FILE the file's lines, so that no result depends on the file later."""
    if not MemberList.is_file_reference(item):
        return [item]
    path = item[1:]
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(_MAX_LIST_BYTES + 1)
    except OSError as error:
        raise RefusedError(
            f"The list file {path} cannot be read: {error.strerror}.", code="unreadable_list_file"
        ) from error
    if len(content) > _MAX_LIST_BYTES:
        raise RefusedError(
            f"The list file {path} exceeds {_MAX_LIST_BYTES:,} bytes. Give one member per line.",
            code="list_file_too_large",
        )
    text = content.decode(detect_encoding(content, path), errors="replace").lstrip("\ufeff")
    members = [member for line in text.splitlines() if (member := line.strip().strip('"'))]
    if members[:1] in (["location"], ["product"]):  # The header that `query --format csv` writes.
        del members[0]
    if not members:
        raise RefusedError(
            f"The list file {path} is empty. To clear a setting, give none.", code="empty_list_file"
        )
    return members
