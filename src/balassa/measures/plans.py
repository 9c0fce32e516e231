"""The identity of a result, and the fingerprint that decides when it is out of date."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Subject:
    """The key of a sequence of versions. The fields are columns of `_store.versions`."""

    result: str
    year: int
    dataset: str | None = None
    series: str | None = None
    first_year: int | None = None
    method: str | None = None
    distance: str | None = None

    @property
    def key(self) -> str:
        return json.dumps(list(vars(self).values()))


@dataclass(frozen=True)
class Plan:
    """A result that should exist. It is solved again when its fingerprint changes.

    `is_ready` is False while a result that it depends on is out of date.
    """

    subject: Subject
    input_digest: str
    settings: Mapping[str, Any]
    load_ids: Sequence[int]
    is_ready: bool = True

    @property
    def fingerprint(self) -> str:
        # A setting that a later release adds is None, and must not change a fingerprint.
        settings = {name: value for name, value in self.settings.items() if value is not None}
        payload = json.dumps([self.input_digest, settings], sort_keys=True)
        return hashlib.sha256(payload.encode()).hexdigest()


@dataclass(frozen=True)
class Job:
    """A plan being solved. Every row of its results carries `version_id`."""

    plan: Plan
    version_id: int
