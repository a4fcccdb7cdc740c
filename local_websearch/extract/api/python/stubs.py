"""Merging a module's source with its `.pyi` stub. The source has real defaults and docstrings; the stub has types."""

from dataclasses import replace

from local_websearch.extract.api.python.model import Definition, Module


def _merged(source: Definition | None, stub: Definition) -> Definition:
    if not source:
        return stub
    if source.kind != stub.kind:
        return source if stub.kind == "variable" else replace(stub, docstring=stub.docstring or source.docstring)
    members = source.members | {name: _merged(source.members.get(name), each) for name, each in stub.members.items()}
    merged = replace(source, docstring=source.docstring or stub.docstring, members=members)
    merged.bases = [*source.bases, *stub.bases]
    if stub.is_annotated and not source.is_annotated:
        merged.signature = f"{source.signature}\n# In its type stub:\n{stub.signature}"
    return merged


def with_stub(source: Module, stub: Module) -> Module:
    """It also serves for a file that a Cython module includes, which adds names in the same way."""
    bindings = dict(source.bindings)
    for name, stub_bindings in stub.bindings.items():
        own, typed = source.definition(name), stub.definition(name)
        if own and typed:
            bindings[name] = [_merged(own, typed), *(each for each in bindings[name] if each is not own)]
        else:
            bindings[name] = [*bindings.get(name, ()), *stub_bindings]
    star_imports = list(dict.fromkeys([*source.star_imports, *stub.star_imports]))
    all_names = list(dict.fromkeys([*source.all_names, *stub.all_names]))
    return replace(
        source,
        docstring=source.docstring or stub.docstring,
        merged_files=[*source.merged_files, stub.file],
        bindings=bindings,
        star_imports=star_imports,
        all_names=all_names,
    )
