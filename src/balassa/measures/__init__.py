"""Stored results: `inputs` reads, `results` solves without a database, `result_writer` stores."""
