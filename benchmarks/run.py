"""Time Balassa, alone and against a peer: `./run python benchmarks/run.py --help`."""

import os
import platform
import tempfile
from pathlib import Path

import click
import duckdb
import platformdirs
from harness import Bench, FailedError
from sections import (
    added_year,
    axes,
    bilateral,
    commands,
    explorer,
    large_file,
    peers,
    previews,
    queries,
    small_work,
)

SECTIONS = {
    "peers": peers.run,
    "previews": previews.run,
    "queries": queries.run,
    "small-work": small_work.run,
    "bilateral": bilateral.run,
    "added-year": added_year.run,
    "large-file": large_file.run,
    "axes": axes.run,
    "commands": commands.run,
    "explorer": explorer.run,
}


@click.command(context_settings={"show_default": True})
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option(
    "--case",
    "cases",
    multiple=True,
    type=click.Choice(
        [*peers.CASES, *queries.CASES, *bilateral.CASES, *axes.CASES, *explorer.CASES]
    ),
    help="Only this case, in the section that has it. May be repeated.",
)
@click.option("--repeats", type=click.IntRange(1), default=3, help="Timed runs behind a median.")
@click.option(
    "--scale",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="Shrink locations and products by this factor.",
)
@click.option("--seed", type=click.IntRange(0), default=1, help="The seed of the generated inputs.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=platformdirs.user_cache_path("balassa-benchmarks"),
    help="Where the inputs and the peers' environments are kept.",
)
def main(sections, cache, **options):
    """Run the named sections, or all, and print Markdown tables.

    Exits with 1 if a process fails or two answers differ.
    """
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB; "
        f"Python {platform.python_version()}, DuckDB {duckdb.__version__}. "
        "Generated inputs: seed {seed}, scale {scale:g}. ".format(**options)
        + "Times are medians of {repeats}, unless a table says otherwise.".format(**options)
    )
    cache.mkdir(parents=True, exist_ok=True)
    faults = []
    for name in sections or SECTIONS:
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            try:
                SECTIONS[name](Bench(cache, Path(scratch), faults=faults, **options))
            except FailedError as error:
                faults.append(f"{name}: {error}")
    if faults:
        raise click.ClickException("\n".join(faults))


if __name__ == "__main__":
    main()
