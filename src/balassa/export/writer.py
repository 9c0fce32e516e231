"""Maps selected relations to output paths, and writes them atomically."""

import ntpath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from urllib.parse import quote

from balassa.core.database import Database, Row
from balassa.core.errors import RefusedError
from balassa.core.progress import track_progress
from balassa.export.csv_parquet import write_csv, write_parquet
from balassa.export.names import NameRules, make_unique_names
from balassa.export.selection import Selection
from balassa.io.atomic_write import write_atomically
lazy from balassa.export.stata import write_stata
lazy from balassa.export.workbook import write_workbook

MAX_PAIRS = 10_000_000
_MAX_FILE_NAME_LENGTH = 255


@dataclass(frozen=True)
class Destination:
    """`path` is a file if its suffix is `file_format`, and otherwise a directory."""

    path: Path
    file_format: str
    warehouse_path: Path | None
    overwrite: bool

    @property
    def is_file(self) -> bool:
        return self.path.suffix.lower() == f".{self.file_format}"

    def get_output_paths(self, names: Sequence[str]) -> list[Path]:
        """Return the one file, or else a portable path in the directory for each of `names`."""
        if self.is_file:
            return [self.path]
        extension = f".{self.file_format}"
        rules = NameRules(
            _MAX_FILE_NAME_LENGTH - len(extension),
            is_reserved=lambda stem: ntpath.isreserved(stem + extension),
        )
        stems = make_unique_names([quote(name, "") for name in names], rules)
        return [self.path / (stem + extension) for stem in stems]


def validate_pair_counts(database: Database, selections: Sequence[Selection]) -> None:
    for selection in selections:
        if (pair_count := selection.estimate_pair_count(database)) > MAX_PAIRS:
            raise RefusedError(
                f"{selection.name} has about {pair_count:,} rows, one for every pair. Narrow it "
                "with --dataset and --years, or add --all-pairs to write them all.",
                code="too_many_pairs",
            )


def write_selections(
    database: Database, selections: Sequence[Selection], destination: Destination
) -> list[Row]:
    """Write all of `selections` or none, and return the name, row count and path of each."""
    if not selections:
        raise RefusedError(
            "There are no rows to export. `balassa status` shows what is loaded.",
            code="nothing_to_export",
        )
    is_workbook = destination.file_format == "xlsx"
    if destination.is_file and not is_workbook and len(selections) > 1:
        raise RefusedError(
            f"{destination.path} can hold only one relation. Name one, or give --output a "
            "directory.",
            code="several_relations_in_one_file",
        )
    names = [selection.name for selection in selections]
    paths = destination.get_output_paths(["export"] if is_workbook else names)
    warehouse_path, overwrite = destination.warehouse_path, destination.overwrite
    with write_atomically(paths, warehouse_path, overwrite=overwrite) as staging_paths:
        if is_workbook:
            row_counts = write_workbook(database, selections, staging_paths[0])
        else:
            row_counts = [
                _write_file(database, selection, path, destination)
                for selection, path in zip(selections, staging_paths, strict=True)
            ]
    return [
        {"relation": name, "rows": row_count, "written to": path}
        for name, row_count, path in zip(names, row_counts, cycle(paths), strict=False)
    ]


def _write_file(
    database: Database, selection: Selection, path: Path, destination: Destination
) -> int:
    with track_progress(f"Writing {selection.name}"):
        if destination.file_format == "parquet":
            return write_parquet(database, selection, path, partition=not destination.is_file)
        write_rows = write_csv if destination.file_format == "csv" else write_stata
        return write_rows(database, selection, path)
