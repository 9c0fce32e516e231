"""The backbone of the product space."""

import numpy as np

from balassa.measures.base import YearMeasure
from balassa.measures.result_tables import Tables
from balassa.measures.year_solution import YearSolution
from balassa.numerics.relatedness import backbone


def _solve_year(year: YearSolution) -> Tables:
    # Ties are broken by product code, because ids depend on the order of the loads.
    columns = np.argsort(year.inputs.products)
    edges = backbone.compute_backbone(year.ranked_world.take(columns, axis=1))
    product_ids = year.inputs.product_ids[columns]
    return {
        "product_space": {
            "product_id": product_ids[edges.first],
            "other_product_id": product_ids[edges.second],
            "proximity": edges.proximity,
            "is_in_tree": edges.is_in_tree,
            "is_nearest": edges.is_nearest,
        }
    }


MEASURE = YearMeasure(
    name="product_space",
    title="product space",
    definition=1,
    tables=("product_space",),
    solve=_solve_year,
    is_costly=True,
)
