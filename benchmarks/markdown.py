"""Results as Markdown tables."""


def print_table(title, rows):
    """Print rows that map headings to cells. A heading that a row lacks is left blank."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    cells = [[row.get(heading, "") for heading in headings] for row in rows]
    print(f"\n## {title}\n")
    for line in (headings, ["---"] * len(headings), *cells):
        print("|", " | ".join(str(cell).replace("|", "\\|") for cell in line), "|", flush=True)


def format_cost(timing):
    return {
        "Wall (s)": f"{timing.wall:.2f}",
        "CPU (s)": f"{timing.cpu:.2f}",
        "Peak (MB)": f"{timing.megabytes:,.0f}",
    }


def format_ratio(ours, other):
    return {"Ratio": f"{ours.wall / other.wall:.2f}"}


def format_outcome(timing):
    """How a process that was allowed to fail ended."""
    return f"**exit {timing.exit_code}**: {timing.last_words[:120]}" if timing.exit_code else "done"
