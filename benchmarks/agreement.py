"""How far a peer's answers are from those in our warehouse."""

import duckdb
import numpy as np

from balassa.core.engine import quote_literal

# measure: our relation, the peer's file, and their key beyond the year
_MEASURES = {
    "rca": ("rca", "cells", "location, product"),
    "density": ("opportunities", "cells", "location, product"),
    "eci": ("eci", "locations", "location"),
    "coi": ("eci", "locations", "location"),
    "pci": ("pci", "products", "product"),
}


def compute_max_differences(warehouse, peer_folder):
    """The largest difference in each measure. A value that only the peer has is infinitely far."""
    with duckdb.connect() as connection:
        connection.execute(f"attach {quote_literal(warehouse)} as ours (read_only); use ours")
        for name in ("cells", "locations", "products"):
            path = quote_literal(peer_folder / f"{name}.parquet")
            connection.execute(f"create temp view peer_{name} as from {path}")
        gaps = {measure: _compute_max_difference(connection, measure) for measure in _MEASURES}
        return gaps | {"cog": _compute_cog_difference(connection)}


def compute_max_location_differences(output_directory, peer_folder):
    """The same for ECI and COI alone, where ours are in a file too. COI sums every density."""
    with duckdb.connect() as connection:
        for name, directory in (("eci", output_directory), ("peer_locations", peer_folder)):
            connection.execute(
                f"create view {name} as from {quote_literal(directory / 'locations.parquet')}"
            )
        return {measure: _compute_max_difference(connection, measure) for measure in ("eci", "coi")}


def _compute_max_difference(connection, measure):
    relation, file, key = _MEASURES[measure]
    # The packages scale their indices in different ways; ours are z-scores.
    z_score = f"({measure} - avg({measure}) over years) / stddev({measure}) over years"
    theirs = measure if file == "cells" else z_score
    [gap] = connection.execute(
        f"""with peer as (
            select year, {key}, {theirs} as answer from peer_{file}
            where isfinite({measure}) and {"rca > 0" if measure == "rca" else "true"}
            window years as (partition by year)
        )
        select max(coalesce(abs(answer - {measure}), 'inf'::double))
        from peer left join {relation} using (year, {key})"""
    ).fetchone()
    return np.inf if gap is None else gap


def _compute_cog_difference(connection):
    """The peer defines COG in its own way, so apply the Atlas's formula to its last year."""
    last_year = "year = (select max(year) from peer_products)"

    def matrix(relation, measure):
        cells = connection.execute(
            f"select location, product, {measure} from {relation} where {last_year}"
        )
        return cells.df().pivot(index="location", columns="product", values=measure)

    rca = matrix("peer_cells", "rca")
    pci = (
        connection.execute(f"from peer_products where {last_year}").df().set_index("product")["pci"]
    )
    pci = ((pci - pci.mean()) / pci.std()).dropna()
    present = rca[pci.index].ge(1).to_numpy(float)
    ubiquity = present.sum(axis=0)
    proximity = present.T @ present / np.maximum.outer(ubiquity, ubiquity)
    np.fill_diagonal(proximity, 0)
    absent = 1 - present
    expected = absent * ((absent * pci.to_numpy() / proximity.sum(axis=1)) @ proximity)
    ours = matrix("opportunities", "cog").reindex(index=rca.index, columns=pci.index)
    return np.nan_to_num(np.abs(ours.to_numpy() - expected), nan=np.inf).max()
