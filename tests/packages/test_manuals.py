"""A package's manual, from its repository at the installed version."""

import pytest

from local_websearch.docsets import package_target
from tests.packages.projects import archive, install, search, write
from tests.support.product import cli_json, tool
from tests.support.servers import Reply

URLS = "Project-URL: Source, https://github.com/acme/kiln\nProject-URL: Documentation, https://kiln.example/\n"
MANUAL = {"README.md": "# Kiln", "docs/glazes.md": "# Glazes\n\nCeladon needs a reducing atmosphere."}


@pytest.fixture(autouse=True)
def kiln():
    install("kiln", "1.2.0", {"kiln.py": "def fire(heat=900): ..."}, headers=URLS)


@pytest.mark.parametrize("tag", ["v1.2.0", "1.2.0", "kiln@1.2.0"])
def test_it_is_fetched_once_at_the_versions_tag(github, configure, tag):
    github.add(f"/repos/acme/kiln/tarball/{tag}", archive(MANUAL))
    result = search("celadon", "kiln")
    assert "kiln 1.2.0 (installed) and its manual" in result.text.splitlines()[0]
    url = result.details["passages"][0]["url"]
    assert url.startswith(f"https://github.com/acme/kiln/blob/{tag}/docs/glazes.md")
    asked = len(github.requests)
    assert "reducing" in tool("web_fetch", url=url).text
    configure(offline=True)
    assert "reducing" in search("celadon", "kiln").text
    assert len(github.requests) == asked


def test_no_other_version_stands_in_for_a_missing_tag(github):
    for ref in ("", "/main", "/v1.3.0"):
        github.add(f"/repos/acme/kiln/tarball{ref}", archive(MANUAL))
    for _ in range(2):
        text = search("fire", "kiln").text
        assert "heat=900" in text and "without its manual" in text
        assert "has no tag for version" in text and "https://kiln.example/" in text
    assert len(github.requests) == len({request.path for request in github.requests})


@pytest.mark.parametrize("folder", ["/tree/main/libs/kiln", ""])
def test_a_siblings_tag_is_not_this_packages(github, folder):
    urls = f"Project-URL: Source, https://github.com/acme/kiln{folder}\n"
    install("kiln", "1.2.0", {"kiln.py": "def fire(): ..."}, headers=urls)
    github.add("/repos/acme/kiln/tarball/v1.2.0", archive(MANUAL | {"libs/kiln/pyproject.toml": 'version = "0.4.0"'}))
    assert "has no tag for version" in search("celadon", "kiln").text


@pytest.mark.parametrize("reply", [Reply("Down", 500), Reply(b"not an archive"), None])
def test_a_failure_or_a_slow_download_costs_only_the_manual(github, monkeypatch, reply):
    monkeypatch.setattr(package_target, "_MAX_DOWNLOAD_SECONDS", 1.5)
    github.add("/repos/acme/kiln/tarball/v1.2.0", reply or github.stall)
    for _ in range(2):
        text = search("fire", "kiln").text
        assert "heat=900" in text and "The manual of kiln 1.2.0 was not searched" in text
    assert len(github.requests) == 1


@pytest.mark.parametrize("switch", ["offline", "setting", "project"])
def test_it_is_not_fetched_when_switched_off(github, configure, switch):
    if switch == "project":
        write(".", {".local-websearch.toml": "package_manuals = false"})
    else:
        configure(**{"offline": True} if switch == "offline" else {"package_manuals": False})
    assert "without its manual" in search("fire", "kiln").text
    assert not github.requests


def test_a_docset_keeps_both_parts(github):
    github.add("/repos/acme/kiln/tarball/v1.2.0", archive(MANUAL))
    assert cli_json("docs", "add", "py:kiln", "--name", "kept")["ok"]
    assert "reducing" in search("celadon", "kept").text and "heat=900" in search("fire", "kept").text


def test_a_citation_s_line_numbers_are_those_of_the_source(github, configure):
    configure(github_raw_url=github.url)
    source = "Glazes\n======\n\nCeladon needs a reducing atmosphere.\n"
    github.add("/repos/acme/kiln/tarball/v1.2.0", archive({"docs/glazes.rst": source}))
    github.add("/acme/kiln/v1.2.0/docs/glazes.rst", Reply(source, type="text/plain"))
    url = search("celadon", "kiln").details["passages"][0]["url"].partition("#")[0]
    assert "\nCeladon needs" in tool("web_fetch", url=f"{url}#L4-L4").text
