"""The sentences and key figures at the top of a page."""

from dataclasses import dataclass, field

import pandas as pd

from balassa.core.database import Row
from balassa.queries.entities import Entity, extract_entities
from balassa.report.charts import basket, changes, product, prospects, rankings, reasons, shortlist
from balassa.report.labels import (
    format_amount,
    format_gdp_title,
    format_large_amount,
    format_ordinal,
    format_share,
)
from balassa.report.plots import strip_other_prefix
from balassa.report.scope import Scope

_TOP_COUNT = 3

# A page shows each entity as a link.
type Sentence = list[str | Entity]


@dataclass(frozen=True)
class Summary:
    """`key_figures` maps captions to formatted numbers."""

    sentences: list[Sentence]
    key_figures: dict[str, str] = field(default_factory=dict)


def summarize_world(scope: Scope) -> Summary:
    ranking = rankings.fetch_eci_ranking(scope).rows
    if len(ranking) <= _TOP_COUNT:
        return Summary([])
    prefix = f"Of {len(ranking):,} {scope.terms.locations} ranked in {scope.year}"
    leaders = _list_top(ranking, "eci_rank", "location")
    return Summary([[f"{prefix}, the most complex are ", *leaders, "."]])


def summarize_location(scope: Scope) -> Summary:
    scores = scope.fetch_row(
        """select location, eci, eci_rank, projected_eci, exports, count(eci) over () as ranked
        from location_years where dataset = $dataset and year = $year
        qualify location = $location"""
    )
    income = scope.fetch_row(
        """select location, value, gdp_rank, count(*) over () as ranked from gdp
        where series = $series and year = $gdp_year qualify location = $location"""
    )
    sentences = [_describe_growth(scope, income)]
    if scope.dataset:
        trade = _describe_rank(scope, scores), _describe_change(scope), _describe_shortlist(scope)
        sentences = [*trade, *sentences]
    figures = {}
    if scores.get("eci") is not None:
        figures[f"Rank by ECI, {scope.year}"] = f"{scores['eci_rank']} of {scores['ranked']:,}"
        figures[f"ECI, {scope.year}"] = f"{scores['eci']:z.2f}"
    elif scores.get("projected_eci") is not None:
        figures[f"Projected ECI, {scope.year} (not ranked)"] = f"{scores['projected_eci']:z.2f}"
    if scores.get("exports") is not None:
        figures[f"{scope.amount_title}, {scope.year}"] = format_large_amount(scores["exports"])
    if income:
        caption, year = format_gdp_title(scope.gdp_measure).replace("\n", ", "), scope.gdp_year
        figures[f"{caption}, {year}"] = format_amount(income["value"])
        figures[f"Rank by income, {year}"] = f"{income['gdp_rank']} of {income['ranked']:,}"
    return Summary(list(filter(None, sentences)), figures)


def summarize_product(scope: Scope) -> Summary:
    scores = scope.fetch_row(
        """select product, pci, pci_rank, count(pci) over () as ranked from pci
        where dataset = $dataset and year = $year qualify product = $product"""
    )
    exporters, terms = product.fetch_exporters(scope).rows, scope.terms
    sentences: list[Sentence] = []
    figures = {}
    if scores.get("pci") is not None:
        rank = f"{format_ordinal(scores['pci_rank'])} of {scores['ranked']:,}"
        sentences.append([f"In {scope.year} it ranks {rank} {terms.products} by complexity."])
        figures[f"Rank by PCI, {scope.year}"] = f"{scores['pci_rank']:,} of {scores['ranked']:,}"
        figures[f"PCI, {scope.year}"] = f"{scores['pci']:z.2f}"
    if scope.has_amounts and len(exporters):
        total = format_large_amount(exporters.exports.sum())
        figures[f"{scope.amount_title}, {scope.year}"] = total
        if len(largest := exporters.dropna(subset="share").head(_TOP_COUNT)):
            share = format_share(largest.share.sum()).capitalize()
            verb = terms.select_term("is exported by", "is in")
            names = _join_entities(largest, "location")
            sentences.append([f"{share} of its total in the dataset {verb} ", *names, "."])
    elif len(exporters):
        sentences.append(["Its RCA is highest in ", *_list_top(exporters, "rca", "location"), "."])
    if len(neighbours := product.fetch_neighbours(scope).rows):
        nearest = _list_top(strip_other_prefix(neighbours), "proximity", "product")
        sentences.append(["Its proximity is highest to ", *nearest, "."])
    figures[f"{terms.locations.capitalize()} that specialize"] = f"{exporters.is_present.sum():,}"
    return Summary(sentences, figures)


def _join_entities(rows: pd.DataFrame, kind: str) -> Sentence:
    """Return "A, B and C", with semicolons instead if a name contains a comma."""
    entities = extract_entities(rows, kind)
    has_commas = any("," in entity.name for entity in entities)
    separator, conjunction = ("; ", "; and ") if has_commas else (", ", " and ")
    suffixes = [*[separator] * (len(entities) - 2), conjunction, ""][-len(entities) :]
    return [part for pair in zip(entities, suffixes, strict=True) for part in pair]


def _list_top(rows: pd.DataFrame, column: str, kind: str) -> Sentence:
    """Name the first of `rows`, sorted by `column`, and count those cut off within a tie."""
    values = rows[column].astype(float).round(9)
    top = rows.head(_TOP_COUNT)
    tie_count = int((values.iloc[_TOP_COUNT:] == values.iloc[len(top) - 1]).sum())
    return [*_join_entities(top, kind), f" (tied with {tie_count:,} more)" if tie_count else ""]


def _describe_rank(scope: Scope, scores: Row) -> Sentence:
    text = f"In {scope.year}, {scope.location_name}"
    if scores["eci"] is not None:
        text += (
            f" ranks {format_ordinal(scores['eci_rank'])} of {scores['ranked']:,} "
            f"{scope.terms.locations} by economic complexity, with an ECI of {scores['eci']:z.2f}"
        )
    elif scores["projected_eci"] is not None:
        text += (
            f" is not ranked ({reasons.explain_unranked(scope)}), at a projected ECI of "
            f"{scores['projected_eci']:z.2f}"
        )
    else:
        return [reasons.explain_missing_eci(scope)]
    if scope.has_amounts:
        rows = basket.fetch_exports(scope).rows
        if len(largest := rows[rows["product"].isin(scope.classified_products)].head(_TOP_COUNT)):
            share = f"{format_share(largest.share.sum())} of its {scope.terms.amount}"
            return [f"{text}, and has {share} in ", *_join_entities(largest, "product"), "."]
    return [f"{text}."]


def _describe_change(scope: Scope) -> Sentence:
    products = scope.terms.products
    if records := changes.fetch_eci_change(scope).rows.to_dict("records"):
        row = records[0]
        change = round(row["eci_change"], 2)
        verb = f"{'risen' if change > 0 else 'fallen'} by {abs(change):.2f}" if change else "held"
        return [
            f"Since {row['earlier_year']} its score has {verb}: {row['from_entries']:+z.2f} from "
            f"{products} gained, {row['from_exits']:+z.2f} from {products} lost, and "
            f"{row['from_rescoring']:+z.2f} because its old basket is now scored differently."
        ]
    rows = basket.fetch_contributions(scope).rows
    if len(largest := rows[rows.contribution > 0]):
        prefix = "The largest positive contributions to its score come from "
    elif len(largest := rows[rows.contribution < 0][::-1]):
        prefix = (
            f"None of its {products} makes a positive contribution to its score, and the largest "
            "negative ones come from "
        )
    else:
        return []
    return [prefix, *_list_top(largest, "contribution", "product"), "."]


def _describe_shortlist(scope: Scope) -> Sentence:
    rows = shortlist.fetch_shortlist(scope).rows
    if rows.empty:
        has_candidates = len(shortlist.fetch_candidates(scope).rows)
        return ["No candidate passes the shortlist's screens."] if has_candidates else []
    return [
        "Its shortlist of what to try next starts with ",
        *_list_top(rows, "opportunity_rank", "product"),
        f"; {shortlist.describe_shortlist_backtest(scope)}.",
    ]


def _describe_growth(scope: Scope, income: Row) -> Sentence:
    if not scope.series:
        return [reasons.explain_missing_gdp(scope)] if scope.all_series else []
    if records := prospects.fetch_projection(scope).rows.to_dict("records"):
        row = records[0]
        return [
            f"Its GDP per head is projected to grow by {row['projected_growth']:z.1%} a year "
            f"from {row['year']} to {row['end_year']}, with a 90% interval from "
            f"{row['growth_lower']:z.1%} to {row['growth_upper']:z.1%}; "
            f"{prospects.describe_growth_backtest(scope)}."
        ]
    return [
        f"Its GDP per head of {format_amount(income['value'])} ranks "
        f"{format_ordinal(income['gdp_rank'])} of {income['ranked']:,} in {scope.gdp_year}, and "
        "there is no growth projection for it."
    ]
