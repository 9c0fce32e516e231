"""The sections of each page, and the public names and order of their charts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from balassa.report.chart import Chart
from balassa.report.charts import (
    basket,
    changes,
    clubs,
    clusters,
    comparison,
    distribution,
    incomes,
    maps,
    matrix,
    product,
    product_space,
    prospects,
    rankings,
    shortlist,
)
from balassa.report.scope import Scope


@dataclass(frozen=True)
class SectionSpec:
    """`source` is the kind of data that the charts require. `title` may contain {products}."""

    title: str
    source: Literal["dataset", "series"] | None
    charts: dict[str, Callable[[Scope], Chart]]

    def has_data(self, scope: Scope) -> bool:
        return not self.source or bool(scope.dataset if self.source == "dataset" else scope.series)


WORLD = (
    SectionSpec(
        "Economic complexity",
        "dataset",
        {
            "eci_map": maps.draw_eci_map,
            "eci_ranking": rankings.draw_eci_ranking,
            "ranks_over_time": rankings.draw_rank_history,
            "eci_course": rankings.draw_eci_history,
            "eci_against_income": incomes.draw_eci_against_income,
            "unranked": rankings.draw_unranked_locations,
        },
    ),
)
PRODUCTS = (
    SectionSpec(
        "{products}",
        "dataset",
        {
            "product_space": product_space.draw_product_space,
            "product_ranking": rankings.draw_product_ranking,
            "matrix": matrix.draw_matrix_by_diversity,
            "matrix_by_complexity": matrix.draw_matrix_by_complexity,
        },
    ),
)
INCOME = (
    SectionSpec(
        "Income", "series", {"gdp_map": maps.draw_gdp_map, "gdp_ranking": incomes.draw_gdp_ranking}
    ),
    SectionSpec(
        "Its distribution",
        "series",
        {
            "gdp_histogram": distribution.draw_gdp_histogram,
            "relative_gdp_histogram": distribution.draw_relative_gdp_histogram,
            "gdp_level": distribution.draw_gdp_level,
            "gdp_shape": distribution.draw_gdp_shape,
            "gdp_entropy": distribution.draw_gdp_entropy,
            "gdp_convergence": distribution.draw_gdp_convergence,
            "lorenz": distribution.draw_lorenz_curves,
            "gini": distribution.draw_gini,
            "rank_correlation": distribution.draw_rank_correlation,
            "sample_size": distribution.draw_sample_size,
        },
    ),
    SectionSpec(
        "Clusters and clubs",
        "series",
        {
            "cluster_paths": clusters.draw_cluster_paths,
            "cluster_growth": clusters.draw_cluster_growth,
            "cluster_scores": clusters.draw_cluster_scores,
            "convergence_clubs": clubs.draw_convergence_clubs,
        },
    ),
)
LOCATION = (
    SectionSpec(
        "Its basket",
        "dataset",
        {
            "export_basket": basket.draw_export_basket,
            "eci_drivers": basket.draw_eci_contributions,
            "similar_locations": basket.draw_similar_locations,
        },
    ),
    SectionSpec(
        "How it has changed",
        "dataset",
        {
            "rank_course": rankings.draw_location_rank,
            "market_shares": basket.draw_market_shares,
            "eci_change": changes.draw_eci_change,
            "new_products": changes.draw_new_products,
        },
    ),
    SectionSpec(
        "What next",
        "dataset",
        {
            "product_space": product_space.draw_product_space,
            "opportunities": shortlist.draw_opportunities,
            "opportunity_map": shortlist.draw_opportunity_map,
        },
    ),
    SectionSpec(
        "Income",
        "series",
        {
            "gdp_course": incomes.draw_gdp_history,
            "growth_projection": prospects.draw_growth_projection,
            "eci_against_income": incomes.draw_eci_against_income,
            "gdp_peers": prospects.draw_gdp_peers,
        },
    ),
)
PRODUCT = (
    SectionSpec(
        "Where it is found",
        "dataset",
        {
            "product_holders": product.draw_product_exporters,
            "product_map": product.draw_product_map,
        },
    ),
    SectionSpec(
        "What goes with it",
        "dataset",
        {
            "product_neighbours": product.draw_product_neighbours,
            "product_entrants": product.draw_product_entrants,
            "product_space": product_space.draw_product_space,
            "product_course": product.draw_pci_history,
        },
    ),
)
COMPARISON = (
    SectionSpec("Side by side", None, {"compared_figures": comparison.draw_compared_indicators}),
    SectionSpec(
        "Economic complexity",
        "dataset",
        {
            "ranks_over_time": rankings.draw_rank_history,
            "eci_course": rankings.draw_eci_history,
            "compared_sectors": comparison.draw_compared_sectors,
            "compared_products": comparison.draw_compared_products,
        },
    ),
    SectionSpec(
        "Income",
        "series",
        {
            "gdp_course": incomes.draw_gdp_history,
            "eci_against_income": incomes.draw_eci_against_income,
        },
    ),
)


def get_report_sections(scope: Scope) -> tuple[SectionSpec, ...]:
    return LOCATION if scope.location else (*WORLD, *PRODUCTS, *INCOME)
