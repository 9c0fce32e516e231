"""The settings that a dataset's unit, origin or reference determines, whatever the user chose."""

from dataclasses import asdict, replace
from typing import Any

from balassa.config.settings import DatasetSettings
from balassa.core.database import Database
from balassa.core.errors import RefusedError
from balassa.core.shell import format_command
from balassa.datasets.lineage import SettingsByDataset, read_sorted_datasets
from balassa.datasets.load_repository import find_latest_load
from balassa.datasets.settings_repository import update_settings
from balassa.ingest.tidy import RCA_UNIT


def apply_overrides(database: Database) -> None:
    """Store each dataset's effective settings: the user's choices, with the overrides on top."""
    datasets = read_sorted_datasets(database)
    for name, stored in datasets.items():
        datasets[name] = chosen = stored.restore_user_choices()
        overrides = compute_overrides(database, name, datasets)
        values = {field: value for field, (value, _) in overrides.items()}
        datasets[name] = replace(chosen, **chosen.compute_override_changes(values))
        if datasets[name] != stored:
            update_settings(database, DatasetSettings, name, asdict(datasets[name]))


def list_override_notices(database: Database, name: str) -> list[str]:
    """Return one notice for each of the user's choices that is overridden."""
    datasets = read_sorted_datasets(database)
    if not datasets[name].overruled:
        return []
    datasets[name] = chosen = datasets[name].restore_user_choices()
    notices = []
    for field, (value, reason) in compute_overrides(database, name, datasets).items():
        choice = getattr(chosen, field)
        if choice not in (value, getattr(DatasetSettings(), field), "given"):
            option = format_command(DatasetSettings(**{field: choice}).to_cli_arguments())
            notices.append(f"In {name!r}, {option} is overridden: {reason}.")
    return notices


def compute_overrides(
    database: Database, name: str, datasets: SettingsByDataset
) -> dict[str, tuple[Any, str]]:
    """Return the value and the reason of each overridden field of `name`.

    `datasets[name]` must hold the user's choices, and the other entries effective settings.
    """
    settings = datasets[name]
    origin = settings.origin or name
    load = find_latest_load(database, "trade", origin) or {}
    unit = load.get("unit")
    holds_rca = unit == RCA_UNIT if unit else datasets[origin].presence == "given"
    overrides: dict[str, tuple[Any, str]] = {}
    if holds_rca != (settings.presence == "given"):
        values = "RCA" if holds_rca else f"amounts ({unit or 'no unit stated'})"
        reason = (
            f"{origin!r} holds {values}, which {settings.presence} does not "
            "fit. given is for RCA, or 0 and 1, and the others are for amounts"
        )
        overrides["presence"] = ("given" if holds_rca else "rca"), reason
    if settings.origin and load["is_nested"]:
        reason = f"the locations of {origin!r} decide how its nested groups are separated"
        overrides["former_states"] = datasets[origin].former_states, reason
    if settings.reference:
        world = datasets[settings.reference]
        _validate_reference(name, settings.reference, world, holds_rca=holds_rca)
        reason = (
            f"it takes the value of its reference, {settings.reference!r}. For another value, "
            "derive a reference that has it"
        )
        inherited = ["threshold", "window_years"] + ([] if holds_rca else ["presence"])
        overrides |= {field: (getattr(world, field), reason) for field in inherited}
        reason = "against a reference, no eigenvector is solved"
        overrides |= {"complex_end": (None, reason), "intervals": (False, reason)}
    return overrides


def _validate_reference(
    name: str, reference: str, world: DatasetSettings, *, holds_rca: bool
) -> None:
    """`world` holds the settings of `reference`. `holds_rca` describes the values of `name`."""
    prefix = f"{name!r} cannot have the reference {reference!r}"
    if world.reference:
        raise RefusedError(
            f"{prefix}, which is itself scored against {world.reference!r}. Use that for both.",
            code="nested_reference",
        )
    if world.presence == "given" and not holds_rca:
        raise RefusedError(
            f"{prefix}, which holds RCA and so has no world totals. Load its exports.",
            code="reference_without_amounts",
        )
    if holds_rca and world.presence not in ("given", "rca"):
        raise RefusedError(
            f"{prefix}: it holds RCA, from which --presence {world.presence} cannot be computed. "
            "Derive a reference with --presence rca.",
            code="amounts_required",
        )
