"""Command that writes generated pages as a labelled corpus."""

from pathlib import Path

import click

from .corpus import write_corpus


@click.command()
@click.argument("output_directory", type=click.Path(file_okay=False, path_type=Path))
@click.option("--first-seed", default=0, show_default=True)
@click.option("--count", default=100, show_default=True, help="The number of pages.")
@click.option("--scans", "is_scanned", is_flag=True, help="Write simulated scans.")
def main(output_directory, first_seed, count, is_scanned):
    """Write generated pages and their labels to OUTPUT_DIRECTORY."""
    write_corpus(output_directory, range(first_seed, first_seed + count), is_scanned)


if __name__ == "__main__":
    main()
