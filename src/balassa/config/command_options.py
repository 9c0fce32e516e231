"""The options of each command, which are the keywords of the method of the same name."""

from typing import NoReturn

from balassa.config import read_options
from balassa.config.fields import OptionGroup, OptionGroups, declare_option
from balassa.config.list_types import Repeated
from balassa.config.option_types import (
    NAME,
    YEAR,
    Choice,
    Flag,
    Integer,
    MemorySize,
    PathText,
    Text,
)
from balassa.config.range_types import IntegerPair, YearRange
from balassa.config.settings import DISTANCES, METHODS, DatasetSettings, SeriesSettings
from balassa.core.errors import UsageError

EXPORT_FORMATS = ("csv", "parquet", "xlsx", "dta")
EXPLORER_PORT = 8417
_OVERWRITE_HELP = "Replace files that are already there."


def _reject_combination(message: str) -> NoReturn:
    raise UsageError(message, code="invalid_option_combination")


class ResourceOptions(OptionGroup):
    threads: int | None = declare_option(
        None, Integer(1, 1024), "Threads to use. Default: all cores."
    )
    memory: str | None = declare_option(
        None, MemorySize(), "Memory for DuckDB, such as 4GB. It spills the rest."
    )


class LoadOptions(OptionGroup):
    checksum: tuple[str, ...] = declare_option(
        (), Repeated("SHA256"), "Refuse a source whose checksum is not among these. Repeatable."
    )
    dry_run: bool = declare_option(
        False, Flag(), "Print the inferred layout, unit, years and totals, and store nothing."
    )


class ProductLoadOptions(LoadOptions):
    dataset: str | None = declare_option(
        None, NAME, "Whose products. Needed where there are several."
    )


class ValueLoadOptions(LoadOptions):
    replace: bool = declare_option(False, Flag(), "Replace all that was loaded under this name.")
    no_build: bool = declare_option(False, Flag(), "Store the rows, and leave solving to `build`.")
    is_demo: bool = False
    is_fetched: bool = False
    # Recorded with the load instead of each source's path.
    source_names: tuple[str, ...] = ()


class TradeLoadOptions(ValueLoadOptions):
    dataset: str | None = declare_option(None, NAME, "Default: the publisher's name.")
    allow_missing_products: bool = declare_option(
        False,
        Flag(),
        "Accept a file that lacks many of the dataset's products, and take them to be zero.",
    )


class GdpLoadOptions(ValueLoadOptions):
    series: str | None = declare_option(None, NAME, "Default: the publisher's name.")


class AliasOptions(OptionGroup):
    aggregate: bool = declare_option(False, Flag(), "LABEL is a group of locations: leave it out.")
    keep: bool = declare_option(False, Flag(), "LABEL is a location in its own right: rank it.")
    remove: bool = declare_option(False, Flag(), "Forget what was said of LABEL.")


class BuildOptions(OptionGroup):
    dataset: str | None = declare_option(None, NAME, "Build this dataset alone.")
    series: str | None = declare_option(None, NAME, "Build this series alone.")
    years: range | None = declare_option(
        None,
        YearRange(),
        "For a dataset, solve only these years. For a series, add a clustering of this window.",
    )
    method: str | None = declare_option(None, Choice(*METHODS), "Add a clustering by this method.")
    distance: str | None = declare_option(
        None, Choice(*DISTANCES), "Add a clustering on this distance."
    )


class DeriveOptions(OptionGroup):
    source: str | None = declare_option(
        None, Text("DATASET"), "Whose rows it follows. Needed where there are several."
    )
    digits: int | None = declare_option(None, Integer(1, 10), "Roll its codes up to this level.")
    no_build: bool = declare_option(False, Flag(), "Leave solving to `build`.")


class DiffOptions(OptionGroup):
    dataset: str | None = declare_option(None, NAME, "Needed where there are several.")
    against: str | None = declare_option(
        None, Text("DATASET"), "Compare with this dataset, in --year or the latest year of both."
    )
    series: str | None = declare_option(None, NAME, "Compare a series' GDP or default clustering.")
    year: int | None = declare_option(None, YEAR, "Default: the latest year with two versions.")
    versions: tuple[int, int] | None = declare_option(
        None, IntegerPair(), "Two versions. Default: the last two."
    )
    years: tuple[int, int] | None = declare_option(
        None, IntegerPair(), "Compare two years instead."
    )
    location: str | None = declare_option(
        None, Text("CODE|NAME"), "With --years, say why this location's ECI moved."
    )

    def __post_init__(self) -> None:
        if self.years and (self.year or self.versions):
            _reject_combination("--years cannot be combined with --year or --versions.")
        if self.against and (self.series or self.years or self.versions or not self.dataset):
            _reject_combination("--against goes with --dataset, and perhaps --year.")
        if self.dataset and self.series:
            _reject_combination("--dataset cannot be combined with --series.")
        if self.location and self.series:
            _reject_combination("--location explains a change of ECI, so leave out --series.")
        if self.location and not (self.years and self.years[0] < self.years[1]):
            _reject_combination("--location needs --years A:B, with two years, the earlier first.")


class DropOptions(OptionGroup):
    dataset: str | None = declare_option(
        None, NAME, "A dataset, with its loads and all its versions."
    )
    series: str | None = declare_option(
        None, NAME, "A series, with its loads and all its versions."
    )
    load: int | None = declare_option(
        None, Integer(0, 2**31 - 1), "One load. The rows that it replaced come back."
    )
    old_versions: bool = declare_option(
        False,
        Flag(),
        "Only the versions that are not current: all, or those of --dataset or --series.",
    )
    added_clusterings: bool = declare_option(
        False, Flag(), "Only the clusterings that `build` added to --series. Its default one stays."
    )
    yes: bool = declare_option(
        False, Flag(short_name="y"), "Do not ask for confirmation. Python never asks."
    )

    def __post_init__(self) -> None:
        target_count = sum(target is not None for target in (self.dataset, self.series, self.load))
        if target_count > 1 or (self.load if self.old_versions else not target_count):
            _reject_combination("Name one of --dataset, --series, --load and --old-versions.")
        if self.added_clusterings and (self.old_versions or not self.series):
            _reject_combination("--added-clusterings goes with --series alone.")


class ExportOptions(OptionGroup):
    output: str = declare_option(
        "export",
        PathText(),
        "A folder, or a file with a format's ending. Default: the folder export.",
    )
    format: str | None = declare_option(
        None, Choice(*EXPORT_FORMATS), "Default: the ending of --output, else csv."
    )
    dataset: str | None = declare_option(None, NAME, "Leave out other datasets.")
    series: str | None = declare_option(None, NAME, "Leave out other GDP series.")
    years: range | None = declare_option(None, YearRange(), "Leave out other years.")
    all_pairs: bool = declare_option(False, Flag(), "Write a view of pairs, however many it has.")
    overwrite: bool = declare_option(False, Flag(), _OVERWRITE_HELP)


class FetchOptions(OptionGroup):
    replace: bool = declare_option(
        False,
        Flag(),
        "Also replace what you loaded yourself into a dataset or series of this name.",
    )
    no_build: bool = declare_option(False, Flag(), "Store the rows, and leave solving to `build`.")
    cache: str | None = declare_option(
        None, PathText(), "The folder that keeps the downloads. Default: in your cache folder."
    )
    catalogue: str | None = declare_option(
        None, PathText(), "Take the addresses from this file, such as those of a mirror."
    )


class HistoryOptions(OptionGroup):
    dataset: str | None = declare_option(None, NAME, "Only this dataset.")
    series: str | None = declare_option(None, NAME, "Only this series.")
    year: int | None = declare_option(None, YEAR, "Only this year.")
    script: bool = declare_option(
        False, Flag(), "Give the commands that rebuild the current results from their sources."
    )

    def __post_init__(self) -> None:
        if self.script and self.year:
            _reject_combination("--script rebuilds every year, so leave out --year.")


class ChartOptions(OptionGroup):
    location: str | None = declare_option(
        None, Text("CODE|NAME"), "Make a profile of this location."
    )
    dataset: str | None = declare_option(
        None, NAME, "The trade. Default: the one with most products."
    )
    series: str | None = declare_option(None, NAME, "The GDP. Default: the default series.")
    year: int | None = declare_option(None, YEAR, "The year to show. Default: the latest.")


class ReportOptions(ChartOptions):
    output: str = declare_option(
        "report.html", PathText(), "The page to write. It replaces an earlier report."
    )
    overwrite: bool = declare_option(False, Flag(), _OVERWRITE_HELP)


class ExploreOptions(OptionGroup):
    port: int | None = declare_option(
        None,
        Integer(0, 65535),
        f"Where to listen. Default: {EXPLORER_PORT}, or else any free port.",
    )
    no_browser: bool = declare_option(False, Flag(), "Give the address, and open no browser.")


COMMAND_OPTIONS: dict[str, OptionGroups] = {
    "alias": (AliasOptions,),
    "build": (BuildOptions, DatasetSettings, SeriesSettings),
    "demo": (),
    "derive": (DeriveOptions, DatasetSettings),
    "diff": (DiffOptions,),
    "drop": (DropOptions,),
    "explore": (ExploreOptions,),
    "export": (ExportOptions,),
    "fetch": (FetchOptions,),
    "figure": (ChartOptions,),
    "history": (HistoryOptions,),
    "load_gdp": (GdpLoadOptions, read_options.SeriesReadOptions, SeriesSettings),
    "load_population": (ValueLoadOptions, read_options.SeriesReadOptions),
    "load_products": (ProductLoadOptions, read_options.ProductReadOptions),
    "load_trade": (TradeLoadOptions, read_options.TradeReadOptions, DatasetSettings),
    "report": (ReportOptions,),
    "status": (),
}
