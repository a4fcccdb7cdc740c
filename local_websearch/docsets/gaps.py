"""What a docset lacks of its source. Duplicates, indexes and what the user excluded are not lacking."""

from local_websearch.docsets.sources.base import FORBIDDEN, OTHER_SITEMAPS, UNREAD_KIND
from local_websearch.errors import UnreadableError
from local_websearch.store.docset import Docset
from local_websearch.store.docset_links import LIST_PREFIX
from local_websearch.text import counted, shown_url


def _unread(docset: Docset) -> list[str]:
    """The text that the source has and that could not be read."""
    failed, gaps = docset.links.keys("failed"), []
    lists = sum(key.startswith(LIST_PREFIX) for key in failed)
    outdated = len(docset.page_times("failed"))
    if missing := len(failed) - lists - outdated:
        gaps.append(f"{counted(missing, 'page')} that could not be read")
    if outdated:
        gaps.append(f"the current text of {counted(outdated, 'page')} that could not be updated")
    if lists:
        gaps.append(f"any pages named only in {counted(lists, 'unread page list')} (a sitemap or the like)")
    if partial := len(docset.links.partial()):
        gaps.append(f"the end of {counted(partial, 'document')} that took too long")
    if files := docset.links.left_out().get(UNREAD_KIND):
        gaps.append(f"{counted(files, 'file')} of a kind that is not read")
    return gaps


def state_of(docset: Docset) -> str:
    """`about.state`, except that a crawl that finished with unread text is "incomplete"."""
    return "incomplete" if docset.about.state == "complete" and _unread(docset) else docset.about.state


def gaps_of(docset: Docset) -> list[str]:
    """Each is a phrase that follows "lacks"."""
    gaps = _unread(docset)
    if broken := docset.links.count("broken"):
        gaps.append(f"{counted(broken, 'page')} whose link is broken")
    if forbidden := docset.links.left_out().get(FORBIDDEN):
        gaps.append(f"{counted(forbidden, 'page')} that robots.txt forbids")
    if sitemaps := docset.links.left_out().get(OTHER_SITEMAPS):
        gaps.append(f"any pages named only in {counted(sitemaps, 'skipped sitemap')}")
    return gaps


def describe_gaps(docset: Docset) -> str:
    """One line for a search's result, or nothing."""
    gaps, sentences = gaps_of(docset), []
    if docset.about.state != "complete":
        has = f"{docset.name} has only {counted(docset.page_count(), 'page')}"
        if docset.about.state == "limited":
            sentences.append(f"{has}: the user can run `docs add` again with a higher --max-pages.")
        else:
            sentences.append(f"{has}: its `docs add` has not finished.")
    if gaps:
        sentences.append(f"{'It' if sentences else docset.name} lacks {', and '.join(gaps)}.")
    return " ".join(sentences)


def unindexed_text_advice(docset: Docset) -> list[str]:
    """For a miss in rustdoc's pages: the name may be among the implementations that the HTML reader leaves out."""
    if not docset.has_page_like("*/struct.*.html"):
        return []
    return [
        "Auto trait and blanket implementations are not searched. For those, web_fetch a type's page with find_text."
    ]


def nothing_read_error(docset: Docset, source: str) -> UnreadableError:
    place = shown_url(source, 300)
    if first := next(docset.links.failures(), None):
        return UnreadableError(f"No page of {place} could be read. {shown_url(first.url, 300)}: {first.message}")
    left_out = ", ".join(f"{reason} ({count})" for reason, count in docset.links.left_out().items())
    return UnreadableError(f"Found no document to read in {place}.").followed_by(left_out and f"Left out: {left_out}.")
