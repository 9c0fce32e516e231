"""Handles a load or a drop that changes a dataset's values from amounts to RCA, or back."""

from balassa.config.settings import DatasetSettings
from balassa.core.database import Database
from balassa.datasets.configuration import store_chosen_settings
from balassa.datasets.settings_repository import require_settings
from balassa.ingest.tidy import RCA_UNIT


def apply_unit_change(
    database: Database, dataset: str, old_unit: str | None, unit: str | None
) -> list[str]:
    """Reset a chosen presence of `given` when amounts replace RCA. Return any notice."""
    if (unit == RCA_UNIT) == (old_unit == RCA_UNIT):
        return []
    presence = "given"
    if unit != RCA_UNIT:
        chosen = require_settings(database, DatasetSettings, dataset).restore_user_choices()
        presence = "rca" if chosen.presence == "given" else chosen.presence
        store_chosen_settings(database, dataset, {"presence": presence})
    return [f"The values of {dataset!r} are now {unit or 'amounts'}: presence is {presence}."]
