"""Rebuild the Parquet files from the publishers' files: python build.py FOLDER. See README.md."""

import re
import sys
import textwrap
from itertools import pairwise
from pathlib import Path

import duckdb
import pandas as pd
from rapidfuzz import fuzz, utils

REVISIONS = ("HS92", "HS96", "HS02", "HS07", "HS12", "HS17", "HS22")
# These revisions name a subheading only within its heading, as in "-- Of cotton".
TERSE_REVISIONS = ("HS96", "HS02", "HS07", "HS12")
# A code keeps its meaning if this share of its content stays in it, in both directions, or if half
# does and its name is much the same.
KEPT_CONTENT = 0.9
ALIKE_NAMES = 80


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str)


def read_links(directory: Path) -> pd.DataFrame:
    """From each six-digit code to those of the revision before. HS22's split equally."""
    weighted = read(directory / "hs_weights.csv.gz").astype({"weight": float})
    latest = read(directory / "hs22_to_hs17_links.csv.gz").assign(revision="HS22")
    latest["weight"] = 1 / latest.groupby("code")["code"].transform("size")
    links = pd.concat([weighted, latest], ignore_index=True)
    # Many codes of chapters 01 to 09 have lost their leading zero.
    return links.assign(**{side: links[side].str.zfill(6) for side in ("code", "earlier_code")})


def kept_content(links: pd.DataFrame) -> dict[str, float]:
    """For codes of each length, the lesser share that stays, looking back and looking forward."""
    kept: dict[str, float] = {}
    for digits in (2, 4, 6):
        stays = links["code"].str[:digits] == links["earlier_code"].str[:digits]
        shares = []
        for side in ("code", "earlier_code"):
            weight = links["weight"] / links.groupby(side)["weight"].transform("sum")
            code = links[side].str[:digits]
            shares.append((weight * stays).groupby(code).sum() / weight.groupby(code).sum())
        kept |= pd.concat(shares, axis=1).fillna(0).min(axis=1).to_dict()
    return kept


def read_code_names(
    names: dict[str, dict[str, str]], links: pd.DataFrame
) -> dict[str, dict[str, str]]:
    """For each revision and code, the revision since which the code has meant the same."""
    since = {"HS92": dict.fromkeys(names["HS92"], "HS92")}
    for earlier, revision in pairwise(REVISIONS):
        kept = kept_content(links[links["revision"] == revision])
        since[revision] = {}
        for code, name in names[revision].items():
            before, share = names[earlier].get(code), kept.get(code, 0)
            likeness = fuzz.token_set_ratio(before, name, processor=utils.default_process)
            is_same = share >= KEPT_CONTENT or (share >= 0.5 and likeness >= ALIKE_NAMES)
            since[revision][code] = since[earlier][code] if before and is_same else revision
    return since


def resource_shares(
    codes: list[str], flags: dict[str, bool], links: pd.DataFrame
) -> dict[str, pd.Series]:
    """For each revision, how much of each six-digit code lies in the HS92 headings flagged."""
    shares = {"HS92": pd.Series({code: float(flags[code[:4]]) for code in codes if len(code) == 6})}
    for earlier, revision in pairwise(REVISIONS):
        own = links[links["revision"] == revision]
        flagged = own["weight"] * own["earlier_code"].map(shares[earlier])
        shares[revision] = flagged.groupby(own["code"]).sum()
    return shares


def format_name(name: str, heading: str | None) -> str:
    name = " ".join(re.sub(r"\s*:\s*-+\s*", ": ", name).lstrip("- ").split()).rstrip(".")
    if heading is None:
        return name
    start = textwrap.shorten(re.split(r";| \(", heading)[0].rstrip("."), 60, placeholder="...")
    return f"{start}: {name}"


def build(directory: Path) -> pd.DataFrame:
    table = read(directory / "classifications/hs_names.csv.gz")
    table = table[~table["code"].str.startswith(("77", "99"))]
    names = {
        revision: dict(table[table["revision"] == revision][["code", "name"]].to_numpy())
        for revision in REVISIONS
    }
    links = read_links(directory / "classifications")
    atlas = read(directory / "atlas/product_hs92.csv").set_index("product_hs92_code")
    short_names = atlas["product_name_short"].replace("Diary products", "Dairy products")
    sectors = atlas["product_parent_id"].map(short_names.set_axis(atlas["product_id"]))
    flags = (atlas[atlas["product_level"] == "4"]["natural_resource"] == "True").to_dict()
    exports = duckdb.read_parquet(str(directory / "atlas/exports_hs92_2019.parquet")).df().dropna()
    heading = exports["product_hs92_code"].map("{:04.0f}".format)
    flagged = (exports["export_value"] * heading.map(flags)).groupby(heading.str[:2]).sum()
    chapter_shares = flagged / exports["export_value"].groupby(heading.str[:2]).sum()

    since, shares = read_code_names(names, links), resource_shares([*names["HS92"]], flags, links)
    rows = []
    for revision, own in names.items():
        of_six = shares[revision]
        # The few codes that the links lack go by their heading.
        share = {**flags, **chapter_shares, **of_six.groupby(of_six.index.str[:4]).mean(), **of_six}
        for code, name in own.items():
            is_terse = revision in TERSE_REVISIONS and len(code) == 6
            name = format_name(name, own[code[:4]] if is_terse else None)
            rows.append(
                {
                    "code": code,
                    "revision": revision,
                    "name": short_names.get(code, name) if revision == "HS92" else name,
                    "same_since": since[revision][code],
                    "sector": sectors[code[:2]],
                    "is_natural_resource": share.get(code, share.get(code[:4], 0)) > 0.5,
                }
            )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    codes = duckdb.from_df(build(Path(sys.argv[1]))).order("length(code), code, revision")
    codes.write_parquet(str(Path(__file__).with_name("hs_codes.parquet")), compression="zstd")
    links = duckdb.from_df(read_links(Path(sys.argv[1]) / "classifications"))
    # Smaller weights are the estimator's zeros, and would give products exports of a few cents.
    links = links.filter("weight >= 1e-6").select(
        "revision, code, earlier_code, weight::float weight"
    )
    links.order("all").write_parquet(
        str(Path(__file__).with_name("hs_links.parquet")), compression="zstd"
    )
