"""Where settings files are, and reading them."""

from pathlib import Path

import platformdirs

from local_websearch.errors import UsageError
from local_websearch.settings.model import Settings

APP_NAME = "local-websearch"
_MAX_BYTES = 1_000_000


def user_config_file() -> Path:
    return platformdirs.user_config_path(APP_NAME) / "config.toml"


def user_key_file() -> Path:
    return user_config_file().with_name(".env")


def cache_folder(settings: Settings) -> Path:
    return Path(settings.cache_dir) if settings.cache_dir else platformdirs.user_cache_path(APP_NAME)


def workspace_file(name: str) -> Path | None:
    """The file in the working folder or, inside a repository, the nearest one up to its root."""
    try:
        folders = [Path.cwd(), *Path.cwd().parents]
        root = next((index for index, folder in enumerate(folders) if (folder / ".git").exists()), 0)
        return next((folder / name for folder in folders[: root + 1] if (folder / name).is_file()), None)
    except OSError:
        return None


def read_text(path: Path) -> str:
    """The file's text, or nothing when there is no such file."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{path} is over the 1 MB limit for a settings file.")
        return path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.") from None
