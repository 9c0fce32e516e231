"""User-facing errors."""

import pickle

from balassa.core.errors import Suggestion, UsageError


def test_error_survives_pickling():
    """A process pool pickles the errors of its workers."""
    error = UsageError("No year.", [Suggestion({"year": 2020})], code="missing_year")
    restored = pickle.loads(pickle.dumps(error))
    assert type(restored) is UsageError
    assert (restored.code, restored.cures, str(restored)) == (error.code, error.cures, str(error))
