"""A discussion as a Document: every post under a heading that says whose it is."""

from dataclasses import replace
from typing import NamedTuple

from local_websearch.extract.document import Document
from local_websearch.extract.markup import Writer, heading
from local_websearch.text import one_line


class Post(NamedTuple):
    heading: str
    body: Document
    anchor: str


def thread(title: str, posts: list[Post], notices: list[str]) -> Document:
    writer = Writer()
    writer.write(heading(1, one_line(title)))
    for post in posts:
        writer.anchors[post.anchor] = writer.write(heading(2, one_line(post.heading)))
        if post.body.content:
            writer.include(post.body)
    return replace(writer.document(title), notices=notices)
