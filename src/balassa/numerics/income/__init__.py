"""Clustering, convergence clubs and rank correlations of income series."""
