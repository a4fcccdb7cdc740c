"""Reading a TOML file of the user's."""

from pathlib import Path
from typing import Any

from local_websearch.errors import UsageError
from local_websearch.settings.files import read_text
from local_websearch.text import one_line


def toml_table(path: Path) -> dict[str, Any]:
    if not (text := read_text(path)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {one_line(str(error))}.") from None
