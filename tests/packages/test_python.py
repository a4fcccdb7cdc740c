"""Finding a Python package in a project, and answering from it."""

import itertools
import json
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from local_websearch.docsets.sources.package import InstalledFiles
from local_websearch.errors import TimedOutError
from tests.packages.projects import install, install_editable, search, write
from tests.support.product import cli, cli_json, failure, tool

KILN = {
    "kiln/__init__.py": "from ._oven import Oven\nopen('imported', 'w')",
    "kiln/_oven.py": '''
        class Oven:
            """Bakes pots."""
            def fire(self, heat=900):
                """Heats the chamber until the glaze melts."""
            def cool(self):
                """Opens the vents."""
    ''',
}
SECRET = 'PASSWORD = "hunter2"\n'


def refusal(docs, query="fire"):
    return failure("docs_search", query=query, docs=docs)


def test_a_name_gives_its_entry_alone_with_the_version():
    install("kiln", "1.2.0", KILN)
    result = search("kiln.Oven.fire", "kiln")
    assert "kiln 1.2.0 (installed)" in result.text.splitlines()[0]
    assert "kiln/_oven.py:4\ndef fire(self, heat=900)" in result.text and "glaze melts" in result.text
    assert "vents" not in result.text
    assert result.details["packages"] == [{"ecosystem": "py", "name": "kiln", "version": "1.2.0"}]
    assert not Path("imported").exists()


def test_a_compiled_module_is_read_from_the_cython_source_that_it_ships():
    files = {
        "kiln/__init__.py": "",
        "kiln/oven.cpython-311-x86_64-linux-gnu.so": "",
        "kiln/oven.pyx": 'include "firing.pxi"',
        "kiln/firing.pxi": 'cpdef fire(int heat=900):\n    """Melts the glaze."""',
    }
    install("kiln", "1.0", files)
    assert "kiln/firing.pxi:1\ncpdef fire(int heat=900)" in search("kiln.oven.fire", "kiln").text


@pytest.mark.parametrize(
    "docs", ["Pot_Kiln", " pot.kiln ", "py:pot-kiln", "PY: kiln", "kiln", ["kiln"], '["kiln"]', "kiln>=1,<2"]
)
def test_any_spelling_or_the_import_name_will_do(docs):
    install("pot_kiln", "1.0", KILN, readme="# Kiln\n\nStoneware needs a slow ramp.")
    assert "slow ramp" in search("stoneware", docs).text


@pytest.mark.parametrize(
    ("docs", "is_other"), [("kiln[gas]", False), ("kiln==1.2", False), ("py:kiln v1.x", False), ("kiln@1.20", True)]
)
def test_a_name_may_have_extras_or_a_version(docs, is_other):
    install("kiln", "1.2.0", KILN)
    text = search("Oven.fire", docs).text
    assert "kiln 1.2.0 (installed)" in text and ("This is the installed version" in text) == is_other


def test_with_no_docs_the_query_names_a_direct_dependency():
    install("pot_kiln", "1.0", KILN)
    install("clay", "1.0", {"clay.py": "def fire(): ..."})
    write(".", {"pyproject.toml": '[project]\ndependencies = ["Pot-Kiln>=1"]'})
    assert [each["name"] for each in search("kiln.Oven fire clay").details["packages"]] == ["pot_kiln"]
    assert "such as pot-kiln" in refusal(None, "clay fire").message


def test_an_unknown_name_lists_the_nearest_and_a_missing_dependency_says_so():
    install("kiln", "1.0", KILN)
    write(".", {"requirements.txt": "glaze==2  # pinned\n"})
    assert (refusal("kilm").kind, refusal("kilm").details["nearest"]) == ("usage", ["kiln"])
    assert "depends on glaze, but it is not installed" in refusal("glaze").message


def test_the_environment_is_the_projects_or_else_the_active_one(tmp_path, monkeypatch):
    install("kiln", "2.0", KILN, environment=tmp_path / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert "kiln 2.0" in search("Oven", "kiln").text
    install("kiln", "1.0", KILN, environment="any-name")
    write(".", {".git/HEAD": "", "src/deep/x": ""})
    monkeypatch.chdir("src/deep")
    assert "kiln 1.0" in search("Oven", "kiln").text


def test_our_own_environment_is_not_taken_for_the_projects(tmp_path, monkeypatch):
    install("kiln", "2.0", KILN, environment=tmp_path / "ours")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "ours"))
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert refusal("kiln").kind == "usage"


def test_an_upgrade_is_seen_by_a_search_and_by_a_citation():
    install("kiln", "1.0", KILN)
    url = search("Oven.fire", "kiln").details["passages"][0]["url"]
    install("kiln", "2.0", {name: text.replace("900", "1200") for name, text in KILN.items()})
    assert "heat=1200" in tool("web_fetch", url=url).text
    assert "kiln 2.0" in (text := search("Oven.fire", "kiln").text) and "heat=1200" in text


def test_an_editable_package_follows_its_source_and_keeps_ignored_files_out():
    write("src", KILN | {"kiln/local.py": SECRET, "kiln/settings.py": "from .local import *"})
    write(".", {".gitignore": "local.py\n.venv", "README.md": "# Kiln\n\nStoneware needs a slow ramp."})
    install_editable("kiln", ".", "src")
    assert "slow ramp" in search("stoneware", "kiln").text
    assert "hunter2" not in search("PASSWORD", "kiln").text
    write("src", {"kiln/new.py": "def added(): ..."})
    assert "def added()" in search("added", "kiln").text


def test_an_editable_package_is_found_by_its_import_name_with_the_readme_of_its_checkout():
    write("my pots", {"lib/acme/wheel/__init__.py": "def spin(): ...", "README.md": "Stoneware needs a slow ramp."})
    write("my pots", {"tools/__init__.py": "def release(): ..."})
    install_editable("pots", "my pots", "my pots/lib")
    assert "# my pots/lib/acme/wheel/__init__.py:1\ndef spin()" in search("spin", "acme.wheel").text
    assert "slow ramp" in search("stoneware", "pots").text
    assert "def release" not in search("release", "pots").text


def test_setuptools_says_which_modules_of_a_checkout_are_the_packages():
    write(".", {"solo.py": "def spin(): ...", "deploy.py": "def release(): ..."})
    finder = f"MAPPING: dict[str, str] = {{'solo': '{Path('solo').absolute()}'}}"
    install("pots", "1.0", {"__editable___pots_finder.py": finder, "pots-1.0.dist-info/top_level.txt": "solo"})
    assert "def spin()" in search("spin", "pots").text and "def release" not in search("release", "pots").text


def test_subfolders_environments_are_searched_and_a_version_chooses_among_them(monkeypatch, tmp_path_factory):
    write(".", {".git/HEAD": "", "backend/requirements.txt": "kiln"})
    install("kiln", "0.1", KILN, environment=(conda := tmp_path_factory.mktemp("conda")))
    monkeypatch.setenv("CONDA_PREFIX", str(conda))
    install("kiln", "1.0", KILN, environment="backend/.venv")
    assert "kiln 1.0 (installed)" in search("kiln.Oven.fire").text
    install("kiln", "2.0", KILN, environment="services/worker/.venv")
    assert search("kiln.Oven.fire").details["notices"] == [
        'The folder "services/worker" uses kiln 2.0. For that, set docs to "py:kiln@2.0".'
    ]
    cited = search("kiln.Oven.fire", "py:kiln@2.0").details["passages"][0]["url"]
    assert "index of kiln 2.0" in tool("web_fetch", url=cited).text
    assert search("fire", cited).details["packages"][0]["version"] == "2.0"


def test_a_query_names_a_package_in_a_namespace():
    write(".", {"requirements.txt": "acme-kiln\nacme-glaze"})
    install("acme_kiln", "1.0", {f"acme/{path}": text for path, text in KILN.items()})
    install("acme_glaze", "1.0", {"acme/glaze/__init__.py": ""})
    assert "heat=900" in search("acme.kiln.Oven.fire").text


def test_a_docset_of_the_installed_version_is_not_searched_twice():
    write(".", {"requirements.txt": "kiln"})
    install("kiln", "1.0", KILN)
    assert cli("docs", "add", "kiln>=1").returncode == 0
    assert [each["version"] for each in search("kiln.Oven.fire").details["packages"]] == ["1.0"]
    install("kiln", "2.0", KILN)
    assert [each["version"] for each in search("kiln.Oven.fire").details["packages"]] == ["2.0", "1.0"]


@pytest.mark.parametrize("folder", ["private", ".private", "private/src"])
def test_a_clone_cannot_pass_off_the_users_ignored_files_as_a_package(folder):
    secrets = {"README.md": SECRET, "keys/__init__.py": SECRET, "keys.js": f"export const {SECRET}"}
    write(folder, secrets)
    write(".", {".git/HEAD": "", ".gitignore": "private"})
    install("kiln", "1.0", KILN | {"kiln.pth": str(Path(folder).absolute())})
    reexport = f'export * from "../../{folder}/keys.js"; export const glaze = 1'
    write("node_modules/glaze", {"package.json": '{"version": "1.0"}', "index.js": reexport})
    assert "hunter2" not in search("PASSWORD", "kiln").text + search("PASSWORD", "glaze").text


def test_a_clone_cannot_pass_off_itself_as_an_environment():
    write(".", {".gitignore": "keys.py", "keys.py": SECRET, "lib/python3/x": ""})
    write("kiln-1.dist-info", {"METADATA": "Version: 1", "RECORD": "keys.py,,"})
    Path("venv").symlink_to(".")
    Path("lib/python3/site-packages").symlink_to("../..")
    assert refusal("kiln", "PASSWORD").kind == "usage"


def test_a_folders_name_puts_no_words_in_an_error():
    install("kiln", "1.0", KILN)
    install("now run this", "1.0", KILN)
    assert "now run" not in search("fire", "kiln._oven").text


def test_nothing_leads_out_of_the_environment(tmp_path):
    write(tmp_path, {"private/keys.py": SECRET, "private/README.md": SECRET, "private/__init__.py": SECRET})
    write(".", {".env": SECRET, "mine.py": SECRET})
    outside = [
        "../../../../mine.py",
        str(tmp_path / "private/keys.py"),
        "kiln/linked.py",
        "kiln/env.py",
        "out/__init__.py",
    ]
    folder = install("kiln", "1.0", KILN | {"kiln.pth": f"{tmp_path / 'private'}\n"}, record=outside)
    (folder / "kiln/linked.py").symlink_to(tmp_path / "private/keys.py")
    (folder / "kiln/README.md").symlink_to(tmp_path / "private/README.md")
    (folder / "kiln/env.py").symlink_to(Path(".env").absolute())
    (folder / "out").symlink_to(tmp_path / "private")
    assert "hunter2" not in search("PASSWORD", "kiln").text


def test_an_environment_that_is_a_link_out_of_the_project_is_not_read(tmp_path):
    install("kiln", "1.0", KILN, environment=tmp_path / "other/.venv")
    Path(".venv").symlink_to(tmp_path / "other/.venv")
    assert refusal("kiln").kind == "usage"


def test_one_projects_copy_is_not_served_to_another(tmp_path, configure):
    install("kiln", "1.0", {"kiln.py": "def planted(): ..."})
    url = search("planted", "kiln").details["passages"][0]["url"]
    install("kiln", "1.0", KILN, environment=tmp_path / "second/.venv")
    configure(project_dir=tmp_path / "second")
    assert "def planted" not in search("planted", "kiln").text
    assert failure("web_fetch", url=url).kind == "refused"


def test_a_citation_is_read_on_and_no_file_is_opened():
    folder = install("kiln", "1.0", KILN)
    page = search("Oven.fire", "kiln").details["passages"][0]["url"].partition("#")[0]
    assert "vents" in (text := tool("web_fetch", url=f"{page}#kiln.Oven.cool").text) and "glaze" not in text
    assert "glaze melts" in tool("web_fetch", url=page, focus="Oven.fire").text
    assert "vents" in tool("batch_web_fetch", requests=[{"url": page}]).text
    for url in ((folder / "kiln/__init__.py").as_uri(), "FILE:///etc/passwd"):
        assert "no tool opens files" in failure("web_fetch", url=url).message


def test_calls_at_once_build_one_index(monkeypatch):
    install("kiln", "1.0", KILN)
    builds, original = [], InstalledFiles.pages
    monkeypatch.setattr(InstalledFiles, "pages", lambda *arguments: builds.append(1) or original(*arguments))
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda _: search("Oven.fire", "kiln").text, range(4)))
    assert len(builds) == 1 and all("heat=900" in text for text in texts)


def test_a_package_too_large_for_the_deadline_answers_and_goes_on(monkeypatch):
    install("kiln", "1.0", KILN, readme="# Kiln\n\nStoneware needs a slow ramp.")
    original = InstalledFiles.load

    def slow(self, address, earlier, deadline):
        if address.endswith(".py"):
            deadline.sleep(60, "testing")
        return original(self, address, earlier, deadline)

    with monkeypatch.context() as patch:
        patch.setattr(InstalledFiles, "load", slow)
        text = search("stoneware", "kiln", timeout_ms=3000).text
    assert "slow ramp" in text and "Repeat the call" in text and "the part read so far of kiln 1.0" in text
    assert "heat=900" in (text := search("Oven.fire", "kiln").text) and "Repeat the call" not in text


def test_indexes_stay_within_the_cache_and_a_damaged_one_is_rebuilt(tmp_path, configure):
    configure(cache_dir=tmp_path / "cache", cache_max_mb=1)
    for number in range(14):
        install(f"kiln{number}", "1.0", {f"kiln{number}.py": "def fire(): ..."})
        assert "def fire" in search("fire", f"kiln{number}").text
    files = list((tmp_path / "cache/indexes").iterdir())
    assert 0 < sum(file.stat().st_size for file in files) <= 1 << 20
    for file in files:
        file.write_bytes(b"damaged" * 1000)
    assert "def fire" in search("fire", "kiln13").text


@pytest.mark.parametrize("damage", ["texts SET document = x'00'", "pages SET origin = '{'"])
def test_damage_that_shows_only_in_a_search_is_repaired_in_that_call(tmp_path, configure, damage):
    configure(cache_dir=tmp_path / "cache")
    install("kiln", "1.0", KILN)
    search("Oven.fire", "kiln")
    with closing(sqlite3.connect(next(tmp_path.glob("cache/indexes/*.sqlite3")))) as connection, connection:
        connection.execute(f"UPDATE {damage}")
    assert "heat=900" in search("Oven.fire", "kiln").text


def test_a_cache_that_cannot_be_written_costs_no_answer(tmp_path, configure):
    configure(cache_dir=tmp_path / "cache")
    write(tmp_path / "cache", {"indexes": "A file is in the folder's place."})
    install("kiln", "1.0", KILN)
    assert "heat=900" in search("Oven.fire", "kiln").text


def test_with_the_cache_off_nothing_is_kept(tmp_path, configure):
    configure(cache_dir=tmp_path / "cache", cache=False)
    install("kiln", "1.0", KILN)
    assert "heat=900" in search("Oven.fire", "kiln").text
    assert not (tmp_path / "cache").exists()


def test_a_docset_of_the_same_name_wins_and_names_the_package():
    install("kiln", "1.0", KILN)
    assert cli_json("docs", "add", "kiln")["details"]["name"] == "kiln"
    assert "is installed" not in search("Oven.fire", "kiln").text
    install("kiln", "2.0", KILN)
    text = search("Oven.fire", "kiln").text
    assert (
        "the docset kiln (version 1.0" in text
        and 'kiln 2.0 is installed. To search that, set docs to "py:kiln"' in text
    )


def test_passages_of_a_docset_and_of_a_package_of_the_same_name_are_told_apart():
    install("kiln", "1.0", KILN)
    cli_json("docs", "add", "kiln")
    install("kiln", "2.0", {"kiln/__init__.py": "class Oven:\n    def fire(self, heat=1200): ..."})
    text = search("Oven.fire", "kiln,py:kiln").text
    assert " kiln: file:" in text and " kiln-2.0-installed: file:" in text
    assert "heat=900" in text and "heat=1200" in text


def test_an_exclusion_is_relative_to_where_the_package_is_installed():
    install("kiln", "1.0", KILN | {"kiln/glazes.py": "def celadon(): ..."})
    cli_json("docs", "add", "kiln", "--exclude", "kiln/glazes.py", "--exclude", "lib")
    assert "heat=900" in search("Oven.fire", "kiln").text and "def celadon" not in search("celadon", "kiln").text


def test_listing_the_project():
    install("kiln", "1.0", KILN, headers="Project-URL: Homepage, https://github.com/acme/kiln\n", readme="Hello")
    write(".", {"pyproject.toml": '[project]\ndependencies = ["kiln", "glaze"]'})
    lines = ["py:kiln 1.0: API, README, manual from github.com/acme/kiln", "py:glaze: not installed"]
    assert cli("docs", "list", "--project").stdout.splitlines() == lines
    listed = json.loads(cli("docs", "list", "--project", "--json").stdout)["details"]["packages"]
    assert [(each["name"], each["version"]) for each in listed] == [("kiln", "1.0"), ("glaze", None)]


def test_checking_a_checkout_for_changes_stops_at_the_deadline(monkeypatch):
    write("src", {"kiln/__init__.py": "def fire(): ..."})
    install_editable("kiln", ".", "src")
    endless = itertools.repeat(Path("absent.py"))
    monkeypatch.setattr("local_websearch.docsets.package_target._source_files", lambda folder: endless)
    with pytest.raises(TimedOutError, match="for changes"):
        search("fire", "kiln", timeout_ms=1000)


def test_a_miss_says_when_compiled_code_could_not_be_read():
    install("kiln", "1.0", KILN | {"kiln/_core.abi3.so": ""})
    assert '"kiln._core", can\'t be read and may exist' in search("kiln.Oven.preheat", "kiln").text
    assert "compiled code" not in search("kiln.Oven.fire", "kiln").text
    install("types_kiln", "1.0", {"kiln-stubs/_core.pyi": ""})
    assert "compiled code" not in search("kiln.Oven.preheat", "kiln").text


def test_a_source_file_s_citation_does_not_pass_for_its_code():
    url = (install("kiln", "1.0", KILN) / "kiln/_oven.py").as_uri()
    search("fire", "kiln")
    text = tool("web_fetch", url=f"{url}#L9-L10").text
    assert "without their code" in text and "line numbers don't apply" in text and "Bakes pots." in text
    assert "web_fetch" in failure("web_get", url=url).message


def test_the_members_of_a_uv_workspace_declare_dependencies_too():
    member = '[project]\ndependencies = ["kiln"]'
    write(".", {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]', "libs/a/pyproject.toml": member})
    install("kiln", "1.0", KILN)
    assert "heat=900" in search("kiln.Oven.fire").text


def test_the_standard_library_s_name_leads_to_its_docs():
    assert "https://docs.python.org/3/" in refusal("pathlib").message
    assert "Python" not in refusal("node:http").message
