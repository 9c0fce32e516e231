"""Finds a file in the listing of a Dataverse dataset. Each release gives the file a new id."""

import hashlib
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from balassa.io.download import DownloadFailedError, download_file


@dataclass(frozen=True)
class ListedFile:
    """The metadata of a file as it was uploaded. `algorithm` is hashlib's name for `digest`'s."""

    id: int
    size: int | None
    algorithm: str | None
    digest: str | None

    def describe_mismatch(self, path: Path) -> str | None:
        """Return how the file at `path` differs from the listing, or None if it matches."""
        if self.size not in (None, size := path.stat().st_size):
            return f"it has {size:,} bytes, and Dataverse lists {self.size:,}"
        if self.algorithm:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, self.algorithm).hexdigest()
            if digest != self.digest:
                return (
                    f"its {self.algorithm} checksum is {digest}, and Dataverse lists {self.digest}"
                )
        return None


def find_file(file_name: str, listing_url: str) -> ListedFile:
    with tempfile.TemporaryDirectory(prefix="balassa-") as directory:
        download_file(listing_url, path := Path(directory) / "listing")
        try:
            matches = _parse_listing(path.read_bytes(), file_name)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise DownloadFailedError(listing_url, "it is not a list of files") from error
    if len(matches) != 1:
        count = f"{len(matches)} files" if matches else "no file"
        raise DownloadFailedError(
            listing_url, f"it lists {count} named {file_name}", is_missing=True
        )
    return matches[0]


def _parse_listing(content: bytes, file_name: str) -> list[ListedFile]:
    # A dataset whose versions have all been withdrawn has no latestVersion.
    entries = json.loads(content)["data"].get("latestVersion", {"files": []})["files"]
    matches = []
    for file in (entry["dataFile"] for entry in entries):
        # For a table that Dataverse has converted, `filename` and `filesize` describe the converted
        # file, and `checksum` describes the original.
        if file.get("originalFileName", file["filename"]) == file_name:
            size = file.get("originalFileSize" if "originalFileName" in file else "filesize")
            checksum = file.get("checksum", {})
            algorithm = checksum.get("type", "").replace("-", "").lower()
            matches.append(
                ListedFile(
                    int(file["id"]),
                    None if size is None else int(size),
                    hashlib.new(algorithm).name if algorithm else None,
                    checksum["value"].lower() if algorithm else None,
                )
            )
    return matches
