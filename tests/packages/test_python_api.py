"""What a Python package's source gives: each public name, with its signature and comment."""

import textwrap

import pytest

from local_websearch.deadline import Deadline
from local_websearch.extract.api.declarations import api_body
from local_websearch.extract.api.python.linker import public_declarations
from local_websearch.extract.api.python.parser import parse_module
from local_websearch.extract.api.python.stubs import with_stub
from local_websearch.extract.document import ExtractOptions
from local_websearch.extract.readers import read
from local_websearch.programs.trafilatura import Trafilatura
from tests.extract.authored.pages import code


def api(files):
    """Name or alias -> declaration."""
    modules = {}
    for path, text in files.items():
        name = path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
        module = parse_module(textwrap.dedent(text), f"/site/{path}")
        modules[name] = with_stub(modules[name], module) if name in modules else module
    declarations = public_declarations([name for name in modules if name.startswith("kiln")], modules.get)
    return {name: each for each in declarations for name in (each.name, *each.aliases)}


FIRE = 'def fire(heat: int = 0x10, glaze="ash") -> None:\n    """Fires it."""\n'


@pytest.mark.parametrize(
    "front",
    [
        "from ._core import fire",
        "from kiln._core import *",
        "from . import _core\nfire = _core.fire",
        "try:\n    from ._fast import fire\nexcept ImportError:\n    from ._core import fire",
        "try:\n    from ._core import fire\nexcept ImportError:\n    fire = None",
        "import typing\nif typing.TYPE_CHECKING:\n    from ._core import fire\n__all__ = ['fire']",
        "from ._core import *\n__all__ = core_all + ['other']",
        "from ._core import *\nfrom . import _core\n__all__ = _core.__all__ + ['other']",
    ],
)
def test_a_reexport_has_the_name_that_users_import(front):
    found = api({"kiln/__init__.py": front, "kiln/_core.py": f"\n{FIRE}"})["kiln.fire"]
    assert found[:5] == ("kiln.fire", FIRE.partition(":\n")[0], "Fires it.", "/site/kiln/_core.py", 2)


def test_the_shortest_name_is_the_entrys_and_what_is_only_imported_has_none():
    found = api(
        {
            "kiln/__init__.py": "import os\nfrom clay import mix\nfrom .oven import fire",
            "kiln/oven.py": FIRE,
            "clay.py": "def mix(): ...",
        }
    )
    assert {name: each.name for name, each in found.items()} == {
        "kiln.fire": "kiln.fire",
        "kiln.oven.fire": "kiln.fire",
    }


def test_another_packages_name_counts_when_it_is_exported():
    assert api({"kiln.py": "from clay import fire as fire", "clay.py": FIRE})["kiln.fire"].file == "/site/clay.py"


def test_members_are_inherited_and_a_private_base_is_never_named():
    found = api(
        {
            "kiln/__init__.py": """
                from ._base import Base
                __all__ = ["Oven", "Gas", "Wood"]
                class Oven(Base):
                    "An oven."
                    def cool(self): ...
                class Gas(Oven): ...
                class Wood(Base): ...
            """,
            "kiln/_base.py": """
                class Base:
                    def __init__(self, size=3):
                        #: In litres.
                        self.size = size
                        self._secret = 1
                    def cool(self):
                        "Lets it cool."
            """,
        }
    )
    assert found["kiln.Oven"].signature == "class Oven(Base):\n    def __init__(self, size=3)"
    assert sorted(found["kiln.Oven"].members) == ["cool", "size"]
    assert found["kiln.Oven.cool"].comment == "Lets it cool."
    assert (found["kiln.Gas.size"].name, found["kiln.Gas.size"].comment) == ("kiln.Oven.size", "In litres.")
    assert found["kiln.Wood.size"].name == "kiln.Wood.size"


def test_a_doc_annotation_is_an_entry_and_leaves_the_signature():
    source = '''
        class App:
            def __init__(self, *, url: Annotated[str | None, Doc("""
                Where the docs are.
                """)] = "/docs"): ...
    '''
    found = api({"kiln.py": source})
    assert found["kiln.App"].signature == 'class App:\n    def __init__(self, *, url: str | None = "/docs")'
    assert found["kiln.App.url"][1:3] == ('url: str | None = "/docs"', "Where the docs are.")


def test_a_default_that_is_a_private_constant_is_spelled_out():
    found = api(
        {
            "kiln/__init__.py": "from ._config import LIMIT\n__all__ = []\ndef fire(t=LIMIT): ...",
            "kiln/_config.py": "LIMIT = Timeout(5.0)",
        }
    )
    assert found["kiln.fire"].signature == "def fire(t=LIMIT)\n# LIMIT = Timeout(5.0)"
    assert found["kiln._config.LIMIT"].signature == "LIMIT = Timeout(5.0)"


def test_fields_and_overloads_are_in_the_signature():
    source = '''
        class Options(TypedDict):
            heat: int
            """In degrees."""
        @overload
        def get(key: int) -> int: ...
        @overload
        def get(key: str) -> str: ...
        def get(key):
            "Gets it."
    '''
    found = api({"kiln.py": source})
    assert found["kiln.Options"].signature == "class Options(TypedDict):\n    heat: int"
    assert found["kiln.Options.heat"].comment == "In degrees."
    assert (found["kiln.get"].signature.count("def get"), found["kiln.get"].comment) == (3, "Gets it.")


def test_a_stub_adds_types_and_compiled_names():
    stub = "def fire(heat: int = ...) -> None: ...\ndef compiled(x: bytes) -> int: ..."
    found = api({"kiln.py": "def fire(heat=900):\n    'Fires it.'", "kiln.pyi": stub})
    assert "heat=900" in found["kiln.fire"].signature and "heat: int" in found["kiln.fire"].signature
    assert (found["kiln.fire"].comment, found["kiln.compiled"].file) == ("Fires it.", "/site/kiln.pyi")


def test_newer_syntax_and_a_broken_line_cost_nothing_else():
    found = api({"kiln.py": f"type Pair[T] = tuple[T, T]\nclass Box[T]:\n    def get[U](self): ...\nx = 1 $ 2\n{FIRE}"})
    assert {"kiln.Pair", "kiln.Box.get", "kiln.fire"} <= found.keys()
    assert found["kiln.Box"].signature == "class Box[T]"


def test_an_objects_methods_and_a_fixture_are_found_by_the_names_that_users_write():
    private = (
        "class Logger:\n    'Logs.'\n    def add(self, sink): ...\n@fixture\ndef hot_oven(): ...\ndef helper(): ..."
    )
    found = api({"kiln/__init__.py": "from ._log import Logger as _L\nlogger = _L()", "kiln/_log.py": private})
    assert sorted(found) == ["kiln._log.hot_oven", "kiln.logger", "kiln.logger.add"]
    assert found["kiln.logger"].comment == "Logs."


def test_cycles_end():
    files = {
        "kiln/__init__.py": "from .a import *\nfrom .a import x\nclass A(B): ...\nclass B(A): ...",
        "kiln/a.py": "from . import *\nfrom . import x",
    }
    assert {"kiln.A", "kiln.B"} <= api(files).keys()


def test_an_alias_with_a_comment_has_its_classes_members_and_a_bound_method_its_docstring():
    source = """
        class Oven:
            def fire(self, heat=900):
                "Fires it."
        # The old name.
        Kiln = Oven
        _default = Oven()
        fire = _default.fire
        class TypeVar(Oven): ...
    """
    found = api({"kiln/__init__.py": source})
    assert found["kiln.Kiln.fire"].comment == found["kiln.fire"].comment == "Fires it."
    assert found["kiln.Kiln"].comment == "The old name." and "kiln.TypeVar" in found


def test_a_compiled_class_has_its_stubs_members_and_the_docstrings_that_are_attached_to_it():
    found = api(
        {
            "kiln/__init__.py": "from ._c import Oven\nclass Small(Oven): ...",
            "kiln/_c.pyi": "class Oven:\n    def fire(self) -> None: ...",
            "kiln/_docs.py": "add_newdoc('kiln', 'Oven', 'Bakes.')\nadd_newdoc('kiln._c', 'Oven', ('fire', 'Heats.'))",
        }
    )
    assert (found["kiln.Oven"].comment, found["kiln.Small.fire"].comment) == ("Bakes.", "Heats.")


def test_a_member_that_only_the_stub_has_is_resolved_in_its_module():
    found = api({"kiln.py": "class Oven: ...", "kiln.pyi": "class Oven:\n    def copy(self) -> Oven: ..."})
    assert found["kiln.Oven.copy"].file == "/site/kiln.pyi"


def test_a_base_is_found_whichever_module_of_an_import_cycle_is_asked_first():
    found = api(
        {
            "kiln/__init__.py": "from ._core import Oven\nfrom ._gas import Gas",
            "kiln/__init__.pyi": "class Oven:\n    def fire(self) -> None: ...",
            "kiln/_core.pyi": "from kiln import Oven",
            "kiln/_gas.py": "from ._core import Oven\nclass Gas(Oven): ...",
        }
    )
    assert found["kiln.Gas.fire"].name == "kiln.Oven.fire"


def test_a_type_alias_has_the_members_of_its_value():
    found = api({"kiln.pyi": "class Oven:\n    def fire(self): ...\nsmall: TypeAlias = Oven[int]"})
    assert found["kiln.small.fire"].name == "kiln.Oven.fire"


def test_a_docstring_that_is_attached_by_a_bare_name_is_for_its_package():
    files = {"kiln/__init__.pyi": "fire: ufunc", "kiln/_docs.py": "add_newdoc_for_type('fire', '(x, /)', 'Heats.')"}
    assert api(files)["kiln.fire"].comment == "Heats."


def test_an_exported_name_without_source_has_the_statement_that_exports_it():
    front = "from ._c import fire\n__all__ = ['fire', 'made', 'Lazy']"
    computed = "__all__ = [each for each in dir() if each != 'hidden']"
    found = api({"kiln/__init__.py": front, "kiln/oven.py": "class Lazy: ...", "kiln/other.py": computed})
    assert {name: (each.signature, each.line) for name, each in found.items()} == {
        "kiln.fire": ("from ._c import fire", 1),
        "kiln.made": ('__all__ = [… "made" …]', 2),
        "kiln.oven.Lazy": ("class Lazy", 1),
    }


def test_cython_gives_what_python_can_call_with_its_signatures_as_written():
    source = '''
        from libc.stdlib cimport free
        cdef extern from "kiln.h":
            int c_fire(char* name)
        @cython.final
        cdef int hidden(char* text) except -1:
            """Not for Python."""
            return <int>text[0]
        cdef public class Oven(Base) [ type OvenType, object OvenObject ]:
            """An oven (gas."""
            cdef int heat
            @property
            def size(self):
                # In litres: don't round (
                cdef char* unit = <char*>"l"
                return self.heat
            cpdef list fire(self, bint glaze=True,
                            str name="a:b") except *:
                """Fires it."""
        def cool(Oven oven not None): return &oven
        LIMIT = 3
    '''
    found = api({"kiln.pyx": source})
    assert {name: (each.signature, each.comment) for name, each in found.items()} == {
        "kiln.Oven": ("cdef public class Oven(Base) [ type OvenType, object OvenObject ]", "An oven (gas."),
        "kiln.Oven.size": ("@property\ndef size(self)", ""),
        "kiln.Oven.fire": (
            'cpdef list fire(self, bint glaze=True,\n                str name="a:b") except *',
            "Fires it.",
        ),
        "kiln.cool": ("def cool(Oven oven not None)", ""),
        "kiln.LIMIT": ("LIMIT = 3", ""),
    }


def test_a_docstrings_underline_of_tildes_opens_no_code_block():
    module = api({"kiln.py": '"""\nThe kiln\n~~~~~~~~\n\nIt bakes.\n\nExample:\n~~~~\nfire()\n~~~~\n"""'})["kiln"]
    document = read(api_body([module], "python", "kiln.py"), ExtractOptions(), Trafilatura(""), Deadline(10))
    assert code(document) == ["fire()"] and "The kiln\n--------\n\nIt bakes." in document.content


def test_a_plain_module_that_reexports_everything_heads_no_entry():
    found = api({"kiln/__init__.py": "", "kiln/oven.py": FIRE, "kilnlab.py": "from kiln.oven import *"})
    assert found["kilnlab.fire"].name == "kiln.oven.fire"
