"""`cache`: what is kept, and clearing it."""

from contextlib import suppress

import click

from local_websearch.cli.printing import configure, write
from local_websearch.deadline import Deadline
from local_websearch.settings.files import cache_folder, is_nowhere, require_home
from local_websearch.store import database, locks
from local_websearch.store.cache import FILE_NAME, Cache


@click.group()
def cache() -> None:
    """Show or clear the cache of pages and searches."""


@cache.command()
def info() -> None:
    """Show where the cache is and how full."""
    settings = configure().settings
    if is_nowhere(cache_folder(settings)):
        write("There is no cache, since there is no home folder. Set HOME or cache_dir.")
        return
    store = Cache(settings, Deadline(10))
    path = store.path
    size = 0
    with suppress(OSError):
        size = path.stat().st_size
    count = store.page_count() if size else 0
    state = "turned off" if not settings.cache else f"unreadable ({store.problem})" if count is None else count
    write(f"Path: {path}\nPages: {state}\nSize: {size / (1 << 20):.1f} of {settings.cache_max_mb} MB")


@cache.command()
def clear() -> None:
    """Delete every cached page and search, and end providers' rests."""
    folder = require_home(cache_folder(configure().settings))
    database.delete(folder / FILE_NAME)
    locks.delete_all(folder)
    write(f"Cleared the cache in {folder}.")
