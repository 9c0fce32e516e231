"""Splits the headers of value columns into period, matrix label and heading."""

import re
from collections.abc import Sequence
from dataclasses import replace

from balassa.ingest.publishers import Publisher
from balassa.ingest.sources.source_table import SourceTable
from balassa.ingest.table_spec import ValueColumn
from balassa.ingest.text.periods import is_year_header, parse_period
from balassa.ingest.text.tokenizer import tokenize

_BRACKETED = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")


def split_periods(table: SourceTable, columns: Sequence[int]) -> list[ValueColumn]:
    """Return those of `columns` whose header states a year, with the rest as their heading."""
    for has_price_base in (True, False):
        dated = []
        for column in columns:
            levels = dict.fromkeys(filter(None, table.levels[column]))
            periods = [parse_period(text, has_price_base=has_price_base) for text in levels]
            period = " ".join(period.text for period in periods if period.text)
            heading = " | ".join(period.remainder for period in periods if period.remainder)
            if is_year_header(period) and "rank" not in heading.lower():
                dated.append(ValueColumn(column, heading, period))
        # "2019 USD" is a price base, unless "2020 USD" stands beside it.
        if len(dated) >= (1 if has_price_base else 2):
            return dated
    return []


def split_labels(columns: Sequence[ValueColumn]) -> list[ValueColumn]:
    """Return a matrix's `columns` with a label each, and as heading only what describes values."""
    common = set.intersection(*({*re.split(r"[\s_|]+", column.heading)} for column in columns))
    shared = " ".join(word for word in re.split(r"[\s_|]+", columns[0].heading) if word in common)
    tokens = tokenize(shared, is_title=True)
    shared = f"{tokens.flow} {tokens.unit_text}".strip()
    result = []
    for column in columns:
        parts = column.heading.split(" | ")
        if (match := _BRACKETED.fullmatch(parts[-1])) and tokenize(match[2]).is_statement:
            parts[-1:] = match.groups()
        statements = [part for part in parts if len(parts) > 1 and tokenize(part).is_statement]
        label = " ".join(part for part in parts if part not in statements) or parts[0]
        result.append(replace(column, label=label, heading=" ".join(statements) or shared))
    return result


def list_declared_columns(
    table: SourceTable, publisher: Publisher, notes: str
) -> list[ValueColumn]:
    """Return the columns in `publisher.values`, without those that hold only flags of 0 and 1."""
    matches = ((re.search(key, notes), text) for key, text in publisher.price_base.items())
    price_base = next((match.expand(text) for match, text in matches if match), "")
    columns: dict[str, ValueColumn] = {}
    for pattern, declared in publisher.values.items():
        for index, key in enumerate(table.keys):
            sample, fields = table.get_sample(index), dict(declared)
            is_flag = sample and all(re.fullmatch(r"[01]([.,]0+)?", text) for text in sample)
            if re.fullmatch(pattern, key) and not (is_flag and "label" not in fields):
                heading = fields.pop("label", "").format(price_base) or table.headers[index]
                names = (key, f"{key} / {fields['divisor']}") if "divisor" in fields else (key,)
                columns.setdefault(heading, ValueColumn(index, heading, names=names, **fields))
    return sorted(columns.values(), key=lambda column: column.index)
