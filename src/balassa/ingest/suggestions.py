"""Runs a reader, and on a refusal keeps only the suggestions with which it succeeds."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from balassa.config.read_options import ReadOptions
from balassa.core.errors import RefusedError, Suggestion
from balassa.ingest.sources.containers import Source, open_sources

_MAX_SUGGESTIONS = 5
_MIN_TRIALS, _MAX_TRIALS = 6, 20
# Each trial reads the sources again, so large ones get fewer.
_TRIAL_BYTES = 10**9
_BYTES_PER_COLUMN = 20_000  # Inferring a column's role takes at least as long as reading these.
# These say that the values are of another kind. Overruling that is never part of another answer.
_FINAL_CODES = ("not_exports", "other_flow_in_note", "unsuitable_indicator", "implausible_gdp")

type Reader[Options, Rows] = Callable[[Sequence[Source], Options], Rows]


class _Trial(NamedTuple):
    """Answers to a chain of `questions`. `cost` is the sum of their ranks."""

    cost: int = 0
    overrides: Mapping[str, Any] = {}
    notes: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()


def run_reader[Options: ReadOptions, Rows](
    read: Reader[Options, Rows], arguments: Sequence[object], options: Options
) -> Rows:
    """Open the sources `arguments`, and return what `read` makes of them."""
    with open_sources(arguments, options.resources.threads) as sources:
        try:
            return read(sources, options)
        except RefusedError as error:
            refusal = error.with_traceback(None)  # Frees the tables that were read.
        raise _verify_suggestions(refusal, read, sources, options) if refusal.cures else refusal


def _verify_suggestions[Options: ReadOptions](
    error: RefusedError, read: Reader[Options, object], sources: Sequence[Source], options: Options
) -> RefusedError:
    """Search best first for options that load. A further question extends a suggestion."""

    def list_trials(parent: _Trial, question: RefusedError) -> list[_Trial]:
        trials = (
            _Trial(
                parent.cost + rank,
                options.merge_overrides(parent.overrides, answer.options),
                (*parent.notes, answer.note),
                (*parent.questions, question.message),
            )
            for rank, answer in enumerate(question.cures)
        )
        return [trial for trial in trials if trial.overrides != parent.overrides]

    sizes = {table.file.name: table.file.packed_size for each in sources for table in each.tables}
    column_count = max(len(table.keys) for each in sources for table in each.tables)
    size = sum(sizes.values()) + _BYTES_PER_COLUMN * column_count
    trial_count = max(_MIN_TRIALS, min(_MAX_TRIALS, _TRIAL_BYTES // (size + 1)))
    queue, verified, failures = list_trials(_Trial(), error), list[_Trial](), []
    while queue and len(verified) < _MAX_SUGGESTIONS and (trial_count := trial_count - 1) >= 0:
        queue.remove(trial := min(queue, key=lambda item: item.cost))
        try:
            read(sources, changed := options.apply_overrides(trial.overrides))
            verified.append(trial)
        except RefusedError as question:
            arguments = " ".join(changed.to_cli_arguments(options))
            failures.append(f"With {arguments or 'fewer options'}: {question.message}")
            queue += [] if question.code.startswith(_FINAL_CODES) else list_trials(trial, question)
    messages = verified[0].questions if verified else (error.message, *failures[:1])
    suggestions = [
        Suggestion(trial.overrides, ", and ".join(dict.fromkeys(filter(None, trial.notes))))
        for trial in verified
    ]
    return RefusedError("\n".join(dict.fromkeys(messages)), suggestions, code=error.code)
