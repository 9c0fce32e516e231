"""A client with nothing but DuckDB, of any release from 1.1, that reads relations whole.

Its arguments are a request as JSON and the folder in which to leave the rows. It prints its
version and the errors that it met.
"""

import json
import sys

import duckdb

request = json.loads(sys.argv[1])
connection = duckdb.connect(
    request["database"],
    read_only=request["database"] != ":memory:",
    config={"autoload_known_extensions": False, "autoinstall_known_extensions": False},
)
for statement in request["setup"]:
    connection.execute(statement)
errors = {}
for relation, reference in request["references"].items():
    try:
        connection.sql(f"select * from {reference}").write_parquet(f"{sys.argv[2]}/{relation}")
    except duckdb.Error as error:
        errors[relation] = str(error)
print(json.dumps([duckdb.__version__, errors]))
