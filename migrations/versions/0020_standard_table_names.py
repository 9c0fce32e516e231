"""Standard names for four private tables."""

from alembic import op

revision = "0020"
down_revision = "0019"

NEW_NAMES = {
    "dataset_forms": "dataset_classifications",
    "kept_values": "filtered_totals",
    "separated_observations": "disjoint_observations",
    "summed_years": "product_sum_fingerprints",
}


def upgrade() -> None:
    for old_name, new_name in NEW_NAMES.items():
        op.execute(f"alter table _store.{old_name} rename to {new_name}")
