"""Out-of-sample ECI and outlook: scores of locations outside a reference matrix, on its scale."""

from dataclasses import replace

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray, IntArray
from balassa.numerics.complexity.eci import Complexity
from balassa.numerics.relatedness.outlook import Outlook, compute_outlook
from balassa.numerics.statistics import divide_or_nan


def project_complexity(
    reference: Complexity, columns: IntArray, presence: FloatArray, is_ranked: BoolArray
) -> Complexity:
    """`columns` has, for each column of `presence`, its product index in `reference`."""
    scaled_pci = reference.pci_on_eci_scale[columns]
    eci = divide_or_nan(presence @ np.nan_to_num(scaled_pci), presence @ ~np.isnan(scaled_pci))
    return replace(
        reference,
        eci=np.where(is_ranked, eci, np.nan),
        projected_eci=eci,
        pci=reference.pci[columns],
        pci_on_eci_scale=scaled_pci,
        location_vector=np.full(len(presence), np.nan),
        product_vector=reference.product_vector[columns],
    )


def project_outlook(
    reference: FloatArray, reference_eci: FloatArray, presence: FloatArray, complexity: Complexity
) -> Outlook:
    """Return the outlook of `presence`, as unranked rows appended to the ranked `reference`."""
    combined = replace(
        complexity,
        eci=np.r_[reference_eci, np.full(len(presence), np.nan)],
        projected_eci=np.r_[reference_eci, complexity.projected_eci],
    )
    is_ranked = np.arange(len(combined.eci)) < len(reference)
    outlook = compute_outlook(np.vstack([reference, presence]), is_ranked, combined)
    rows = slice(len(reference), None)
    return Outlook(outlook.columns, outlook.density[rows], outlook.cog[rows], outlook.coi[rows])
