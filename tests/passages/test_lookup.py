"""Qualified and chained names resolve as a programmer reads them."""

import pytest

from local_websearch.extract.api.declarations import Declaration, api_body
from local_websearch.extract.api.reader import read_api
from local_websearch.extract.reader_input import ReaderInput
from tests.passages.searching import indexed, shown
from tests.support.pages import PROSE, scanned


def api(*entries):
    """Each entry is a full name and then its aliases."""
    declarations = [
        Declaration(name, "declared()", f"About {name}. {PROSE * 3}", "/a", 1, aliases) for name, *aliases in entries
    ]
    return read_api(ReaderInput(api_body(declarations, "python", "source"), None, None, None))


PAGES = {
    "api": api(
        ["dock.Ship"],
        ["dock.Ship.moor", "dock.fleet.Ship.moor", "dock.Tug.moor"],
        ["dock.fleet.Raft.moor"],
        ["dock.v1.fleet.Raft.moor"],
        ["dock.ship"],
        ["dock.hoist"],
        ["dock.gear.Crane.hoist"],
        ["dock.HarbourRequest.param"],
        ["dock.Router.param"],
        ["dock.fields.Field"],
        ["dock_rs::Value::pointer", "dock_rs::value::Value::pointer"],
        ["dock_rs::cargo"],
        ["@dock/react-tide.useTide"],
    ),
    "strings": "# Schemas\n\n## `z.string().ip()`\n\nAn address.\n\n## `.email()`\n\nA mailbox.",
    "span": scanned("# Struct Span\n\n## `pub fn new() -> Self`\n\nA span.", title="Span in dock"),
    "ident": scanned("# Struct Ident\n\n## `pub fn new(text: &str) -> Self`\n\nA word.", title="Ident in dock"),
    "objects": f"# Objects\n\nDefine a shape with `z.object`. {PROSE}",
    "guide": scanned(
        "# Upgrading\n\n## `z.object`\n\nNow strict.\n\n## `dock.Field`\n\nRenamed.", title="Migration guide"
    ),
    "readme": "# Dock\n\n## `dock.hoist(crate)`\n\nLifts.\n\n## logs\n\nKept.\n\n## Log\n\n`-S`\n\nSearches.",
    "list": "# Fixtures\n\n- `tmp_quay`: A quay for one test.\n- `tmp_rope`: A rope.",
    "how-to": f"# How to use a quay\n\nThe `tmp_quay` fixture is made anew each time. {PROSE}",
}


@pytest.fixture(scope="module")
def docs():
    return [indexed(PAGES)]


def cited(docs, query):
    return [each["url"].removeprefix("https://docs.example/") for each in shown(docs, query).details["passages"]]


@pytest.mark.parametrize(
    ("query", "entry"),
    [
        ("dock.Ship", "api#dock.Ship"),
        ("Ship", "api#dock.Ship"),
        ("dock.boats.Ship.moor", "api#dock.Ship.moor"),
        ("ship()", "api#dock.ship"),
        ("Ship.moor", "api#dock.Ship.moor"),
        ("Ship::moor", "api#dock.Ship.moor"),
        ("dock.fleet.Ship.moor(rope)", "api#dock.Ship.moor"),
        ("Ship('a').moor()", "api#dock.Ship.moor"),
        ("dock.hoist", "api#dock.hoist"),
        ("Raft.moor", "api#dock.fleet.Raft.moor"),
        ("dk.hoist", "api#dock.hoist"),
        ("r.param", "api#dock.Router.param"),
        ("c.req.param", "api#dock.HarbourRequest.param"),
        ("value::Value::pointer", "api#dock_rs::Value::pointer"),
        ("Value.pointer", "api#dock_rs::Value::pointer"),
        ("from dock import hoist", "api#dock.hoist"),
        ("import { useTide } from '@dock/react-tide';", "api#@dock/react-tide.useTide"),
        ("use dock_rs::cargo;", "api#dock_rs::cargo"),
        ("cargo!", "api#dock_rs::cargo"),
        ("useTide", "api#@dock/react-tide.useTide"),
        ("@dock/react-tide.useTide", "api#@dock/react-tide.useTide"),
        ("z.string().email()", "strings#email"),
        ("z.string().ip()", "strings#zstringip"),
        ("Span::new", "span#pub-fn-new---self"),
        ("dock::Ident::new", "ident#pub-fn-newtext-str---self"),
    ],
)
def test_a_name_gives_its_entry_alone(docs, query, entry):
    assert cited(docs, query) == [entry]


def test_an_inherited_member_says_by_which_name_it_was_found(docs):
    assert 'also named "dock.Tug.moor"]\n## dock.Ship.moor' in shown(docs, "Tug.moor").text


def test_the_shortest_path_comes_first(docs):
    assert cited(docs, "moor()")[:2] == ["api#dock.Ship.moor", "api#dock.fleet.Raft.moor"]


def test_a_flag_after_a_word_is_not_run_together_with_it(docs):
    assert "Searches." in shown(docs, "log -S").details["passages"][0]["text"]


def test_another_library_s_name_is_not_resolved(docs):
    assert shown(docs, "requests.hoist").text.startswith('"requests.hoist" is not in')


@pytest.mark.parametrize(("query", "first"), [("z.object", "objects#objects"), ("dock.Field", "api#dock.fields.Field")])
def test_the_reference_comes_before_a_migration_guide(docs, query, first):
    assert cited(docs, query)[0] == first
    assert cited(docs, query)[1].startswith("guide#")


def test_a_one_line_mention_is_not_the_whole_answer(docs):
    content = shown(docs, "tmp_quay fixture").content
    assert content.index("A quay for one test.") < content.index("made anew")


def test_a_changelog_s_bullets_do_not_follow_an_entry():
    changes = scanned("# Changelog\n\n## 1.0.0\n\n- `hoistAll`: fixed a leak.", title="Changelog")
    assert cited([indexed({"api": api(["dock.hoistAll"]), "changes": changes})], "hoistAll") == ["api#dock.hoistAll"]


def test_a_name_that_is_only_mentioned_says_so():
    docs = [indexed({"api": api(["dock.Raft"]), "guide": f"# Rafts\n\nA raft extends `dock.Craft`. {PROSE}"})]
    result = shown(docs, "dock.Craft")
    assert '"dock.Craft" is mentioned, but has no entry of its own. Nearest names: "dock.Raft".' in result.text
    assert "A raft extends" in result.content
    assert "no entry" not in shown(docs, "dock.Raft").text


def rustdoc_page(title, heading, anchor, member):
    document = scanned(f"# {heading}\n\n{PROSE}\n\n## `{member}`\n\nA member. {PROSE}", title=title)
    document.anchors[anchor] = document.content.index("## ")
    return document


def test_a_rustdoc_member_belongs_to_its_page_s_type():
    docs = [
        indexed(
            {
                "enum": rustdoc_page("Vessel in dock - Rust", "Enum Vessel", "variant.Raft", "Raft(Raft)"),
                "struct": rustdoc_page("Raft in dock - Rust", "Struct Raft", "method.vessel_id", "fn vessel_id()"),
            }
        )
    ]
    assert [url.partition("#")[0] for url in cited(docs, "dock::Raft")] == ["struct", "enum"]
    assert "also named" not in shown(docs, "Raft::vessel_id").text
    assert shown(docs, "Vessel::vessel_id").details["miss"]["names"][0]["nearest"][0] == "Raft::vessel_id"


@pytest.mark.parametrize(
    "parameters",
    [
        "knots : int, optional\n    How tight\n\n    it is tied.\nberth : str\n    Where.",
        "Args:\n    knots (int): How tight\n        it is tied.\n    berth: Where.",
        ":param int knots: How tight\n  it is tied.\n:param berth: Where.",
        ":param knots=2: How tight it is tied.\n:param berth: Where.",
        "@param {number} [knots] How tight\nit is tied.\n@param berth Where.",
        "* **knots** - How tight\nit is tied.\n* **berth** - Where.",
        "- `knots` \\<number> How tight it is tied.\n- `berth` \\<string> Where.",
    ],
)
def test_a_name_and_a_parameter_give_that_parameter_s_description_first(parameters):
    examples = "".join(
        f"Call dock.moor with knots={count}, and dock.moor ties knots. {PROSE}\n\n" for count in range(9)
    )
    signature = "```\nmoor(\n    knots: int = 2,\n)\n```"
    entry = f"# API\n\n## `dock.moor()`\n\n{signature}\n\n{PROSE}\n\n{parameters}\n\n{PROSE}\n\n{examples}"
    text = shown([indexed({"api": entry})], "dock.moor knots", max_chars=200).content
    assert "How tight" in text and text.endswith("it is tied.")


def test_a_class_is_not_taken_for_the_module_of_its_name(docs):
    assert cited(docs, "gear.hoist") == ["api#dock.gear.Crane.hoist"]
    assert shown(docs, "Gear.hoist").text.startswith('"Gear.hoist" is not in')


def test_an_attribute_of_the_same_name_does_not_stop_an_alias():
    pages = {"api": api(["dock.DataFerry.merge"]), "plots": "# Plots\n\n## `dock.Plot.df`\n\nIts data."}
    assert cited([indexed(pages)], "df.merge") == ["api#dock.DataFerry.merge"]
