"""Serializes a chart's table for tables.js: each column with its heading and number format."""

from typing import Any

import pandas as pd

from balassa.queries.cache import Table
from balassa.report.chart import convert_to_json
from balassa.report.scope import Scope

# A format is a key of FORMATS in tables.js. Unlisted numeric columns get three significant digits.
_COLUMN_STYLES = {
    "aar": ("Average growth", "percent"),
    "complexity_gap": ("Complexity gap", 2),
    "contribution": ("Contribution", 4),
    "country_share": ("Share no richer", "percent"),
    "density": ("Density", 2),
    "earlier_eci": ("Earlier ECI", 2),
    "earlier_rca": ("Earlier RCA", 2),
    "eci": ("ECI", 2),
    "eci_change": ("Change in ECI", 2),
    "eci_gain": ("ECI gain", 4),
    "eci_lower": ("From", 2),
    "eci_rank": ("Rank", 0),
    "eci_upper": ("To", 2),
    "entry_probability": ("Chance of entry", "percent"),
    "feasibility": ("Feasibility", 2),
    "fitted_gdp": ("GDP on the line", 0),
    "gdp": ("GDP per head", 0),
    "gdp_rank": ("Rank", 0),
    "growth_lower": ("Growth, from", "percent"),
    "growth_upper": ("Growth, to", "percent"),
    "income_share": ("Share of income", "percent"),
    "is_present": ("Specializes", "text"),
    "later_eci": ("Later ECI", 2),
    "market_share": ("Share of the total", "percent"),
    "mcp": ("Presence", "number"),
    "mean_gdp": ("Mean GDP per head", 0),
    "opportunity_rank": ("Rank", 0),
    "pci": ("PCI", 2),
    "pci_on_eci_scale": ("PCI on ECI's scale", 2),
    "pci_rank": ("Rank", 0),
    "prize": ("Prize", 2),
    "projected_eci": ("Projected ECI", 2),
    "projected_growth": ("Projected growth", "percent"),
    "proximity": ("Proximity", 2),
    "rca": ("RCA", 2),
    "score": ("Score", 2),
    "share": ("Share", "percent"),
    "similarity": ("Overlap", "percent"),
    "world_growth": ("Market growth", "percent"),
}


def serialize_table(table: Table, scope: Scope) -> dict[str, Any]:
    styles = _COLUMN_STYLES | {
        "exports": (scope.amount_title if scope.dataset else "", "amount"),
        "world_exports": (scope.terms.select_term("World exports", "Size in all"), "amount"),
        "total": ("Total of all locations", "amount"),
        "location_name": ("Location", "text"),
        "product_name": (scope.terms.product.capitalize(), "text"),
        "product": ("Code", "text"),
    }
    columns = []
    for name in table.rows.columns:
        cells = table.rows[name]
        is_number = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
        default_format = "year" if name.endswith("year") else "number" if is_number else "text"
        default_style = (name.replace("_", " ").capitalize(), default_format)
        heading, cell_format = styles.get(name.removeprefix("other_"), default_style)
        column = {"name": name, "heading": heading, "format": cell_format, "values": cells}
        if pd.api.types.is_string_dtype(cells):
            column["values"], column["dictionary"] = pd.factorize(cells)
        columns.append(convert_to_json(column, escape=False))
    return {"sql": table.sql, "length": len(table.rows), "columns": columns}
