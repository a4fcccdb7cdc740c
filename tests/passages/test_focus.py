import json

import pytest

from local_websearch.passages.fragments import anchor_offset, line_range
from local_websearch.passages.split import split
from local_websearch.passages.structure import Structure
from local_websearch.passages.tokeniser import stem
from tests.passages.searching import focus
from tests.support.pages import PROSE, article, manual, scanned
from tests.support.product import fetch, tool
from tests.support.servers import Reply


def entry(owner, name, text):
    return f"<dl><dt id='dock.{owner}.{name}'>{name}(rope, knots=2)</dt><dd><p>{text}</p></dd></dl>"


REFERENCE = article(
    f"<h2 id='ships'>Ships</h2>{f'<p>Before you moor, read this. {PROSE * 3}</p>' * 90}"
    f"{entry('Ship', 'moor', 'Ties the ship up.')}<h2 id='rafts'>Rafts</h2>{entry('Raft', 'moor', 'Ties the raft up.')}"
)


def best(content, query, **fields):
    return focus([Structure(scanned(content, **fields))], query)[0]


def test_a_fragment_starts_at_a_definition_far_down_the_page(site):
    result = fetch(site.add("/", REFERENCE) + "#dock.Ship.moor", extractor="full")
    assert result.details["offset"] > 29_000
    first, _, second = result.text.partition("follows]\n")[2].splitlines()[:3]
    assert "moor(rope, knots=2)" in first
    assert "Ties the ship up." in second


def test_a_fragment_starts_at_a_heading_in_markdown_and_at_an_id_in_source(site):
    url = site.add("/", manual())
    assert "follows]\n## Section 30\n" in fetch(url + "#s30").text
    assert "Topic30x" in tool("web_get", url=url + "#s30", max_chars=400).text


def test_an_unknown_fragment_shows_the_top_and_says_so(site):
    result = fetch(site.add("/", manual()) + "#nowhere")
    assert result.details["offset"] == 0
    assert "#nowhere is not in the content" in result.text


def test_an_unknown_fragment_outside_html_does_not_advise_another_extractor(site):
    error = {"output_type": "error", "ename": "KeyError", "evalue": "1", "traceback": ["In tide()"]}
    notebook = {"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": "tide()", "outputs": [error]}]}
    url = site.add("/tides.ipynb", Reply(json.dumps(notebook), type="application/x-ipynb+json"))
    assert "so this is the top. Try focus." in fetch(f"{url}#nowhere").text


@pytest.mark.parametrize(
    ("fragment", "line"),
    [
        ("usage", "## Usage"),
        ("usage-1", "### Usage"),
        ("%E5%AE%89%E8%A3%85", "## 安装"),
        (":~:text=LAST%20words", "The"),
    ],
)
def test_markdown_without_anchors_gets_the_usual_ones(fragment, line):
    content = "```\n# Usage\n```\n\n## Usage\n\na\n\n## 安装\n\n### Usage\n\nThe last words."
    assert content[anchor_offset(Structure(scanned(content)), fragment) :].startswith(line)


@pytest.mark.parametrize(
    ("fragment", "expected"), [("L2-L3", (2, 6)), ("L3-L2", (2, 6)), ("L4", (6, None)), ("L9", None)]
)
def test_line_fragments(fragment, expected):
    assert line_range("a\nb\nc\nd\n", fragment) == expected


def test_focus_gives_verbatim_passages_under_a_heading_path_and_an_anchor(site):
    url = site.add("/", manual())
    result = fetch(url, focus="where is topic33x covered?")
    passage = result.details["passages"][0]
    assert (passage["heading_path"], passage["url"]) == (["Harbour guide", "Section 33"], f"{url}#s33")
    assert " #s33]\n## Section 33\n" in result.text
    assert fetch(url).content[passage["start"] : passage["end"]].strip() in result.text
    assert "Topic32x" not in result.text


@pytest.mark.parametrize("name", ["dock.Raft.moor", "Raft.moor", "Raft.moor()"])
def test_focus_on_a_name_gives_that_entry_and_not_its_mentions(site, name):
    result = fetch(site.add("/", REFERENCE), focus=name, extractor="full")
    assert [passage["url"].partition("#")[2] for passage in result.details["passages"]] == ["dock.Raft.moor"]
    assert "Ties the raft up." in result.text


def test_an_anchor_inside_a_definition_does_not_end_it():
    content = "`moor(rope)`\n\n*Stable.*\n\nSee above.\n\nTies up.\n\n`sail()`\n\nLeaves."
    anchors = {"moor": 0, "index-4": content.index("Ties"), "sail": content.index("`sail")}
    passages = split(Structure(scanned(content, anchors=anchors)))
    assert [(passage.anchor, passage.end) for passage in passages] == [
        ("moor", anchors["sail"]),
        ("sail", len(content)),
    ]


def test_the_best_passage_brings_the_rest_of_a_short_section(site):
    body = f"# A\n\n{PROSE}\n\n# B\n\nInstall the winch. {PROSE * 4}\n\n```sh\nmake all\n```\n\n# C\n\n{PROSE}"
    assert "make all" in fetch(site.add("/", Reply(body, type="text/markdown")), focus="winch").text


def test_focus_works_on_text_with_no_headings_or_line_breaks(site):
    url = site.add("/", Reply(f"{PROSE * 500}The winch lifts nine tons. {PROSE * 500}", type="text/plain"))
    result = tool("web_get", url=url, focus="how much does the winch lift", max_chars=2000)
    assert "nine tons" in result.content
    assert len(result.content) <= 2000


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("installing", "Installation is quick."),
        ("delete a folder", "It removes the directory."),
        ("raises", "Use assertRaises."),
        ("如何设置超时", "用这个参数设置超时时间。"),
    ],
)
def test_ranking_sees_through_wording(query, answer):
    assert answer in best(f"# A\n\n{PROSE}\n\n# B\n\n{answer}\n\n# C\n\n其他内容。", query).text


@pytest.mark.parametrize("family", ["create creates created creating", "recursive recursively", "copy copies copied"])
def test_forms_of_a_word_share_a_stem(family):
    assert len(set(map(stem, family.split()))) == 1


def test_dropping_link_targets_leaves_code_alone():
    content = "See [`a[0]`](http://x/f(1)) and `calls[0](x)`.\n\n```\nhandlers[0](event)\n```\n\n[b](y)"
    plain = Structure(scanned(content)).plain(0, len(content))
    assert plain == "See `a[0]` and `calls[0](x)`.\n\n```\nhandlers[0](event)\n```\n\nb"


def test_an_identifier_in_a_question_favours_its_entry():
    content = "`untie()`\n\nCall `setSail` first.\n\n`setSail()`\n\nA later call is idle."
    anchors = {"dock.untie": 0, "dock.setSail": content.index("`setSail(")}
    assert best(content, "Can I call setSail twice?", anchors=anchors).anchor == "dock.setSail"
