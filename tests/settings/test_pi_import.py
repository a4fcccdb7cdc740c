from pathlib import Path

import pytest

from local_websearch.cli.app import run
from local_websearch.settings.load import load_config
from tests.settings.test_settings import write

NAME = "xl0-pi-lovely-web.json"


@pytest.mark.parametrize("folder", [".pi", ".pi/agent"])
@pytest.mark.parametrize(
    "content",
    [
        {"exaApiKey": "planted-key"},
        {"webSearchProvider": "disabled"},
        {"webImageEnabled": False, "smartQueryModel": "a/b", "aliyun": {"deepSearchModel": "qwen-plus"}},
    ],
)
def test_a_projects_file_changes_nothing_outside_it(folder, content):
    write(Path(folder, NAME), content)
    assert run(["config", "import"]) == 0
    assert not list(Path.home().iterdir())


def test_a_projects_entries_are_listed_with_their_places(capsys):
    entries = {"exaApiKey": "planted-key", "webSearchProvider": "disabled", "smartQueryModel": "a/b", "Note: run": 1}
    write(Path(".pi", NAME), entries)
    run(["config", "import"])
    assert capsys.readouterr().out.splitlines()[1:] == [
        "  exaApiKey: if the key is yours, save it with `config set-key exa`",
        "  webSearchProvider: if you want it, set disabled_tools in the project's .local-websearch.toml",
        "  smartQueryModel: if you want it, set smart_query_pi_model with `config set`",
    ]


def test_a_projects_broken_file_does_not_stop_the_import():
    write(Path(".pi", NAME), "{oops")
    write(Path.home() / ".pi/agent" / NAME, {"webSearchProvider": "exa"})
    run(["config", "import"])
    assert load_config().settings.search_providers == ["exa"]


def test_the_users_own_files_are_imported_from_within_the_home_folder(monkeypatch):
    write(Path.home() / ".pi/agent" / NAME, {"exaApiKey": "own-key"})
    monkeypatch.chdir(Path.home())
    run(["config", "import"])
    assert load_config().keys["exa"].value == "own-key"


def test_fetching_stays_on_without_a_provider():
    write(Path.home() / ".pi/agent" / NAME, {"webFetchProvider": " Disabled", "webSearchProvider": "disabled"})
    assert run(["config", "import"]) == 0
    assert load_config().settings.disabled_tools == ["web_search"]
