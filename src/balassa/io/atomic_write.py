"""Writes exports and reports atomically, and never over the warehouse."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from balassa.core.errors import RefusedError
from balassa.io.permissions import copy_tree_permissions


@contextmanager
def write_atomically(
    targets: Sequence[Path], warehouse_path: Path | None, *, overwrite: bool
) -> Iterator[list[Path]]:
    """Yield a staging path for each target. At the end, all targets are replaced or none.

    A replaced target keeps its permissions. A symbolic link stays, and its referent is replaced.
    """
    for target in targets:
        _validate_target(target, warehouse_path, overwrite)
    resolved_targets = [target.resolve() for target in targets]
    for target, resolved_target in zip(targets, resolved_targets, strict=True):
        if resolved_targets.count(resolved_target) > 1 and target.is_symlink():
            raise RefusedError(
                f"{target} is a link to {resolved_target}, where another relation would be "
                "written too. Name another directory with --output.",
                code="duplicate_output",
            )
    with ExitStack() as undo:
        with ExitStack() as cleanup:
            staging_paths = []
            for target in resolved_targets:
                _create_directories(target.parent, undo)
                # Its mode is 700, and it is on the target's file system, so a rename is atomic.
                directory = tempfile.TemporaryDirectory(prefix=".balassa-", dir=target.parent)
                staging_paths.append(Path(cleanup.enter_context(directory), "new"))
            yield staging_paths
            _replace_targets(staging_paths, resolved_targets)
        undo.pop_all()


def _create_directories(directory: Path, undo: ExitStack) -> None:
    """Create `directory` and its missing parents, and register their removal with `undo`."""
    for path in reversed([path for path in (directory, *directory.parents) if not path.is_dir()]):
        if path.exists():
            raise RefusedError(
                f"{path} is not a directory. Name another with --output.",
                code="output_parent_not_directory",
            )
        path.mkdir()
        undo.callback(path.rmdir)


def _validate_target(target: Path, warehouse_path: Path | None, overwrite: bool) -> None:
    if not target.exists():
        return
    if warehouse_path and target.samefile(warehouse_path):
        raise RefusedError(
            f"{target} is the warehouse itself. Name another file with --output.",
            code="output_is_warehouse",
        )
    if not (target.is_file() or _is_partitioned_export(target)):
        raise RefusedError(
            f"{target} exists, and is neither a file nor an earlier export. "
            "Name another path with --output.",
            code="output_not_replaceable",
        )
    if not overwrite:
        raise RefusedError(
            f"{target} exists. Add --overwrite, or name another with --output.",
            code="output_exists",
        )


def _is_partitioned_export(directory: Path) -> bool:
    return directory.suffix == ".parquet" and all(
        path.match("year=*" if path.is_dir() else "year=*/*.parquet")
        for path in directory.rglob("*")
    )


def _replace_targets(staging_paths: Sequence[Path], targets: Sequence[Path]) -> None:
    """Rename each staging path to its target. If one rename fails, undo the earlier ones."""
    with ExitStack() as undo:
        for staging_path, target in zip(staging_paths, targets, strict=True):
            if target.exists():
                copy_tree_permissions(target, staging_path)
                undo.callback(target.rename(staging_path.with_suffix(".old")).replace, target)
            undo.callback(staging_path.replace(target).rename, staging_path)
        undo.pop_all()
