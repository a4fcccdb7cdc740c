"""A discussion as a Document: every post under a heading that says whose it is."""

from typing import NamedTuple

from local_websearch.extract.document import Document
from local_websearch.text import one_line


class Post(NamedTuple):
    heading: str
    markdown: str
    anchor: str


def thread(title: str, posts: list[Post], notices: list[str]) -> Document:
    sections = [f"# {one_line(title)}"]
    anchors, offset = {}, len(sections[0]) + 2
    for post in posts:
        anchors[post.anchor] = offset
        body = post.markdown.strip("\n")
        sections.append(f"## {one_line(post.heading)}\n\n{body}".rstrip())
        offset += len(sections[-1]) + 2
    return Document("\n\n".join(sections), title, anchors=anchors, notices=notices)
