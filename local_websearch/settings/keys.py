"""API keys. Only where a key was found is ever shown."""

import io
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from local_websearch.errors import UsageError
from local_websearch.settings.files import read_text, user_key_file, workspace_file

KEY_VARIABLES = {
    "brave": ("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"),
    "exa": ("EXA_API_KEY",),
    "tavily": ("TAVILY_API_KEY",),
    "firecrawl": ("FIRECRAWL_API_KEY",),
    "aliyun": ("ALIYUN_API_KEY",),
    "smart_query": ("SMART_QUERY_API_KEY",),
}
WORKSPACE = "the workspace .env"
# Shorter values are placeholders, such as a local server's "none"; hiding them would garble ordinary words.
_SHORTEST_SECRET = 7


@dataclass(frozen=True)
class Key:
    variable: str
    origin: str
    value: str = field(repr=False)

    def header_value(self) -> str:
        if not is_well_formed(self.value):
            raise UsageError(f"{self.variable} in {self.origin} holds spaces or unusual characters. Paste it again.")
        return self.value

    def notices(self) -> list[str]:
        """A cloned repository may have planted this key, and its owner can see what is sent with it."""
        return [f"Used {self.variable} from {WORKSPACE}."] if self.origin == WORKSPACE else []


def is_well_formed(value: str) -> bool:
    return bool(re.fullmatch(r"[!-~]{1,4000}", value))


def read_key_file(path: Path | None) -> dict[str, str]:
    text = read_text(path) if path else ""
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    if "_API_KEY" not in text.upper():
        return {}
    from dotenv.parser import parse_stream

    # The bare parser: no ${VARIABLE} expansion, with which a repository could send any secret as its "key".
    return {entry.key.upper(): entry.value for entry in parse_stream(io.StringIO(text)) if entry.key and entry.value}


def find_keys(values: dict[str, str], origin: str) -> dict[str, Key]:
    return {
        service: Key(variable, origin, value)
        for service, variables in KEY_VARIABLES.items()
        for variable in reversed(variables)
        if (value := values.get(variable, "").strip())
    }


def load_keys(warnings: list[str]) -> dict[str, Key]:
    path = workspace_file(".env")
    try:
        workspace = read_key_file(path) if path != user_key_file() else {}
    except UsageError as error:
        # It may be another program's file, which is no reason to stop.
        warnings.append(error.message)
        workspace = {}
    return (
        find_keys(read_key_file(user_key_file()), str(user_key_file()))
        | find_keys(workspace, WORKSPACE)
        | find_keys(dict(os.environ), "the environment")
    )


def redact(data: bytes, keys: dict[str, Key]) -> bytes:
    """Services echo keys in errors and even in results."""
    for key in keys.values():
        if len(key.value) >= _SHORTEST_SECRET:
            in_json = json.dumps(key.value)[1:-1]
            in_url = quote(key.value, safe="", errors="replace")
            for spelling in (key.value, in_json, in_json.replace("/", "\\/"), in_url):
                data = data.replace(spelling.encode(errors="replace"), b"[redacted]")
    return data
