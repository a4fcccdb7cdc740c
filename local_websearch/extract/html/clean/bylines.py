"""Who wrote a post, when, and how it was received."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from turbohtml import Element, Text

from local_websearch.extract.html.dom import child_elements, class_of, small_number, squeeze

# Each list is in order of trust.
_AUTHORS = (
    "[itemprop=author] [itemprop=name], .user-details > a, [itemprop=author] > a",
    ".username, .username-coloured, .bigusername, .hnuser, .comment-user, .fn, a.author, "
    '[data-testid$="header-author"]',
    '[class*="username" i], [class*="user-name" i], [class*="authorName" i], [class*="author-name" i], .user-details',
    'a[href*="/user"], a[href*="/u/"], a[href*="/member"], a[href*="profile"], a[href*="/~"], a[href^="user?"]',
    '[itemprop=author], [rel=author], [class*="author" i], [class*="poster" i], [class*="user" i]',
)
_DATES = (
    "time, relative-time, .relativetime, .relativetime-clean, .age",
    '[class*="date" i], [class*="time" i], .author',
)
_SCORES = (
    "[itemprop=upvoteCount], .js-vote-count, .vote-count-post",
    ".score.unvoted",
    ".score, .comment-score, .upvoter, .post-likes, .votes",
)
_ACCEPTED = "[itemprop=acceptedAnswer], .accepted-answer, .message--solution, .is-solution, .accepted"
_NUMBER = re.compile(r"[-−]?\d+(?:[,.]\d+)*[km]?", re.I)
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d:\d\d|\d/\d\d?/\d|\bago\b|\d [A-Z][a-z]{2}|[A-Z][a-z]{2} \d")
_LONGEST_NAME = 50
# A frame with more elements than this holds far more than one post's byline.
_MOST_ELEMENTS = 600


@dataclass
class Byline:
    author: str
    # What stands first round the post: the author, as a rule, where no element is named so.
    first_words: str
    date: str
    score: str
    accepted: bool
    depth: int | None

    def label(self, answered: str | None) -> str:
        parts = (
            self.author or self.first_words,
            self.date,
            self.score and f"score {self.score}",
            self.accepted and "accepted answer",
            answered and f"reply to {answered}",
        )
        return " · ".join(part for part in parts if part)


def byline_of(frame: Element, body: Element, fences: set[Element]) -> Byline:
    """`fences` holds every post's body and frame: what lies inside those is not this post's byline."""
    own = _own_elements(frame, fences) if frame != body else set()

    def texts(selectors: tuple[str, ...]) -> Iterator[str]:
        for selector in selectors:
            found = [squeeze(element.text) for element in frame.select(selector) if element in own]
            if found := [text for text in found if 0 < len(text) <= _LONGEST_NAME]:
                yield from found

    named = frame.attr("data-author") or frame.attr("data-username") or frame.attr("author")
    authors = (name for name in texts(_AUTHORS) if len(name) > 1 and not _DATE.fullmatch(name))
    author = named or next(authors, "")
    loose = _loose_texts(frame, own)
    date = next((text for text in chain(texts(_DATES), loose) if _DATE.search(text) and text != author), "")
    if author:
        date = date.removeprefix(f"by {author}").lstrip(" »")
    score = frame.attr("data-score") or next(filter(None, map(_number_in, texts(_SCORES))), "")
    accepted = any(element.matches(_ACCEPTED) for element in islice(body.ancestors, 10) if element in own)
    indent = frame.select_one("[indent]")
    depth = small_number(indent.attr("indent"), 0) if indent else None
    first_words = next((text for text in loose if text != date and any(map(str.isalpha, text))), "")
    return Byline(squeeze(author)[:_LONGEST_NAME], first_words, date, score[:12], accepted, depth)


def _loose_texts(frame: Element, own: set[Element]) -> list[str]:
    """The short texts round the body, for markup that names nothing."""
    nodes = (
        node for node in islice(frame.descendants, _MOST_ELEMENTS) if isinstance(node, Text) and node.parent in own
    )
    return [text for node in nodes if 1 < len(text := squeeze(node.data)) <= _LONGEST_NAME]


def _own_elements(frame: Element, fences: set[Element]) -> set[Element]:
    own = [frame]
    for element in islice(own, _MOST_ELEMENTS):
        own += (child for child in child_elements(element) if child not in fences and not _is_profile(child))
    return set(own)


def _is_profile(element: Element) -> bool:
    """A member's join date, flair and signature are not about the post, and an editor is not its author."""
    if element.has_class("post-signature"):
        return element.xpath_one("following-sibling::*[1][contains(@class, 'post-signature')]") is not None
    return (
        re.search(r"joined|userExtras|flair|reactionsBar|last-?edit|message-signature", class_of(element), re.I)
        is not None
    )


def _number_in(text: str) -> str:
    number = _NUMBER.search(text)
    return number[0] if number else ""
