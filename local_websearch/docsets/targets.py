"""What a search looks in, with the words that say so."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from local_websearch.errors import WebToolError
from local_websearch.store.docset import Docset
from local_websearch.text import shown_url

_DESCRIPTIONS_SHOWN, _NAMES_SHOWN = 4, 8


@dataclass
class Target:
    """A docset, a package, a repository or a site."""

    # What its passages are labelled with, when several are searched.
    name: str
    # For the result's first line, such as "httpx 0.28.1 (installed)".
    description: str
    docsets: list[Docset]
    notices: list[str] = field(default_factory=list)
    # Shown only if the search finds no answer.
    advice: list[str] = field(default_factory=list)
    # Fields of the result's details. Lists of several targets are joined.
    details: dict[str, Any] = field(default_factory=dict)
    version: str = ""
    # In seconds, as the description states it.
    age: float | None = None
    # Whether the page at a URL is searched.
    accepts: Callable[[str], bool] = bool
    # Raised if nothing is found, since so little could be read that finding nothing means nothing.
    error_if_empty: WebToolError | None = None


def passage_label(target: Target, targets: list[Target]) -> str:
    """Its name, with what sets it apart where a docset and a package, or two ecosystems' packages, share that."""
    has_namesake = any(each.name == target.name and each.description != target.description for each in targets)
    if has_namesake and target.age is None:
        return f"{target.name}-{shown_url(target.version, 80)}-installed"
    return target.name


def joined_description(targets: list[Target]) -> str:
    if len(targets) <= _DESCRIPTIONS_SHOWN:
        return "; ".join(dict.fromkeys(target.description for target in targets))
    # A package's version must be stated. A docset's age can go.
    described = [target.description for target in targets if target.age is None]
    names = [target.name for target in targets if target.age is not None]
    shown = ", ".join(names[:_NAMES_SHOWN])
    if len(names) > _NAMES_SHOWN:
        shown += f" and {len(names) - _NAMES_SHOWN} more"
    return "; ".join([*described, f"the docsets {shown}"] if names else described)


def joined_details(targets: list[Target]) -> dict[str, Any]:
    details: dict[str, Any] = {"docsets": [], "packages": []}
    for target in targets:
        for name, value in target.details.items():
            details[name] = details.get(name, []) + value if isinstance(value, list) else value
    return details
