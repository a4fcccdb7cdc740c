"""`cache`: what is kept, and clearing it."""

import click

from local_websearch.cli.printing import configure, write
from local_websearch.deadline import Deadline
from local_websearch.settings.files import cache_folder
from local_websearch.store import database, locks
from local_websearch.store.cache import FILE_NAME, Cache


@click.group()
def cache() -> None:
    """Show or clear the cache of pages and searches."""


@cache.command()
def info() -> None:
    """Show where the cache is and how full."""
    settings = configure().settings
    store = Cache(settings, Deadline(10))
    path = store.path
    size = path.stat().st_size if path.is_file() else 0
    count = store.page_count() if size else 0
    state = "turned off" if not settings.cache else f"unreadable ({store.problem})" if count is None else count
    write(f"Path: {path}\nPages: {state}\nSize: {size / (1 << 20):.1f} of {settings.cache_max_mb} MB")


@cache.command()
def clear() -> None:
    """Delete every cached page and search, and end providers' rests."""
    folder = cache_folder(configure().settings)
    database.delete(folder / FILE_NAME)
    locks.delete_all(folder)
    write(f"Cleared the cache in {folder}.")
