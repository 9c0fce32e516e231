"""Infers what each value is from all that the user, the columns, the header and the title state."""

import re
from dataclasses import replace

from balassa.ingest.cell_table import CellTable
from balassa.ingest.inference.layout import get_describing_role
from balassa.ingest.table_spec import (
    DESCRIBING_ROLES,
    HEADING,
    OTHER_PREFIX,
    TableSpec,
    ValueDescription,
)
from balassa.ingest.text import tokenizer
from balassa.ingest.text.tokenizer import Tokens, merge_tokens, tokenize
from balassa.ingest.text.vocabulary import (
    load_vocabulary,
    matches_header,
    matches_label,
    normalize_header,
)

UNKNOWN_FLOW = "unknown flow"
_FLOWS_BY_CODE = {
    code: flow
    for flow, codes in load_vocabulary("labels")["flow_codes"].items()
    for code in codes.split()
}


def describe_values(cells: CellTable, spec: TableSpec) -> CellTable:
    """Return `cells` with a `ValueDescription` in the role `description`."""
    kinds = {role: kind for role in cells.columns if (kind := _infer_kind(cells, spec, role))}
    # A column of codes adds nothing to the column that spells them out.
    others = (role for role in kinds if role.startswith(OTHER_PREFIX))
    codes = {role for role in others if matches_header("identifier", spec.get_header(role))}
    named = {kind for role, kind in kinds.items() if role not in codes}
    kinds = {role: kind for role, kind in kinds.items() if role not in codes or kind not in named}
    signs = [text for kind, text in cells["annotation"].labels if kind == "currency"]

    def create_description(texts: tuple[str, ...]) -> ValueDescription:
        title, heading, *cell_texts = texts
        labels = tuple(zip(kinds, cell_texts, strict=True))
        statements = [
            (role, _tokenize_label(spec, role, kinds[role], text))
            for role, text in labels
            if role != "indicator_code" or "indicator" not in kinds
        ]
        statements.append((HEADING, tokenize_heading(heading, spec.value_columns[0].unit)))
        statements += [(f"sign {sign}", tokenize(sign).unscaled) for sign in sorted(signs)]
        if {tokens.flow for role, tokens in statements if role in kinds} - {"", UNKNOWN_FLOW}:
            statements = [item for item in statements if item[1].flow != UNKNOWN_FLOW]
        nearest = merge_tokens(tokens for _, tokens in statements)
        if spec.reads_titles:
            statements.append(("title", _tokenize_titles(spec, title, nearest)))
        stated = merge_tokens(tokens for _, tokens in statements)
        user = tokenize_unit_option(spec.options.unit or "")
        if user.scale:
            scales = stated.possible_scale.split()
            words = (word for word in stated.remainder.split() if word not in scales)
            stated = replace(stated, remainder=" ".join(words))
        default = tokenize_heading("", spec.publisher.unit)
        is_national = stated.currency == tokenizer.NATIONAL_CURRENCY
        tokens = merge_tokens([stated, user, default] if is_national else [user, stated, default])
        origins = (("user", user), *statements, ("publisher", default))
        return ValueDescription(((HEADING, heading), *labels), title, tokens, origins)

    descriptions = cells["title", HEADING, *kinds].map_labels(create_description)
    return cells.set_columns(description=descriptions)


def tokenize_heading(heading: str, unit: str) -> Tokens:
    """Return the tokens of `heading`, after those of a publisher's `unit`."""
    return merge_tokens([replace(tokenize(unit), remainder=""), tokenize(heading)])


def tokenize_unit_option(text: str) -> Tokens:
    """Return the tokens of --unit, in which any three capitals are a currency."""
    code = re.search(r"\b(?!GDP|GVA|RCA)[A-Z]{3}\b", text)
    tokens = tokenize(text)
    if code and not tokens.currency:
        return replace(tokens, currency=code[0], remainder="")
    return tokens


def _infer_kind(cells: CellTable, spec: TableSpec, role: str) -> str:
    """Return the one of `DESCRIBING_ROLES` that the column of `role` acts as, or ""."""
    is_other = role.startswith(OTHER_PREFIX)
    if not is_other and role.removesuffix("_code") not in DESCRIBING_ROLES:
        return ""
    # Units and flows are short, so a long list of labels need not be tokenized in full.
    header, labels = spec.get_header(role), sorted(cells[role].labels, key=len)[:200]
    kind = get_describing_role(header) if is_other else role.removesuffix("_code")
    if not any(labels):
        return ""
    tokens = [tokenize(label) for label in labels]
    # Beside values in a currency, a unit that names none is that of a quantity.
    is_money = tokenize(spec.value_columns[0].heading).currency
    if kind == "unit" and is_money and not any(item.currency for item in tokens):
        is_scale = any(item.scale and not item.remainder and not item.measure for item in tokens)
        return "unit" if is_scale else ""
    is_switch = tokenize(header).flow and all(matches_label("boolean", text) for text in labels)
    is_coded = (
        "flow" not in cells
        and re.search("type|trade|regime", header.lower())
        and all(normalize_header(text) in _FLOWS_BY_CODE for text in labels)
    )
    if kind or is_switch or is_coded:
        return kind or "flow"
    if any(map(str.isdecimal, labels)) or "source" in header.lower():
        return ""
    # Words around a number name a class, as in "5 to 10 million".
    if all(
        item.is_informative
        and len(item.remainder.split()) < 4
        and (item.base_year or not re.search(r"\d", item.remainder))
        for item in tokens
    ):
        return "indicator"
    return "flow" if len(labels) <= 8 and Tokens(flow="imports") in tokens else ""


def _tokenize_label(spec: TableSpec, role: str, kind: str, label: str) -> Tokens:
    header, tokens = spec.get_header(role), tokenize(spec.publisher.get_meaning(kind, label))
    if kind == "flow":
        switched = tokenize(header).flow
        if switched in ("exports", "imports") and not tokens.flow:
            other = "imports" if switched == "exports" else UNKNOWN_FLOW
            return Tokens(flow=switched if matches_label("yes", label) else other)
        return Tokens(flow=tokens.flow or _FLOWS_BY_CODE.get(normalize_header(label), UNKNOWN_FLOW))
    if kind == "scale" and (number := re.fullmatch(r"(\d{1,13})(\.0)?(:.*)?", label)):
        # SDMX gives a power of ten. Others give the factor itself.
        is_sdmx = re.match("unitmult|powercode", normalize_header(header))
        is_power = int(number[1]) <= 15 and (number[1] != "1" or is_sdmx)
        factor = 10.0 ** int(number[1]) if is_power else float(number[1])
        return Tokens(scale=factor if factor > 1 else 0)
    if kind == "currency" and not tokens.currency:
        return replace(tokens, currency=tokens.remainder.upper(), remainder="")
    return tokens


def list_title_lines(spec: TableSpec, title: str) -> list[str]:
    """Return the lines of `title`, and the headers that act as one."""
    table = spec.table
    lines = [line for line in title.split(" | ") if not line.lower().startswith("source")]
    # A wide table's corner may hold the title, and an empty column's header the unit.
    has_corner = spec.is_wide and 0 in spec.label_columns.values()
    lines += table.headers[:1] if has_corner and len(table.headers[0].split()) > 2 else []
    empty = (table.headers[index] for index in spec.unread_columns if not table.get_sample(index))
    return [*lines, *(header for header in empty if tokenize(header).is_statement)]


def _tokenize_titles(spec: TableSpec, title: str, nearest: Tokens) -> Tokens:
    """Return what the title and the names of the sheet and the file add to the `nearest` tokens."""
    lines = (tokenize(line, is_title=True) for line in list_title_lines(spec, title))
    # A file's name counts only where nothing else does, and yields to --flow.
    named = tokenize(spec.table.file.stem)
    is_imports = named.flow == "imports" and not getattr(spec.options, "flow", None)
    measures = ("employment", "patents") if spec.is_trade else ("population", "another indicator")
    named = Tokens(
        "imports" if is_imports else "", named.measure if named.measure in measures else ""
    )
    tokens = merge_tokens([*lines, tokenize(spec.table.sheet), named])
    # A nearer unit is complete: "USD" in a column is not in the title's thousands of euros.
    is_other_unit = nearest.currency and tokens.currency_code not in (None, nearest.currency_code)
    has_measure = not (nearest.flow or nearest.remainder or tokens.measure == tokenizer.QUANTITY)
    return replace(
        tokens,
        is_rate=tokens.is_rate and not (nearest.currency or nearest.measure or nearest.scale),
        is_per_capita=tokens.is_per_capita and not (nearest.measure and nearest.currency),
        scale=0 if is_other_unit else tokens.scale,
        measure=tokens.measure if has_measure else "",
        remainder="",
    )
