"""Time one contestant on a DataFrame: balassa|peer TRADE.csv OUTPUT_FOLDER CALLS COMPLEX_END.

The clock covers each call, up to having ECI as a DataFrame. It adds a line to seconds.jsonl.
"""

import json
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

contestant, source, output, calls = sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4])

if contestant == "peer":
    from with_economic_complexity import solve

    def scores_of(trade):
        return dict(solve(trade))["locations"]
else:
    from balassa import solve

    def scores_of(trade):
        return solve(trade, complex_end=sys.argv[5]).table("eci")


types = pyarrow.csv.ConvertOptions(column_types={"product": pa.string()})
trade = pyarrow.csv.read_csv(source, convert_options=types).to_pandas(strings_to_categorical=True)
seconds = []
for _ in range(calls):
    start = time.perf_counter()
    scores = scores_of(trade)
    seconds.append(time.perf_counter() - start)
scores.to_parquet(output / "locations.parquet")
with (output / "seconds.jsonl").open("a") as file:
    print(json.dumps(seconds), file=file)
