"""Which part of a page the caller asks to see, in plain values."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class View:
    # As the caller wrote them. A page's own fragment may be a redirect's instead.
    url: str
    fragment: str
    max_chars: int
    # The caller gave max_chars, so a fragment reads on and a find keeps to it.
    has_own_cap: bool
    # The caller named a format, so a program gets a notebook or a feed converted too.
    has_own_format: bool
    offset: int
    focus: str | None
    find_text: list[str]
    find_mode: Literal["fuzzy", "exact", "lower"]
    smart_query: str | None
    output_mode: Literal["auto", "inline", "file"]
