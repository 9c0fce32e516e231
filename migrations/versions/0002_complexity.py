"""ECI, PCI, the spectrum behind them, and opportunities."""

from balassa.warehouse.migrating import compressed, create_table
from sqlalchemy import Double, Integer, String

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    create_table(
        "eci",
        version_id=Integer,
        location_index=Integer,
        location=String,
        location_name=String,
        eci=Double,
        eci_rank=Integer,
        projected_eci=Double,
        coi=Double,
        diversity=Double,
        cut_side=Integer,
    )
    create_table(
        "pci",
        version_id=Integer,
        product_id=Integer,
        pci=Double,
        pci_rank=Integer,
        pci_on_eci_scale=Double,
        cut_side=Integer,
    )
    create_table(
        "eci_diagnostics",
        version_id=Integer,
        sign_rule=String,
        diversity_correlation=Double,
        spectral_gap=Double,
        normalized_cut=Double,
    )
    create_table("eigenvalues", version_id=Integer, position=Integer, eigenvalue=Double)
    create_table(
        "opportunities",
        version_id=compressed("integer", "rle"),
        location_index=compressed("integer", "rle"),
        product_id=compressed("integer", "bitpacking"),
        density=compressed("double", "uncompressed"),
        cog=compressed("double", "uncompressed"),
    )
