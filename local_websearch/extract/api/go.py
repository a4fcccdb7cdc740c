"""The symbols of a Go file: its exported names, their comments, and its examples."""

import re

import tree_sitter_go
from tree_sitter import Node

from local_websearch.extract.api.linker import Base, Symbol
from local_websearch.extract.api.syntax import (
    Item,
    SourceFile,
    adjacent_comments,
    comment_text,
    items,
    outline,
    shortened,
)

_DIRECTIVE = re.compile(r"//(?:[a-z0-9]+:\S| ?\+build|nolint)")
_TYPE_NAME = re.compile(r"\*?(\w+(?:\.\w+)?)(?:\[.*)?", re.S)
_MAJOR_VERSION = re.compile(r"[./]v\d+$")
_IGNORED = re.compile(r"^//(?:go:build| \+build) ignore\b", re.M)


def parse_go(text: str, file: str) -> Symbol:
    """The file's part of its package, named as the package is. An import's target is its path in quotes."""
    return _Parser(text, file, tree_sitter_go.language()).parse_file()


class _Parser(SourceFile):
    def parse_file(self) -> Symbol:
        package = Symbol("", self.file, kind="module")
        if _IGNORED.search(self.slice(0, 4000)):
            return package
        for item in items(self.parse()):
            node, comment = item.node, self._comment(item)
            if node.type == "package_clause":
                package.name, package.line = self.text(node.children[-1]), self.line(node)
                package.comment = "" if re.match(r"(?i)copyright|code generated|spdx", comment) else comment
            elif node.type in ("function_declaration", "method_declaration"):
                self._function(node, comment, package)
            elif node.type.endswith("_declaration") and not self.file.endswith("_test.go"):
                self._group(node, comment, package)
        return package

    def _comment(self, item: Item) -> str:
        return comment_text([text for node in adjacent_comments(item) if not _DIRECTIVE.match(text := self.text(node))])

    def _function(self, node: Node, comment: str, package: Symbol) -> None:
        name = self.field(node, "name")
        if self.file.endswith("_test.go"):
            if name.startswith("Example"):
                package.add_member(self.symbol(name, node, package, self.text(node), comment))
            return
        if not name[:1].isupper():
            return
        function = self.symbol(name, node, package, self.text(node, node.child_by_field_name("body")), comment)
        if receiver := re.findall(r"\w+", self.field(node, "receiver").partition("[")[0]):
            # The type may be declared in another file. The linker joins all that have its name.
            owner = self.symbol(receiver[-1], node, package)
            owner.add_member(function)
            package.declare(owner, is_public=owner.name[0].isupper())
        else:
            package.declare(function, is_public=True)

    def _group(self, declaration: Node, group_comment: str, package: Symbol) -> None:
        """An `import`, `const`, `var` or `type`, with one specification or several in brackets."""
        keyword, last = declaration.children[0].type, declaration.children[-1]
        repeated = ""
        for item in items(last if last.type.endswith("_list") else declaration):
            node, text = item.node, self.text(item.node)
            if keyword == "import":
                path = self.field(node, "path")
                alias = self.symbol(
                    self.field(node, "name") or _MAJOR_VERSION.sub("", path[1:-1]).rpartition("/")[2], node, package
                )
                alias.target = (path,)
                package.declare(alias, is_public=False)
                continue
            signature = shortened(f"{keyword} {text}")
            if node.child_by_field_name("value"):
                repeated = text
            elif keyword == "const":
                # Its type and value follow from the last one that has them.
                signature = f"const (\n\t{repeated}\n\t…\n\t{text}\n)"
            comment = self._comment(item)
            for name in filter(str.isidentifier, map(self.text, node.children_by_field_name("name"))):
                symbol = self.symbol(name, node, package, signature, comment or group_comment)
                if keyword == "type":
                    self._add_members(symbol, node, package)
                package.declare(symbol, is_public=name[0].isupper())

    def _add_members(self, symbol: Symbol, specification: Node, package: Symbol) -> None:
        body = specification.child_by_field_name("type")
        if specification.type == "type_alias":
            self._embed(symbol, self.text(body))
        if not body or body.type not in ("struct_type", "interface_type"):
            return
        signatures = []
        for item in items(body.children[-1] if body.type == "struct_type" else body):
            text, names = self.text(item.node), list(map(self.text, item.node.children_by_field_name("name")))
            if not names:
                self._embed(symbol, self.field(item.node, "type") or text)
            exported = [name for name in names if name[:1].isupper()]
            if exported or not names:
                signatures.append(re.sub(r"(?<=\S) {2,}", " ", text))
            for name in exported:
                symbol.add_member(self.symbol(name, item.node, package, signatures[-1], self._comment(item)))
        symbol.signature = outline(f"type {self.text(specification, body)} {body.children[0].type}", signatures)

    def _embed(self, symbol: Symbol, written: str) -> None:
        if found := _TYPE_NAME.fullmatch(written):
            symbol.bases.append(Base(tuple(found[1].split("."))))
