"""The job done with `economic-complexity` at its fastest: TRADE.csv OUTPUT_FOLDER.

Its pandas functions do the whole job. Its polars functions have no COG, and their ECI fails under
polars 1 and later, but their proximity multiplies floats, not integers, so that one is borrowed.
"""

import sys
from pathlib import Path

import economic_complexity as peer
import economic_complexity.polars
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.csv


def solve(trade):
    cells, locations, products = [], [], []
    for year, rows in trade.groupby("year"):
        rca = peer.rca(rows.pivot(index="location", columns="product", values="value"))
        eci, pci = peer.complexity(rca)
        presence = polars.from_numpy(rca.ge(1).to_numpy(float), orient="row")
        proximity = pd.DataFrame(
            economic_complexity.polars.proximity(presence), rca.columns, rca.columns
        )
        density = peer.relatedness(rca, proximities=proximity)
        cog = peer.opportunity_gain(rca, pci=pci, proximities=proximity)
        # The package has no COI. It needs the eigenvector, whose ubiquity-weighted mean is zero.
        eigenvector = pci - np.average(pci.fillna(0), weights=rca.ge(1).sum())
        coi = (density * rca.lt(1) * eigenvector).sum(axis=1)

        matrices = {"rca": rca, "density": density, "cog": cog}
        columns = {name: matrix.to_numpy().ravel() for name, matrix in matrices.items()}
        cells.append(pd.DataFrame(columns, pd.MultiIndex.from_product(rca.axes)).assign(year=year))
        locations.append(pd.DataFrame({"year": year, "eci": eci, "coi": coi}))
        products.append(pd.DataFrame({"year": year, "pci": pci}))
    tables = {"cells": cells, "locations": locations, "products": products}
    return ((name, pd.concat(frames).reset_index()) for name, frames in tables.items())


if __name__ == "__main__":
    types = pyarrow.csv.ConvertOptions(column_types={"product": pa.string()})
    trade = pyarrow.csv.read_csv(sys.argv[1], convert_options=types)
    trade = trade.to_pandas(strings_to_categorical=True)
    for name, table in solve(trade):
        table.to_parquet(Path(sys.argv[2], f"{name}.parquet"))
