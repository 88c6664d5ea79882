"""Measure accuracy, calibration and speed, and rewrite the figures in the docs.

CORPORA has one directory for each corpus. PAGES is the output of tests.training.tagged_pages.
Results are saved in WORK, so that one part can be measured again by itself.
"""

import json
import re
import shlex
from pathlib import Path

import click

from .calibration import TableOutcome, compute_calibration_error, group_outcomes
from .corpus import DIRECTORY
from .runs import CORE_ONLY, DEFAULT, FAST, OCR_CORPORA, SHOW_PAGE_COUNT, Runner

ROOT = Path(__file__).parents[2]
DOCUMENTS = (ROOT / "README.md", ROOT / "docs" / "benchmarks.md")
RIVALS = ("pymupdf4llm", "liteparse")
TOOL_TITLES = {FAST: "`--fast`", CORE_ONLY: "no plugin hypotheses"}
TEST_CORPORA = {"test": (DEFAULT, CORE_ONLY, *RIVALS), "test-tagged": (DEFAULT,)}
TEXT_CORPORA = {
    **dict.fromkeys(("records", "office", "pmc", "scitsr"), (DEFAULT, CORE_ONLY, *RIVALS)),
    **dict.fromkeys(("icdar2013", "finance", "journals", "arxiv"), (DEFAULT, *RIVALS)),
    "nics": (DEFAULT, "liteparse"),
}
SCAN_CORPORA = dict.fromkeys(OCR_CORPORA, (DEFAULT,))
PARTS = ("speed", *TEST_CORPORA, *TEXT_CORPORA, *SCAN_CORPORA)
HEADLINE_CORPORA = {
    "test": "unseen pages of many producers",
    "records": "working documents",
    "office": "office exports",
    "pmc": "journal articles",
}
RATE_SCORES = ("wrong", "wrong_all")  # per 1,000; the other fractional scores are shares


def format_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def format_score(name, value):
    if isinstance(value, int):
        return str(value)
    return f"{value:.1f}" if name in RATE_SCORES else f"{value:.3f}".removeprefix("0")


def format_scores(results, corpus, tool, names):
    """Return the scores `names` joined by slashes, or a dash if they were not measured."""
    scores = results.get("accuracy", {}).get(f"{corpus}/{tool}")
    return " / ".join(format_score(name, scores[name]) for name in names) if scores else "–"


def render_corpora(results, titles, tools, names):
    """Return a table with a row for each corpus of `titles` and a column for each tool."""
    header = [" / ".join(names), *(TOOL_TITLES.get(tool, tool) for tool in tools)]
    rows = [
        [title, *(format_scores(results, corpus, tool, names) for tool in tools)]
        for corpus, title in titles.items()
    ]
    return format_table(header, rows)


def render_test_scores(results):
    names = ("f1", "exact", "facts", "found_all", "wrong_all", "wrong", "missed", "spurious")
    runs = {
        DEFAULT: ("test", DEFAULT),
        f"{DEFAULT}, {TOOL_TITLES[CORE_ONLY]}": ("test", CORE_ONLY),
        f"{DEFAULT}, with the tags left in": ("test-tagged", DEFAULT),
        **{rival: ("test", rival) for rival in RIVALS},
    }
    rows = [
        [title, *(format_scores(results, *run, [name]) for name in names)]
        for title, run in runs.items()
    ]
    table = format_table(["", *names], rows)
    return "\n\n".join([*results.get("descriptions", {}).values(), table])


def describe_test_split(directory):
    labels = [json.loads(path.read_bytes()) for path in directory.glob("*.json")]
    return (
        f"The split has {len(labels)} pages from {len({label['producer'] for label in labels})} "
        f"producers, with {sum(len(label['tables']) for label in labels)} tables. "
        f"{sum(not label['tables'] for label in labels)} pages have no table, and "
        f"{sum('labels' in label for label in labels)} are model-labelled."
    )


def render_calibration(results):
    outcomes = [TableOutcome(*values) for values in results.get("calibration", {}).get("test", [])]
    if not outcomes:
        return "Not measured."
    bins = group_outcomes(outcomes)
    header = [
        "Confidence",
        "Tables",
        "Mean confidence",
        "Share of cells right",
        "Exact tables",
        "wrong_all",
    ]
    rows = [
        [
            f"{lower} to {upper}",
            group.table_count,
            f"{group.mean_confidence:.3f}",
            f"{group.correct_share:.3f}",
            f"{group.exact_share:.2f}",
            f"{group.wrong_per_thousand:.1f}",
        ]
        for (lower, upper), group in bins.items()
    ]
    error = compute_calibration_error(list(bins.values()))
    return f"{format_table(header, rows)}\n\nThe expected calibration error is {error:.3f}."


def render_speed(results):
    speed = results.get("speed", {})
    if "show" not in speed:
        return "Not measured."
    tools = (DEFAULT, FAST, *RIVALS)
    workloads = {
        "mixed": f"records, office and icdar2013, {speed['mixed/pages']} pages",
        "dense": f"nics, {speed['dense/pages']} dense pages",
        "cold": "one page, cold start",
    }

    def format_seconds(key):
        return f"{speed[key]:.3g}" if key in speed else "–"

    def format_ratio(workload, slower, faster):
        return f"{speed[f'{workload}/{slower}'] / speed[f'{workload}/{faster}']:.1f}"

    rows = [
        [title, *(format_seconds(f"{workload}/{tool}") for tool in tools)]
        for workload, title in workloads.items()
    ]
    wall_seconds, cpu_seconds, megabytes = speed["show"]
    return (
        f"{format_table(['Seconds', *(TOOL_TITLES.get(tool, tool) for tool in tools)], rows)}\n\n"
        f"On the first row, pymupdf4llm takes {format_ratio('mixed', RIVALS[0], DEFAULT)} times as "
        f"long as the default and {format_ratio('mixed', RIVALS[0], FAST)} times as long as\n"
        f"`--fast`. On nics, the default takes {format_ratio('dense', DEFAULT, RIVALS[1])} times "
        f"as long as liteparse, and `--fast` {format_ratio('dense', FAST, RIVALS[1])} times.\n"
        f"`show` on {SHOW_PAGE_COUNT} pages of icdar2013 takes {wall_seconds:.0f} s "
        f"({cpu_seconds:.0f} s of CPU) and writes {megabytes:.1f} MB.\n\n"
        f"Measured on {speed['machine']}."
    )


def render_figures(results):
    """Return the Markdown of each figure, by the name in its markers."""
    text_names = ("f1", "facts", "found_all", "wrong_all")
    return {
        "headline": render_corpora(
            results, HEADLINE_CORPORA, (DEFAULT, *RIVALS), ("found", "wrong")
        ),
        "test": render_test_scores(results),
        "calibration": render_calibration(results),
        "corpora": render_corpora(
            results,
            {name: name for name in TEXT_CORPORA},
            (DEFAULT, CORE_ONLY, *RIVALS),
            text_names,
        ),
        "scans": render_corpora(
            results,
            {name: name for name in SCAN_CORPORA},
            (DEFAULT,),
            ("f1", "found", "wrong", "wrong_all"),
        ),
        "speed": render_speed(results),
    }


def replace_figures(text, figures):
    """Replace the text between each `<!-- figure: NAME -->` and the next `<!-- end figure -->`."""
    pattern = re.compile(r"(<!-- figure: (\S+) -->\n).*?(<!-- end figure -->)", re.DOTALL)
    return pattern.sub(lambda match: f"{match[1]}\n{figures[match[2]]}\n\n{match[3]}", text)


@click.command(help=__doc__)
@click.argument("corpora", type=DIRECTORY)
@click.argument("pages", type=DIRECTORY)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--rival-command",
    default="",
    help="A command that is called with NAME CORPUS OUTPUT and writes that tool's DOC.csv files.",
)
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Measure only this.")
@click.option(
    "--tool",
    "tools",
    multiple=True,
    type=click.Choice((DEFAULT, CORE_ONLY, *RIVALS)),
    help="Measure the accuracy of only this tool.",
)
def main(corpora, pages, work, rival_command, parts, tools):
    runner = Runner(work, shlex.split(rival_command))
    for part in parts or PARTS:
        if part == "speed":
            runner.measure_speed(corpora)
            continue
        for tool in (TEST_CORPORA | TEXT_CORPORA | SCAN_CORPORA)[part]:
            if tool in tools or not tools:
                runner.measure_accuracy(tool, (pages if part in TEST_CORPORA else corpora) / part)
    runner.save_result("descriptions", "test", describe_test_split(pages / "test"))
    figures = render_figures(runner.read_results())
    for path in DOCUMENTS:
        text = replace_figures(path.read_text(encoding="utf-8"), figures)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
