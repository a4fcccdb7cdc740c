"""What one Python module defines and imports, as plain data."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


@dataclass(eq=False)
class Definition:
    kind: Literal["class", "function", "variable"]
    signature: str
    docstring: str
    file: str
    line: int
    # A class's attributes and methods, or those parameters of a function that have a `Doc(…)` annotation.
    members: dict[str, "Definition"] = field(default_factory=dict)
    # The following are dotted names as the defining module writes them. A variable's base is its class or value.
    bases: list[str] = field(default_factory=list)
    annotation_names: list[str] = field(default_factory=list)
    default_names: list[str] = field(default_factory=list)
    # The value of a variable, if that is only a name.
    alias_of: str = ""
    is_annotated: bool = False
    # An annotated class attribute, from which a dataclass or a model makes its constructor.
    is_field: bool = False


class Import(NamedTuple):
    file: str
    line: int
    # With leading dots if it is relative.
    module: str
    # Empty when the module itself is imported.
    name: str = ""
    # `from m import x as x`, by which typed code says that x is exported.
    is_redundant_alias: bool = False


@dataclass
class Module:
    file: str
    docstring: str = ""
    # The files that a Cython module includes, relative to its folder.
    includes: list[str] = field(default_factory=list)
    # Its stub and its includes, once they are merged into it.
    merged_files: list[str] = field(default_factory=list)
    # A name may be bound in several branches of an `if` or a `try`.
    bindings: dict[str, list[Definition | Import]] = field(default_factory=dict)
    star_imports: list[str] = field(default_factory=list)
    # The string literals that `__all__` is given, and whether they are the whole of it.
    all_names: list[str] = field(default_factory=list)
    is_all_literal: bool = False
    all_line: int = 1
    # What `add_newdoc` calls give to compiled objects, as in NumPy: the parts of the name, and the text.
    attached_docstrings: list[tuple[list[str], str]] = field(default_factory=list)

    def definition(self, name: str) -> Definition | None:
        return next((each for each in self.bindings.get(name, ()) if isinstance(each, Definition)), None)
