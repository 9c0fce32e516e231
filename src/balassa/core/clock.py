"""The current time, as the warehouse stores it."""

from datetime import UTC, datetime


def get_utc_now() -> datetime:
    """Return the time in UTC to the second, without a time zone."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
