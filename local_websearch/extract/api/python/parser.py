"""One Python module's definitions, by tree-sitter, which unlike `ast` reads syntax newer than our own Python's."""

import inspect
import re
from collections.abc import Iterator, Sequence

import tree_sitter_python
from tree_sitter import Node

from local_websearch.deadline import cancellable
from local_websearch.extract.api.python.cython import as_python
from local_websearch.extract.api.python.model import Definition, Import, Module
from local_websearch.extract.api.syntax import SourceFile, shortened

_COMPOUND = frozenset(
    "block if_statement elif_clause else_clause try_statement except_clause finally_clause with_statement ERROR".split()
)
_DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_CLASS_OF_VALUE = re.compile(r"[\w.]+(?=[(\[]|$)")
_INCLUDE = re.compile(r"""^include +["']([\w./-]+\.pxi)""", re.MULTILINE)
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
_WORDS_OF_A_LITERAL_ALL = frozenset("__all__ append extend list List tuple Tuple Final str".split())
_MAX_VALUE_CHARS, _MAX_DECORATOR_CHARS, _MAX_OVERLOAD_CHARS = 1000, 200, 400


def parse_module(text: str, file: str) -> Module:
    return _Parser(text, file, tree_sitter_python.language()).parse_file()


class _Parser(SourceFile):
    def parse_file(self) -> Module:
        is_cython = self.file.endswith((".pyx", ".pxi"))
        root = self.parse(masked=as_python(bytes(self.data)) if is_cython else None)
        statements = list(self._statements(root))
        module = Module(self.file, self._docstring(root))
        if is_cython:
            module.includes = _INCLUDE.findall(self.data.decode())
        self._add_all_names(statements, module)
        for statement in statements:
            if statement.type in ("import_statement", "import_from_statement"):
                self._add_imports(statement, module)
            elif statement.type == "call" and self.field(statement, "function").startswith("add_newdoc"):
                self._add_attached_docstring(statement, module)
        for name, definitions in self._definitions(root).items():
            module.bindings[name] = [*definitions, *module.bindings.get(name, ())]
        return module

    def _add_imports(self, statement: Node, module: Module) -> None:
        source = "".join(self.field(statement, "module_name").split())
        if any(child.type == "wildcard_import" for child in statement.named_children):
            module.star_imports.append(source)
        for imported in statement.children_by_field_name("name"):
            name, alias = self.field(imported, "name") or self.text(imported), self.field(imported, "alias")
            if source:
                bound, binding = alias or name, Import(self.file, self.line(imported), source, name, alias == name)
            else:
                bound = alias or name.partition(".")[0]
                binding = Import(self.file, self.line(imported), name if alias else bound)
            module.bindings.setdefault(bound, []).append(binding)

    def _add_all_names(self, statements: list[Node], module: Module) -> None:
        candidates = (each for each in statements if each.type in ("assignment", "augmented_assignment", "call"))
        if not (written := [each for each in candidates if self.text(each).startswith("__all__")]):
            return
        source = re.sub(r"#.*", "", "\n".join(map(self.text, written)))
        module.all_names, module.all_line = _QUOTED_NAME.findall(source), self.line(written[0])
        other_words = set(re.findall(r"\w+", _QUOTED_NAME.sub("", source))) - _WORDS_OF_A_LITERAL_ALL
        module.is_all_literal = not other_words

    def _add_attached_docstring(self, call: Node, module: Module) -> None:
        """From `add_newdoc(NAME, TEXT)`, `add_newdoc(MODULE, NAME, TEXT)` or `…(MODULE, CLASS, (MEMBER, TEXT))`."""
        arguments = call.child_by_field_name("arguments")
        nodes = list(arguments.named_children) if arguments else []
        if nodes and nodes[-1].type == "tuple":
            nodes[-1:] = nodes[-1].named_children
        strings = [self._string(node) or "" for node in nodes]
        if names := list(filter(_DOTTED_NAME.fullmatch, strings[:-1])):
            module.attached_docstrings.append((names, inspect.cleandoc(strings[-1])))

    def _string(self, node: Node | None) -> str | None:
        """A string literal's text as written, or None for any other node."""
        if node and node.type in ("expression_statement", "parenthesized_expression") and node.named_child_count == 1:
            return self._string(node.named_children[0])
        if node and node.type == "concatenated_string":
            return "".join(self._string(part) or "" for part in node.named_children)
        if not node or node.type != "string":
            return None
        opening, closing = self.text(node.children[0]), self.text(node.children[-1])
        text = self.slice(node.start_byte, node.end_byte).removeprefix(opening).removesuffix(closing)
        return text if "r" in opening.lower() else re.sub(r"""\\(?:\n|([\\'"]))""", r"\1", text)

    def _docstring(self, body: Node | None) -> str:
        first = next((each for each in body.named_children if each.type != "comment"), None) if body else None
        return inspect.cleandoc(self._string(first) or "")

    def _statements(self, block: Node | None) -> Iterator[Node]:
        """In order, with those under an `if`, a `try` or a `with`."""
        for node in cancellable(block.named_children if block else []):
            if node.type in _COMPOUND:
                if "__main__" not in self.field(node, "condition"):
                    yield from self._statements(node)
            elif node.type == "expression_statement" and node.named_child_count:
                yield node.named_children[0]
            else:
                yield node

    def _variable_comment(self, statement: Node) -> str:
        """The string below an assignment, or else the comment beside it or the comments above it."""
        following = statement.next_named_sibling
        if (docstring := self._string(following)) is not None:
            return inspect.cleandoc(docstring)
        comments: list[Node] = []
        if following and following.type == "comment" and following.start_point[0] == statement.end_point[0]:
            comments.append(following)
        # The comments above a block's first statement are siblings of the block.
        above = statement.prev_named_sibling or (statement.parent and statement.parent.prev_named_sibling)
        row = statement.start_point[0] - 1
        while above and above.type == "comment" and above.start_point == (row, statement.start_point[1]):
            comments.insert(0, above)
            above, row = above.prev_named_sibling, row - 1
        lines = (re.sub(r"^#+:? ?", "", self.text(each)) for each in comments)
        return "\n".join(line for line in lines if not re.match(r"(type|pyright|pylint|pragma|fmt):|noqa", line))

    def _split_annotation(self, annotation: Node | None) -> tuple[str, str]:
        """The type and the text of `Annotated[TYPE, Doc("text")]`. Any other annotation is all type."""
        written = self.text(annotation)
        if not annotation or "Doc(" not in written or not re.match(r"(\w+\.)?Annotated\[", written):
            return written, ""
        outer = annotation.named_children[0]
        parts = outer.named_children[1].named_children if outer.type == "generic_type" else outer.named_children[1:]
        kept, text = [], ""
        for part in parts:
            call = part.named_children[0] if part.type == "type" else part
            arguments = call.child_by_field_name("arguments")
            if arguments and arguments.named_child_count and self.field(call, "function").endswith("Doc"):
                text = inspect.cleandoc(self._string(arguments.named_children[0]) or "")
            elif part.type != "comment":
                kept.append(" ".join(self.text(part).split()))
        return kept[0] if len(kept) == 1 else f"Annotated[{', '.join(kept)}]", text

    def _assignment_targets(self, assignment: Node) -> tuple[list[str], Node | None]:
        """The targets of `a = b = value` or `a, b = value`, and the value."""
        targets: list[str] = []
        value: Node | None = assignment
        while value and value.type == "assignment":
            targets += (target.strip("() \n") for target in self.field(value, "left").split(","))
            value = value.child_by_field_name("right")
        return targets, value

    def _signature(self, node: Node, replacements: Sequence[tuple[Node, str]] = ()) -> str:
        """A function's or a class's decorators, and its header with each of the given annotations replaced."""
        siblings = node.parent.named_children if node.parent and node.parent.type == "decorated_definition" else []
        decorators = [shortened(self.text(each), _MAX_DECORATOR_CHARS) for each in siblings if each.type == "decorator"]
        end = next((each.start_byte for each in node.children if each.type == ":"), node.end_byte)
        header, position = "", node.start_byte
        for annotation, type_text in replacements:
            header += self.slice(position, annotation.start_byte) + type_text
            position = annotation.end_byte
        return "\n".join([*decorators, self.dedented(header + self.slice(position, end), node)])

    def _function(self, node: Node) -> Definition:
        docstring = self._docstring(node.child_by_field_name("body"))
        function = Definition("function", "", docstring, self.file, self.line(node))
        annotations, replacements = [self.field(node, "return_type")], []
        parameters = node.child_by_field_name("parameters")
        for parameter in parameters.named_children if parameters else []:
            annotation, default = parameter.child_by_field_name("type"), self.field(parameter, "value")
            type_text, comment = self._split_annotation(annotation)
            annotations.append(type_text)
            if _DOTTED_NAME.fullmatch(default):
                function.default_names.append(default)
            if annotation and comment:
                replacements.append((annotation, type_text))
                name = self.text(parameter.named_children[0])
                signature = f"{name}: {type_text} = {default}" if default else f"{name}: {type_text}"
                option = Definition("variable", signature, comment, self.file, self.line(parameter))
                function.members[name.lstrip("*")] = option
        function.signature = self._signature(node, replacements)
        function.annotation_names = _DOTTED_NAME.findall(" ".join(annotations))
        function.is_annotated = any(annotations)
        return function

    def _class(self, node: Node) -> Definition:
        body, bases = node.child_by_field_name("body"), node.child_by_field_name("superclasses")
        result = Definition("class", self._signature(node), self._docstring(body), self.file, self.line(node))
        for base in bases.named_children if bases else []:
            if base.type != "keyword_argument" and (written := _DOTTED_NAME.match(self.text(base))):
                result.bases.append(written[0])
        for name, found in self._definitions(body).items():
            result.members[name] = found[0]
            found[0].is_field = found[0].kind == "variable" and found[0].is_annotated
        for statement in self._statements(body):
            method = statement.child_by_field_name("definition") or statement
            if method.type == "function_definition" and self.field(method, "name") == "__init__":
                self._add_instance_attributes(method, result.members)
        return result

    def _add_instance_attributes(self, constructor: Node, members: dict[str, Definition]) -> None:
        for statement in self._statements(constructor.child_by_field_name("body")):
            for target in self._assignment_targets(statement)[0]:
                if attribute := re.fullmatch(r"self\.([^\W_]\w*)", target):
                    assigned = self._variable(statement)
                    assigned.alias_of = ""
                    member = members.setdefault(attribute[1], assigned)
                    member.docstring = member.docstring or assigned.docstring

    def _variable(self, node: Node) -> Definition:
        annotation, value = node.child_by_field_name("type"), self.text(self._assignment_targets(node)[1])
        type_text, comment = self._split_annotation(annotation)
        source = self.text(node)
        if annotation and comment:
            source = self.dedented(
                self.slice(node.start_byte, annotation.start_byte)
                + type_text
                + self.slice(annotation.end_byte, node.end_byte),
                node,
            )
        statement = node.parent if node.parent and node.type == "assignment" else node
        is_type_alias = type_text.endswith("TypeAlias")
        base = (not is_type_alias and _DOTTED_NAME.match(type_text)) or _CLASS_OF_VALUE.match(value)
        return Definition(
            "variable",
            shortened(source, _MAX_VALUE_CHARS),
            comment or self._variable_comment(statement),
            self.file,
            self.line(node),
            bases=[base[0]] if base else [],
            alias_of=value if _DOTTED_NAME.fullmatch(value) else "",
            is_annotated=bool(annotation),
        )

    def _definitions(self, block: Node | None) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        for statement in self._statements(block):
            node = statement.child_by_field_name("definition") or statement
            if node.type in ("function_definition", "class_definition"):
                definition = self._function(node) if node.type == "function_definition" else self._class(node)
                found.setdefault(self.field(node, "name"), []).append(definition)
            elif node.type == "type_alias_statement":
                found.setdefault(self.field(node, "left").partition("[")[0], []).append(self._variable(node))
            for target in self._assignment_targets(node)[0]:
                if target.isidentifier():
                    found.setdefault(target, []).append(self._variable(node))
        return {name: _with_overloads_merged(definitions) for name, definitions in found.items()}


def _with_overloads_merged(definitions: list[Definition]) -> list[Definition]:
    """Overloads and their implementation become one definition, which shows as many of them as are short enough."""
    overloads = [each for each in definitions if re.search(r"^@(\w+\.)?overload\b", each.signature, re.MULTILINE)]
    if not overloads:
        return definitions
    implementation = next((each for each in definitions if each not in overloads), None)
    merged = implementation or overloads[0]
    signatures = [each.signature for each in overloads]
    shown = [] if implementation else signatures[:1]
    for signature in signatures[len(shown) :]:
        if sum(map(len, shown)) + len(signature) > _MAX_OVERLOAD_CHARS:
            shown.append(f"# Overloads not shown: {len(overloads) - len(shown)}")
            break
        shown.append(signature)
    merged.signature = "\n".join([*shown, implementation.signature] if implementation else shown)
    merged.docstring = merged.docstring or next((each.docstring for each in overloads if each.docstring), "")
    return [merged]
