"""Forecasts of product entry and of GDP growth."""
