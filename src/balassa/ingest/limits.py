"""Size limits of one load. Each is well above a full BACI release."""

from balassa.core.errors import RefusedError

UNPACKED_BYTES = 100 * 10**9
UNPACKED_WORKBOOK_BYTES = 10**9
# Real tables compress by 40 at most, so this stops a damaged or hostile archive early.
COMPRESSION_RATIO = 200
BYTES_EXEMPT_FROM_RATIO = 10**8
ARCHIVE_DEPTH = 4
FILES = 10_000
COLUMNS = 20_000
VALUES_PER_TABLE = 100_000_000
CELLS_PER_SHEET = 50_000_000
HTML_BYTES = 10**8
HTML_CELLS = 5_000_000
LABELS_PER_COLUMN = 500_000
LOCATIONS = 100_000
PRODUCTS = 100_000


def validate_count(source_name: str, count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise RefusedError(
            f"{source_name} holds more than {limit:,} {noun}, which is the limit. "
            "Check that it is the right file, or cut it down.",
            code="size_limit_exceeded",
        )
