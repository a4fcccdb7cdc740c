"""What a folder gives, and what it must not."""

import subprocess
from pathlib import Path

import pytest

from tests.docsets.manual import add, error_of, kept, page, prose, update
from tests.packages.projects import search, write
from tests.support.product import tool


def documents(*names):
    return {name: page(name) if name.endswith(".html") else f"# {name}\n\n{prose(name)}" for name in names}


def test_what_git_ignores_is_left_out(tmp_path):
    ignored = ["secrets.md", "CLAUDE.local.md", "htmlcov/a.html", "venv/a.md", "sub/draft.md", "mine.md", "notes/no.md"]
    write(".", documents("README.md", "draft.md", "notes/keep.md", *ignored))
    write(".", {".gitignore": "\ufeffsecrets.md\r\n/venv/\r\nnotes/*\r\n!keep.md\r\n", "sub/.gitignore": "draft.md"})
    write(".", {"htmlcov/.gitignore": "*", ".git/info/exclude": "mine.md", "uses.md": '# Uses\n\n--8<-- "secrets.md"'})
    write(tmp_path / "home", {".gitconfig": "[core]\n excludesFile = ~/ignore", "ignore": "*.local.md"})
    Path("linked.md").symlink_to("secrets.md")
    assert add(".").left_out["ignored by git"] == len(ignored)
    assert kept() == ["README.md", "draft.md", "notes/keep.md", "uses.md"]
    assert prose("secrets.md") not in search(prose("secrets.md")).text


@pytest.mark.parametrize("patterns", ["notes/\nsecrets.md", "*"])
def test_a_tracked_file_is_read_though_a_pattern_matches_it(patterns):
    write(".", documents("a.md", "notes/tracked.md", "notes/mine.md", "secrets.md") | {".gitignore": patterns})
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "add", "--force", "a.md", "notes/tracked.md"], check=True)
    add(".")
    assert kept() == ["a.md", "notes/tracked.md"]


def test_a_repository_inside_the_folder_has_its_own_rules_in_any_letter_case(tmp_path):
    write(".", documents("kiln/a.md", "kiln/Mine.md", "kiln/a.local.md") | {"kiln/.git/info/exclude": "mine.MD"})
    write(tmp_path / "home", {".config/git/ignore": "*.local.md"})
    add(".")
    assert kept() == ["kiln/a.md"]


def test_a_pattern_with_many_wildcards_is_matched_quickly():
    write(".", documents("a" * 60 + ".md", "1-2-3-4-5-6.md") | {".gitignore": "*a" * 30 + "*b\n*-*-*-*-*-*.md"})
    add(".")
    assert kept() == ["a" * 60 + ".md"]


def test_the_repositorys_rules_hold_in_a_subfolder_unless_all_of_it_is_ignored():
    write(".", documents("docs/a.md", "docs/secrets.md", "build/html/a.html"))
    write(".", {".git/HEAD": "", ".gitignore": "secrets.md\nbuild/\n*.html"})
    add("docs")
    add("build/html", "built")
    assert (kept(), kept("built")) == (["a.md"], ["a.html"])


@pytest.mark.parametrize("target", ["../.private", "../private", ".private", "ignored"])
def test_a_clones_link_to_a_private_folder_is_refused_and_names_it(target):
    write(target, documents("inner/a.md"))
    write(".", {".git/HEAD": "", ".gitignore": "ignored"})
    Path("docs").symlink_to(target)
    for named in ("docs", "docs/inner"):
        error = error_of(add, named)
        assert error.kind == "refused" and str(Path(target).resolve()) in error.message
    assert add(Path(target).resolve()).pages == 1


def test_homebrews_link_works_though_its_prefix_is_a_repository(tmp_path):
    write(
        tmp_path / "brew", documents("Cellar/git/2.1/doc/a.md") | {".git/HEAD": "", ".gitignore": "/*", "share/x": ""}
    )
    (tmp_path / "brew/share/git").symlink_to("../Cellar/git/2.1/doc")
    assert add(tmp_path / "brew/share/git").pages == 1


def test_a_single_file_and_the_names_of_docsets(tmp_path):
    write(tmp_path / "kiln", documents("website/content/Glazes.md", "website/content/other.md"))
    assert add(tmp_path / "kiln/website/content", None).name == "kiln"
    assert add(tmp_path / "kiln/website/content/Glazes.md", None).name == "glazes"
    assert kept("glazes") == ["Glazes.md"]


def test_two_parts_of_one_docset_are_both_searched():
    write("docs", {"a.md": f"# A\n\n{prose('a')} Celadon is green.", "b.md": f"# B\n\n{prose('b')} Celadon is old."})
    add("docs")
    text = search("celadon", [Path("docs", name).absolute().as_uri() for name in ("a.md", "b.md")]).text
    assert "is green" in text and "is old" in text


def test_an_update_sees_a_changed_include():
    write("docs", {"a.md": f'# A\n\n{prose("a")}\n\n```\n--8<-- "code.py"\n```', "code.py": "first_call()"})
    add("docs")
    write("docs", {"code.py": "second_call()"})
    update()
    assert "second_call()" in search("second_call").text


def test_a_citation_is_read_from_the_docset_and_not_from_the_file():
    write("docs", {"a.md": f"# A\n\n{prose('a')}\n\n## Ramp\n\nSlowly."})
    add("docs")
    url = search("ramp").details["passages"][0]["url"]
    write("docs", {"a.md": "Changed"})
    assert "Slowly." in (text := tool("web_fetch", url=url).text) and prose("a") not in text


@pytest.mark.parametrize(
    ("config", "urls"),
    [
        ({}, ["guide/01-a.md", "index.md"]),
        ({"mkdocs.yml": "site_name: x"}, ["", "guide/01-a/"]),
        ({"mkdocs.yml": "use_directory_urls: false"}, ["guide/01-a.html", "index.html"]),
        ({"docs/conf.py": ""}, ["guide/01-a.html", "index.html"]),
        ({"docs/.vitepress/config.mts": "export default {\n  cleanUrls: true,\n}"}, ["", "guide/01-a"]),
        ({"docusaurus.config.js": ""}, ["", "guide/a"]),
    ],
)
def test_a_source_file_cites_its_built_page(config, urls):
    write(".", documents("docs/index.md", "docs/guide/01-a.md") | config)
    add("docs", base_url="https://kiln.example/")
    assert kept() == urls


def test_a_file_that_the_site_does_not_publish_cites_itself():
    write(".", documents("CHANGES.md", "docs/a.md", "docs/b.html") | {"mkdocs.yml": "site_name: x"})
    add(".", base_url="https://kiln.example/")
    cited = [search(prose(name)).details["passages"][0]["url"] for name in ("CHANGES.md", "docs/a.md", "docs/b.html")]
    expected = [Path("CHANGES.md").absolute().as_uri(), "https://kiln.example/a/", "https://kiln.example/b.html"]
    assert [url.partition("#")[0] for url in cited] == expected
    assert prose("CHANGES.md") in tool("web_fetch", url=cited[0]).text


def test_sphinx_s_sources_are_read_when_their_own_folder_is_named():
    write("html", documents("a.html", "_sources/a.rst.txt"))
    assert add("html/_sources").pages == 1


def test_what_the_reader_left_out_of_a_page_is_named_and_can_be_read():
    html = (
        f"<meta name=generator content=rustdoc><section id=main-content><h1>Struct Lid</h1><p>{prose('lid')}</p>"
        "<h2 id=blanket-implementations>Blanket Implementations</h2><div id=blanket-implementations-list>"
        "<h3 class=code-header>impl IntoShard for T</h3></div></section>"
    )
    write("doc", {"struct.Lid.html": html})
    add("doc")
    assert "blanket implementations are not searched" in search("IntoShard").text
    assert "not searched" not in search("Lid").text
    url = Path("doc/struct.Lid.html").absolute().as_uri()
    usual, full = tool("web_fetch", url=url), tool("web_fetch", url=url, extractor="full")
    assert "extractor: full" in usual.text and "IntoShard" not in usual.text
    assert full.content.startswith(usual.content) and "IntoShard" in full.text and "extractor: full" not in full.text
    assert f"offset={full.content.index('# Left-out text')}." in full.text
