"""The words for a miss."""

from typing import Any

from local_websearch.passages.misses import Miss, MissingName
from local_websearch.text import quoted


def _about(missing: MissingName, searched: str, *, is_first: bool) -> str:
    name = quoted(missing.name, 80)
    sentence = f"{name} is not in {searched}" if is_first else f"Nor is {name}"
    nearest = ", ".join(quoted(each, 80) for each in missing.nearest)
    if missing.has_other_owners:
        return f"{sentence} under that name. If it is inherited, or its owner is a variable, see: {nearest}."
    sentence += ", except in release notes: it may have been removed or renamed." if missing.history else "."
    return f"{sentence} Nearest names: {nearest}." if nearest else sentence


def miss_sentences(miss: Miss, searched: str) -> list[str]:
    """`searched` is a noun phrase, such as "this page"."""
    if miss.names:
        return [_about(each, searched, is_first=not at) for at, each in enumerate(miss.names)]
    verdict = "No answer found" if miss.is_unanswered else "Only a weak match"
    words = ", ".join(map(quoted, miss.unknown_words))
    unknown = f" The searched text never has {words}." if words else ""
    rare = f" {quoted(miss.rare_word)} is hardly mentioned there." if miss.rare_word else ""
    return [f"{verdict} in {searched}.{rare}{unknown} Try other words, or likely identifiers."]


def miss_details(miss: Miss | None) -> dict[str, Any] | None:
    if not miss:
        return None
    names = [
        {"name": each.name, "nearest": each.nearest, "in_release_notes": bool(each.history)} for each in miss.names
    ]
    return {"no_answer": miss.is_unanswered, "names": names, "unknown_words": miss.unknown_words}
