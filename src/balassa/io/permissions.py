"""Transfers a file's owner, group and permissions to the file that replaces it."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path


def copy_permissions(source: Path, destination: Path, mode: int | None = None) -> None:
    """Give `destination` the ownership, POSIX ACL and, unless `mode` is given, mode of `source`.

    The steps are not atomic, so `destination` must be in a private staging directory.
    """
    source_stat = source.stat()
    mode = stat.S_IMODE(source_stat.st_mode) if mode is None else mode
    if sys.platform != "win32":
        # Any member may keep the group, but only root may keep another user as the owner.
        with suppress(OSError):
            os.chown(destination, -1, source_stat.st_gid)
            os.chown(destination, source_stat.st_uid, -1)
        if destination.stat().st_gid != source_stat.st_gid:
            mode = _intersect_group_and_other_bits(mode)
    if sys.platform == "linux":
        # An ACL inherited from the parent directory may grant access that `source` does not.
        with suppress(OSError):
            os.removexattr(destination, "system.posix_acl_access")
    shutil.copystat(source, destination)
    os.utime(destination)
    if destination.stat().st_mode & 0o7777 != mode:
        destination.chmod(mode)


def copy_tree_permissions(source: Path, destination: Path) -> None:
    """Apply `copy_permissions` recursively. Either argument may be a file or a directory.

    A path with no counterpart in `source` gets only the access that all of `source` grants.
    """
    source_paths = [path for path in (source, *source.rglob("*")) if path.exists()]
    file_mode = _get_common_file_mode(source_paths)
    directory_mode = 0o700 | file_mode | (file_mode & 0o044) >> 2
    # The deepest path goes first, because a directory's new mode may deny access to its entries.
    for path in sorted((destination, *destination.rglob("*")), reverse=True):
        candidates = [other for other in source_paths if other.is_dir() == path.is_dir()]
        counterpart = source / path.relative_to(destination)
        if counterpart in candidates:
            copy_permissions(counterpart, path)
        else:
            mode = directory_mode if path.is_dir() else file_mode
            copy_permissions((candidates or source_paths)[-1], path, mode)


def _intersect_group_and_other_bits(mode: int) -> int:
    """Return a mode that grants nobody more than `mode` does, whichever group owns the file."""
    common_bits = mode >> 3 & mode & 0o7
    return mode & 0o700 | common_bits << 3 | common_bits


def _get_common_file_mode(paths: list[Path]) -> int:
    """Return the read and write bits that every file in `paths` grants, through its directories."""
    common_mode = 0o666
    for path in paths:
        mode = path.stat().st_mode
        if path.is_dir():
            # A class of users without the search bit can neither read nor write the entries.
            mode &= (mode & 0o111) * 0o6
        common_mode &= mode
    has_one_group = len({path.stat().st_gid for path in paths}) == 1
    return common_mode if has_one_group else _intersect_group_and_other_bits(common_mode)
