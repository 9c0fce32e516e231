"""Run one query as a BI tool would, on a new connection with 2 GB: WAREHOUSE SQL."""

import sys

import duckdb

with duckdb.connect(sys.argv[1], read_only=True, config={"memory_limit": "2GB"}) as connection:
    connection.execute(sys.argv[2]).fetchall()
