"""One of the user's docsets, ready to search."""

from local_websearch.docsets.gaps import describe_gaps, unindexed_text_advice
from local_websearch.docsets.sources.site.scope import MAX_PAGES_IN_CALL, address_of
from local_websearch.docsets.targets import Target
from local_websearch.net.guard import refusal
from local_websearch.net.url import Url
from local_websearch.settings.model import Settings
from local_websearch.store.docset import Docset
from local_websearch.store.docset_keys import page_key
from local_websearch.store.docsets import explained
from local_websearch.text import duration, shown_url


def docset_holding(url: Url, docsets: list[Docset], *, may_crawl: bool) -> tuple[Docset, str] | None:
    """The docset that holds this URL, and the folder to keep to, if the URL names one inside it."""
    key = page_key(address_of(url))
    folder = key.removesuffix("/") + "/"
    holding = [
        each
        for each in docsets
        if each.about.root and (folder.startswith(page_key(each.about.root)) or page_key(each.about.source) == key)
    ]
    if not (nearest := max(holding, key=lambda each: len(each.about.root), default=None)):
        return None
    is_source = page_key(nearest.about.source) == key
    is_part = not is_source and nearest.page_count(folder) > 1
    # The docset may have stopped before it reached this part of the site.
    if not (is_part or is_source or nearest.find(key) or nearest.about.state == "complete"):
        return None
    # A crawl within the call would see more of the site than such a docset holds.
    is_small = nearest.about.state == "limited" and nearest.page_count() < MAX_PAGES_IN_CALL
    if is_small and may_crawl and nearest.about.kind == "site":
        return None
    return nearest, folder if is_part else ""


def docset_target(docset: Docset, settings: Settings, only_key: str = "") -> Target:
    """`only_key` keeps the search to one page or, if it ends in a slash, to one folder."""
    with explained(docset.name):
        hops, gaps, advice = docset.hops(), describe_gaps(docset), unindexed_text_advice(docset)
    if error := refusal(hops, settings):
        raise error

    def accepts(url: str) -> bool:
        return page_key(url).startswith(only_key) if only_key.endswith("/") else page_key(url) == only_key

    about, version = docset.about, str(docset.about.details.get("version", ""))
    facts = f"version {shown_url(version, 80)}, {duration(about.age)} old" if version else f"{duration(about.age)} old"
    description = f"the docset {docset.name} ({facts})"
    if about.state != "complete":
        description = f"the part read so far of {description}"
    if only_key:
        description = f"{shown_url(only_key, 200)} in {description}"
    target = Target(docset.name, description, [docset], advice=advice, version=version, age=about.age)
    target.details["docsets"] = [docset.name]
    if version:
        ecosystem, _, name = about.source.partition(":")
        target.details["packages"] = [{"ecosystem": ecosystem, "name": name, "version": version}]
    if only_key:
        target.accepts = accepts
    if gaps:
        target.notices.append(gaps)
    return target
