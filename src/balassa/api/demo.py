"""The `demo` command: load the bundled data, build, and write a report."""

from pathlib import Path

from balassa.api import outputs
from balassa.config.command_options import DropOptions, ReportOptions
from balassa.core.assets import DATA_DIRECTORY
from balassa.core.database import Database
from balassa.core.errors import RefusedError
from balassa.core.shell import format_command, get_program_arguments
from balassa.datasets import deletion
from balassa.datasets.build_scope import BuildScope
from balassa.datasets.loads import loader
from balassa.measures import builder
from balassa.queries import demo
from balassa.queries.result import Result
from balassa.storage.backends import Storage

_INTRODUCTION = (
    f"The demo holds real figures, but not the latest, under the name {demo.DEMO_NAME!r}:",
    "  Exports of 2019, at HS4: the Growth Lab at Harvard University, Atlas of Economic Complexity",
    "  GDP per capita to 2021 (constant 2015 US$) and population to 2023: the World Bank's WDI",
)


def run_demo(storage: Storage) -> Result:
    with storage.open_writer(create=True) as database:
        if demo.has_user_data(database):
            raise RefusedError(
                f"{storage.path or 'The warehouse'} holds your own data, and the demo needs a "
                "separate warehouse. Run: balassa --db demo.duckdb demo",
                code="demo_in_user_warehouse",
            )
        notices = _load_demo_files(storage, database)
        builder.build_results(database, BuildScope())
        result = Result([*_INTRODUCTION], notices, demo.read_highlights(database))
    if storage.path:
        _write_report(result, storage, storage.path.with_name(f"{storage.path.stem}-report.html"))
        program = [*get_program_arguments(), "--db", storage.path]
        result.closing += [
            "",
            "To load every year of the current releases (about 450 MB):",
            f"  {format_command([*program, 'fetch', 'atlas', 'wdi'])}",
            "To browse every country and product:",
            f"  {format_command([*program, 'explore'])}",
        ]
    return result


def _load_demo_files(storage: Storage, database: Database) -> list[str]:
    """Load each demo file that is missing or outdated, and return the notices."""
    is_current = demo.check_loaded_files(database)
    for kind, (file_name, credit, owner) in demo.DEMO_FILES.items():
        if is_current.get(kind):
            continue
        if kind in is_current and owner:
            # Dropping the owner also drops its versions, so no history mixes two sources.
            plan = deletion.plan_deletion(database, DropOptions.parse_keywords(owner))
            deletion.execute_deletion(database, plan)
        sources = [DATA_DIRECTORY / "demo" / file_name]
        keywords = {**owner, "no_build": True, "replace": True}
        loader.read_sources(
            kind, sources, keywords, storage.resources, is_demo=True, source_names=(credit,)
        )(database)
    notice = "The bundled figures replace those of an earlier demo."
    return [] if all(is_current.values()) else [notice]


def _write_report(result: Result, storage: Storage, output: Path) -> None:
    """Write the report to `output`, and record success or failure in `result`."""
    try:
        outputs.write_report(storage, ReportOptions(output=str(output)))
    except RefusedError:
        result.notices.append(
            f"{output} is yours, so it stays. `balassa report --output FILE` draws the charts."
        )
    except OSError as error:
        result.notices.append(f"The demo is loaded, but {output} could not be written: {error}")
    else:
        result.closing += ["", f"The charts are in {output}, which opens in a browser."]
