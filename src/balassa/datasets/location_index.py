"""Looks up a loaded location by its code, its name, or any known name of a country."""

import difflib
from collections.abc import Sequence
from operator import itemgetter

from balassa.core.database import Row
from balassa.core.errors import RefusedError
lazy from balassa.reference.location_resolver import find_country


class LocationIndex:
    """Case-insensitive index of rows that have a `location` and a `location_name`.

    `subject` names where the rows come from, at the start of an error message.
    """

    def __init__(self, locations: Sequence[Row], subject: str) -> None:
        self._subject = subject
        self._rows = {
            row[column].casefold(): row
            for column in ("location_name", "location")
            for row in sorted(locations, key=itemgetter("location"), reverse=True)
        }

    def get_location(self, text: str) -> Row | None:
        if row := self._rows.get(text.casefold()):
            return row
        country = find_country(text)
        return self._rows.get(country.code.casefold()) if country else None

    def require_location(self, text: str) -> Row:
        if row := self.get_location(text):
            return row
        matches = difflib.get_close_matches(text.casefold(), self._rows)
        names = ", ".join(dict.fromkeys(self._rows[key]["location_name"] for key in matches))
        hint = f"The nearest names are: {names}." if names else "The relation locations has all."
        raise RefusedError(
            f"{self._subject} has no location {text!r}. {hint}", code="unknown_location"
        )
