"""Writing the user's settings and keys."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from local_websearch.errors import UsageError
from local_websearch.settings.files import read_text, user_config_file, user_key_file
from local_websearch.settings.keys import KEY_VARIABLES, is_well_formed
from local_websearch.settings.load import setting_name
from local_websearch.settings.site_keys import SiteKey, site_key_file


def _write_private(path: Path, text: str) -> None:
    """Whole or not at all, and never readable by others, even for a moment."""
    target = path.resolve()
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)
            draft.write_text(text, encoding="utf-8")
            draft.replace(target)
    except OSError as error:
        raise UsageError(f"Can't write {path}: {error.strerror}.") from None


def _editable(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(path))
    except TOMLKitError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None


def save_site_key(key: SiteKey) -> None:
    document = _editable(site_key_file())
    document[key.site] = {"key": key.value} | ({"header": key.header} if key.header else {})
    _write_private(site_key_file(), tomlkit.dumps(document))


def save_settings(values: Mapping[str, Any]) -> None:
    """Change the given settings (None removes one), keeping the rest of the file and its comments."""
    path = user_config_file()
    document = _editable(path)
    written = {setting_name(name): name for name in document}
    for name, value in values.items():
        if value is not None:
            document[written.get(name, name)] = value
        elif name in written:
            del document[written[name]]
    _write_private(path, tomlkit.dumps(document))


def save_key(service: str, value: str) -> None:
    variables = KEY_VARIABLES[service]
    if not is_well_formed(value) or "'" in value or "\\" in value:
        raise UsageError(f"That is not a key for {service}: it is empty, or holds spaces or unusual characters.")
    path = user_key_file()
    others = [
        line
        for line in read_text(path).splitlines()
        if line.partition("=")[0].strip().removeprefix("export ").strip().upper() not in variables
    ]
    _write_private(path, "\n".join([*others, f"{variables[0]}='{value}'", ""]))
