"""`pdfexorcist cache`."""

import click

from pdfexorcist.cli.terminal import format_count, print_text


@click.group()
def cache() -> None:
    """Manage the cached readings of slow engines."""


@cache.command()
def clear() -> None:
    """Remove all cached readings."""
    from pdfexorcist.output.writers.output_records import clear_records
    from pdfexorcist.runtime.cache import clear_cache, get_cache_directory

    entry_count, byte_count = clear_cache()
    clear_records()
    removed = f"{format_count(entry_count, 'reading')} ({byte_count / 1e6:.1f} MB)"
    print_text(f"Removed {removed} from {get_cache_directory()}")
