"""Classifies the indicators in a load's tables, and chooses the one to load."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.inference.layout import get_describing_role
from balassa.ingest.table_spec import HEADING, TableSpec, ValueDescription
from balassa.ingest.text import tokenizer
from balassa.ingest.text.tokenizer import Tokens, tokenize
from balassa.ingest.text.vocabulary import normalize_header

# These headers say no more than a wide table does by saying nothing.
_GENERIC_KEY = re.compile(r"|(obs)?val(ue)?|gdp(pc|percap(ita)?|perhead)?|pop(ulation)?|units?")


class IndicatorKind(Enum):
    REAL = "GDP per head"
    NOMINAL = "GDP per head at current prices"
    NATIONAL = "in national currency"
    RATE = "a growth rate, a share or an index"
    TOTAL = "GDP in total, not per head"
    POPULATION = "a population"
    OTHER = "another indicator"
    UNSTATED = "not described"


@dataclass(frozen=True)
class Indicator:
    """An indicator in a source. Equal indicators can form one series after scaling.

    `names` also select it in --column. `options` select it where --column cannot.
    """

    kind: IndicatorKind
    tokens: Tokens
    heading_key: str = ""
    label: str | None = field(default=None, compare=False)
    names: tuple[str, ...] = field(default=(), compare=False)
    is_default: bool = field(default=False, compare=False)
    options: Mapping[str, object] = field(default_factory=dict, compare=False)

    @property
    def display_name(self) -> str:
        return self.label or next(iter(self.names), "the file's only measure")


@dataclass(frozen=True)
class Requirement:
    """The accepted `kinds`, the preferred one first. An unknown one is accepted only by name."""

    name: str
    kinds: tuple[IndicatorKind, ...]

    def allows_indicator(self, indicator: Indicator) -> bool:
        is_unknown = indicator.tokens.measure in ("", "expenditure") and not indicator.tokens.flow
        is_other = indicator.kind is IndicatorKind.OTHER
        return indicator.kind in self.kinds or (is_other and is_unknown)

    def create_error(self, indicator: Indicator, subject: str) -> RefusedError:
        name, tokens = indicator.display_name, indicator.tokens
        can_be_named = indicator.kind is IndicatorKind.OTHER and not (tokens.measure or tokens.flow)
        suggestion = Suggestion({"column": name}, f"if it is {self.name} after all")
        return RefusedError(
            f"{subject}: {name!r} is {indicator.kind.value}, so it is not taken as {self.name}. "
            "Load a file or a measure that is.",
            [suggestion] if can_be_named else [],
            code="unsuitable_indicator",
        )


_Kind = IndicatorKind
GDP = Requirement("GDP per head", (_Kind.REAL, _Kind.NOMINAL, _Kind.UNSTATED, _Kind.NATIONAL))
POPULATION = Requirement("population", (_Kind.POPULATION, _Kind.UNSTATED))


def classify_indicator(tokens: Tokens, *, is_exact: bool) -> IndicatorKind:
    """A publisher's label `is_exact`, whereas people may write "GDP" for GDP per capita."""
    is_gdp = tokens.measure == tokenizer.GDP
    if tokens.is_rate:
        return IndicatorKind.RATE
    if tokens.measure == tokenizer.POPULATION and not tokens.is_per_capita and not tokens.currency:
        return IndicatorKind.POPULATION
    is_total = tokens.scale >= 1e6 or "mktp" in tokens.remainder.split() or (is_gdp and is_exact)
    if is_total and not tokens.is_per_capita and (is_gdp or tokens.currency):
        return IndicatorKind.TOTAL
    is_unknown = is_exact and tokens.remainder.strip("0123456789 ")
    if tokens.flow or ((tokens.measure or is_unknown) and not is_gdp):
        return IndicatorKind.OTHER
    if tokens.currency == tokenizer.NATIONAL_CURRENCY:
        return IndicatorKind.NATIONAL
    if is_gdp and tokens.is_per_capita:
        return IndicatorKind.NOMINAL if tokens.prices == "current" else IndicatorKind.REAL
    return IndicatorKind.UNSTATED


def _is_generic(header: str) -> bool:
    return bool(_GENERIC_KEY.fullmatch(normalize_header(header)))


def create_indicator(spec: TableSpec, description: ValueDescription) -> Indicator:
    column, table, tokens = spec.value_columns[0], spec.table, description.tokens
    labels = [(role, text) for role, text in description.labels if text and role != HEADING]
    codes = [text for role, text in labels if role.endswith("_code")]
    kinds = {role: get_describing_role(spec.get_header(role)) for role, _ in labels}
    texts = [text for role, text in labels if text not in codes and kinds[role] != "scale"] or codes
    parts = [text for text in (column.heading, *texts) if not _is_generic(text)]
    label = f"{parts[0]} ({', '.join(parts[1:])})" if len(parts) > 1 else "".join(parts)
    is_exact = bool(texts or (spec.publisher.name and label) or "total" in column.heading.lower())
    # Some tables of GDP per capita label their rows only GDP. The size of the values then decides.
    is_bare = texts and not spec.publisher.name and tokens == Tokens(measure=tokenizer.GDP)
    kind = classify_indicator(tokens, is_exact=is_exact and not is_bare)
    if not label and tokenize(spec.options.unit or "").remainder:
        label = str(spec.options.unit)
    elif not label and tokens.prices:
        label = f"GDP per head ({replace(tokens, scale=0).unit_text})"
    names = [*filter(None, (*column.names, column.heading, *texts, *codes))]
    fallback_name = description.title or (table.part and table.sheet) or table.file.stem
    is_persons = kind is IndicatorKind.POPULATION and not tokens.remainder.removesuffix("persons")
    is_value = not texts and normalize_header(column.heading) in ("value", "val", "obsvalue")
    return Indicator(
        kind,
        tokens.unscaled,
        label=label or None,
        names=tuple(names or [fallback_name]),
        is_default=column.is_default or is_persons or is_value,
        options={"table": table.part} if table.part and not parts and not texts else {},
    )


def choose_indicator(
    indicators: Sequence[Indicator], requirement: Requirement, name: str | None, subject: str
) -> Indicator:
    """Return the indicator called `name`, or else the only one that meets `requirement` best."""
    if name is not None:
        return _find_named_indicator(indicators, requirement, name, subject)
    preferred = [item for item in indicators if item.kind is requirement.kinds[0]]
    accepted = [item for item in preferred or indicators if item.kind in requirement.kinds]
    defaults = [item for item in accepted if item.is_default]
    # Rows whose label is not understood may be another GDP per capita.
    is_doubtful = any(
        "where" in item.options and requirement.allows_indicator(item) and not item.tokens.measure
        for item in indicators
    )
    for candidates in (preferred, defaults):
        if len(candidates) == 1 and not is_doubtful:
            return candidates[0]
    if len(indicators) > 1:
        currencies = {item.tokens.currency for item in preferred or indicators} - {""}
        is_by_currency = len(currencies) == len(preferred or indicators) > 1
        noun = f"currencies ({format_list(sorted(currencies))})" if is_by_currency else "measures"
        raise _create_choice_error(f"{subject} has several {noun}", indicators, requirement)
    if indicators[0].kind not in requirement.kinds:
        raise requirement.create_error(indicators[0], subject)
    return indicators[0]


def _find_named_indicator(
    indicators: Sequence[Indicator], requirement: Requirement, name: str, subject: str
) -> Indicator:
    key = normalize_header(name)
    texts = {item: (item.display_name, *item.names) for item in indicators}
    matches = (
        [item for item in indicators if name in texts[item]]
        or [item for item in indicators if key in map(normalize_header, texts[item])]
        or [item for item in indicators if key and key in normalize_header(item.display_name)]
    )
    if len(usable := list(filter(requirement.allows_indicator, matches))) == 1:
        return usable[0]
    if matches and not usable:
        raise requirement.create_error(matches[0], subject)
    problem = f"{'several measures like' if usable else 'no measure'} {quote_text(name)}"
    raise _create_choice_error(f"{subject} has {problem}", usable or indicators, requirement)


def _create_choice_error(
    problem: str, indicators: Sequence[Indicator], requirement: Requirement
) -> RefusedError:
    allowed = list(filter(requirement.allows_indicator, indicators))
    usable = [item for item in allowed if item.kind not in (_Kind.NATIONAL, _Kind.OTHER)]
    unknown = [item for item in allowed if item.kind is _Kind.OTHER and not item.tokens.measure]
    if not (usable or unknown):
        kinds = "; ".join(f"{item.display_name!r} is {item.kind.value}" for item in indicators[:5])
        message = f"{problem}: {kinds}. Load a file of {requirement.name}."
        return RefusedError(message, code="no_suitable_indicator")
    ranked = sorted(
        usable or unknown,
        key=lambda item: (
            item.kind is not requirement.kinds[0],
            item.tokens.prices != "constant",
            not item.tokens.is_informative,
        ),
    )
    suggestions = []
    for item in ranked:
        options = item.options if usable and item.options else {"column": item.display_name}
        suggestions.append(Suggestion(options, item.names[0] if "table" in item.options else ""))
    names = format_list((repr(item.display_name) for item in ranked), 12)
    message = f"{problem}. These may be {requirement.name}: {names}. Choose one."
    return RefusedError(message, suggestions, code="indicator_choice_required")
