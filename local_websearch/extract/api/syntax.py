"""What the parsers share on top of tree-sitter: a node's text, its comments, and a type's outline."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Range

from local_websearch.deadline import cancellable, checkpoint
from local_websearch.extract.api.linker import Symbol

_ANNOTATIONS = frozenset({"comment", "line_comment", "block_comment", "attribute_item", "decorator"})
_CHUNK_BYTES = 1 << 16
_MAX_VALUE_CHARS, _MAX_OUTLINE_CHARS = 400, 700


class Item(NamedTuple):
    node: Node
    # The comments and attributes before it, and a comment after it on its last line.
    leading: list[Node]
    trailing: list[Node]


def items(parent: Node | None) -> list[Item]:
    """Its named children. What tree-sitter could make of a stretch with a syntax error is included."""
    found: list[Item] = []
    leading: list[Node] = []
    for node in _children(parent):
        if node.type not in _ANNOTATIONS:
            found.append(Item(node, leading, []))
            leading = []
        elif found and found[-1].node.end_point[0] == node.start_point[0] and not _precedes_on_its_line(node):
            found[-1].trailing.append(node)
        else:
            leading.append(node)
    return found


def _children(parent: Node | None) -> Iterator[Node]:
    for node in cancellable(parent.named_children if parent else []):
        yield from _children(node) if node.is_error else [node]


def _precedes_on_its_line(node: Node) -> bool:
    following = node.next_named_sibling
    return node.type == "attribute_item" or bool(following and following.start_point[0] == node.start_point[0])


def adjacent_comments(item: Item) -> list[Node]:
    """Those directly above it, with no blank line between, or else the one at the end of its line."""
    comments: list[Node] = []
    for comment in reversed(item.leading):
        if comment.end_point[0] < (comments[-1] if comments else item.node).start_point[0] - 1:
            break
        comments.append(comment)
    return comments[::-1] or item.trailing


def comment_text(comments: Sequence[str]) -> str:
    """Without comment marks, or the indentation that all its lines share."""
    checkpoint()
    lines = []
    for comment in comments:
        if not comment.startswith("/*"):
            lines.append(re.sub(r"^//[/!]? ?", "", comment.rstrip()))
            continue
        first, *rest = re.sub(r"^/\*[*!]?", "", comment.removesuffix("*/")).rstrip().split("\n")
        # Where only some lines start with a star, those are a list's items.
        if 2 * sum(line.lstrip().startswith("*") for line in rest) > len(rest):
            rest = [re.sub(r"^\s*\* ?", "", line) for line in rest]
        lines += [first.strip(), textwrap.dedent("\n".join(rest))]
    return textwrap.dedent("\n".join(lines)).strip("\n")


def shortened(text: str, limit: int = _MAX_VALUE_CHARS) -> str:
    """Cut at the end of a word. For a variable, whose value may be a table of any size."""
    return text if len(text) <= limit else text[:limit].rsplit(maxsplit=1)[0] + " …"


def outline(header: str, signatures: Sequence[str], *, always: Sequence[str] = (), end: str = "") -> str:
    """A type with its members' signatures if they are short. Each member also has an entry, with its comment."""
    lines = [signature + end for signature in dict.fromkeys(signatures)]
    if sum(map(len, lines)) > _MAX_OUTLINE_CHARS:
        lines = ["…"]
    body = textwrap.indent("\n".join([*always, *lines]), "  ")
    return f"{header} {{\n{body}\n}}" if body else f"{header} {{ … }}"


class SourceFile:
    def __init__(self, text: str, file: str, grammar: object) -> None:
        self.data, self.file, self._language = bytearray(text.encode()), file, Language(grammar)

    def parse(self, *, masked: bytes | None = None, within: Range | None = None) -> Node:
        """`masked` is parsed in place of the text, whose offsets it keeps."""
        data, parser = masked or self.data, Parser(self._language, included_ranges=[within] if within else None)
        # Reading in chunks lets other threads run, such as the one that waits for the deadline.
        return parser.parse(lambda offset, _: bytes(data[offset : offset + _CHUNK_BYTES])).root_node

    def slice(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def text(self, node: Node | None, until: Node | None = None) -> str:
        if not node:
            return ""
        return self.dedented(self.slice(node.start_byte, until.start_byte if until else node.end_byte), node)

    def dedented(self, text: str, node: Node) -> str:
        """For text that starts at the node. Its later lines lose the indentation of the first."""
        if "\n" in text:
            before = self.data[node.start_byte - node.start_point[1] : node.start_byte]
            text = text.replace("\n" + before[: len(before) - len(before.lstrip())].decode(), "\n")
        return text.rstrip()

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def line(self, node: Node) -> int:
        return node.start_point[0] + 1

    def symbol(self, name: str, node: Node, parent: Symbol | None, signature: str = "", comment: str = "") -> Symbol:
        return Symbol(name, self.file, self.line(node), signature, comment, parent=parent)
