"""A miss says so, first and briefly; and a pasted error is searched by its message."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_websearch.passages.pasted_errors import error_words, is_error
from tests.passages.searching import indexed, shown
from tests.support.pages import PROSE

TOPICS = ("berth", "cargo", "customs", "pilot", "tide", "crane", "ferry", "fuel")
PAGES = {
    "api": """# API

## `dock.Runner(echo_input=False)`

Runs a command in a berth, and keeps what it writes to stdout and stderr.

## `dock.Runner.mix_streams()`

Joins the streams.

## `dock.moor(rope, max_knots=2)`

Ties a ship to the quay, and retries until the rope holds. Raises `SlackError` with "the rope is too slack to hold".

## `--dry-dock`

Drains the water.
""",
    "changes": "# Changelog\n\n## 2.0.0\n\n- Removed the `split_cargo` parameter of `Runner`.\n\n## 1.0.0\n\n- First.",
    **{
        topic: f"# The {topic}\n\n" + f"A runner may mix {topic} number 1 and stderr. {PROSE}\n\n" * 3
        for topic in TOPICS
    },
}


@pytest.fixture(scope="module")
def docs():
    return [indexed(PAGES)]


@pytest.mark.parametrize(
    ("query", "name", "nearest"),
    [
        ("Runner mix_stderr removed", "mix_stderr", "dock.Runner.mix_streams"),
        ("dock.moor_all", "dock.moor_all", "dock.moor"),
        ("Runner.moor", "Runner.moor", "dock.moor"),
        ("moor max_knot", "max_knot", "max_knots"),
        ("Runner echoInput", "echoInput", "echo_input"),
        ("Runner::moor", "Runner::moor", "dock.moor"),
        ("AttributeError: 'Runner' object has no attribute 'moor'", "Runner.moor", "dock.moor"),
        ("dock.Runs to tie", "dock.Runs", "dock.Runner"),
        ("Runner option\nmix_stderr", "mix_stderr", "dock.Runner.mix_streams"),
        ("--dry-run", "--dry-run", "--dry-dock"),
        (
            "TypeError: __init__() got an unexpected keyword argument 'mix_stderr'",
            "mix_stderr",
            "dock.Runner.mix_streams",
        ),
    ],
)
def test_a_missing_name_comes_first_with_the_nearest_names(docs, query, name, nearest):
    result = shown(docs, query)
    assert result.text.startswith(f'"{name}" is not in dock 2.0. Nearest names: ')
    (missing,) = result.details["miss"]["names"]
    assert (missing["name"], nearest in missing["nearest"]) == (name, True)
    assert len(result.text) < 1500
    assert "Ask around." in result.text


def test_a_name_that_only_the_changelog_has_gives_that_entry_first(docs):
    result = shown(docs, "Runner split_cargo")
    assert result.text.startswith('"split_cargo" is not in dock 2.0, except in release notes')
    assert result.details["passages"][0]["url"].endswith("changes#200")
    assert "split_cargo" not in shown(docs, "split_cargo").details["miss"]["names"][0]["nearest"]


def test_a_calls_keyword_arguments_are_checked(docs):
    text = shown(docs, "dock.moor(rope, min_knots=1)").text
    assert text.startswith('"min_knots" is not in dock 2.0.') and "Ties a ship" in text
    assert not shown(docs, "dock.moor(rope, max_knots=1)").details["miss"]


def test_the_entry_that_the_query_names_follows_a_missing_parameter(docs):
    assert shown(docs, "dock.moor mix_stderr").content.startswith("## `dock.moor(")


def test_one_wrong_guess_does_not_cost_the_answer(docs):
    result = shown(docs, "tie a ship to the quay and retry retry_count max_knots")
    assert [each["name"] for each in result.details["miss"]["names"]] == ["retry_count"]
    assert not result.details["miss"]["no_answer"]
    assert "until the rope holds" in result.content


@pytest.mark.parametrize(
    "query",
    [
        "Runner echo_input",
        "my_runner.mix_streams joins streams",
        "tie a ship to the quay with a rope in setup.py",
        'rope "my_rope" is slack',
    ],
)
def test_what_the_docs_have_and_the_asker_s_own_names_are_no_miss(docs, query):
    result = shown(docs, query)
    assert result.details["miss"] is None
    assert result.text.partition("\n")[0].endswith(" from dock 2.0.")
    assert "Ask around." not in result.text


def test_a_question_on_something_else_returns_little(docs):
    result = shown(docs, "fastapi dependency injection runner")
    assert result.text.startswith('No answer found in dock 2.0. The searched text never has "fastapi", "dependency"')
    assert result.details["miss"]["no_answer"]
    assert len(result.text) < 1200


TRACEBACK = """Traceback (most recent call last):
  File "/home/ann/ferry/fuel.py", line 3, in <module>
    crane.lift(cargo, customs)
KeyError: 'pilot'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/home/ann/ferry/tide.py", line 12, in pilot
    ferry.berth(tide, fuel)
    ^^^^^^^^^^^^^^^^^^^^^^^
dock.errors.SlackError: the rope is too slack to hold 'ferry' (<Ship at 0x7f3a>, ferry_id=81)"""
NODE_ERROR = """/srv/app/tide.js:4
    moor(ferry);
    ^

Error [ERR_SLACK]: Cannot moor at /srv/app/quay.json after 3 tries
    at moor (/srv/app/tide.js:4:5)
    at node:internal/main:23:47

Node.js v20.1.0"""


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (TRACEBACK, "SlackError the rope is too slack to hold ferry_id"),
        (TRACEBACK.replace("\n", "\r\n"), "SlackError the rope is too slack to hold ferry_id"),
        (NODE_ERROR, "Error ERR_SLACK Cannot moor at after tries"),
        ("KeyError: 'user_id'", "KeyError"),
        ("[quay @ 0x55d1c8a3] rope not divisible by 2 (12x71)", "quay rope not divisible by"),
        ("2026-03-11 02:14:07 LOG: tides are too frequent", "LOG tides are too frequent"),
        ('column "user_id" does not exist in "max_knots"', "column does not exist in max_knots"),
        ("fatal: 'main' is already checked out at '/srv/b'", "fatal is already checked out at"),
    ],
)
def test_an_error_is_reduced_to_its_message(error, words):
    assert is_error(error)
    assert error_words(error, bool, lambda name: name.startswith("max")) == words


def test_a_qualified_name_that_the_docs_never_write_keeps_the_parts_that_they_define():
    words = error_words("Error: over settings.MAX_KNOTS", lambda name: "." not in name, lambda name: name.isupper())
    assert words == "Error over MAX_KNOTS"


@pytest.mark.parametrize("query", ["raise ValueError on bad input", "error handling", "node: read a file", "a::b"])
def test_a_question_is_not_taken_for_an_error(query):
    assert not is_error(query)


def test_a_traceback_finds_its_message_and_not_the_user_s_names(docs):
    result = shown(docs, TRACEBACK)
    assert result.details["miss"] is None
    assert "too slack" in result.details["passages"][0]["text"]
    assert "The ferry" not in result.text


def test_a_passage_that_quotes_the_error_comes_first_with_its_explanation():
    quotation = "```\nFATAL: no berth entry for ship\n```"
    trouble = "# Trouble\n\n" + f"{PROSE * 3}\n\n" * 6 + f"{quotation}\n\nBook one first. {PROSE * 2}"
    pages = {"entries": "# Berth entry\n\nEach ship has a berth entry. A fatal entry is none.", "trouble": trouble}
    result = shown([indexed(pages)], 'FATAL: no berth entry for ship "Ann"')
    assert result.content.startswith(f"{quotation}\n\nBook one first.")


def test_a_name_is_found_on_a_page_in_another_language():
    result = shown(
        [indexed({"netz": "Die Option `verbindungen` wird nach der Anmeldung gelesen."})], "`verbindungen` lesen"
    )
    assert result.details["miss"] is None


PIECES = ["dock", "moor", "Runner", "mix_", "Error:", "File ", "2.0", "--", "-", "::", "塔", "é", *".()'\"`/<>|*!@$ \n"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_any_query_says_what_was_searched(docs, query):
    assert "dock 2.0" in shown(docs, query).text.partition("\n")[0]


def test_a_library_that_the_docs_only_list_is_named_as_hardly_mentioned():
    pages = PAGES | {
        "plugins": f"# Plugins\n\n{PROSE}\n\n- dock-quayside: adapters for tugboat",
        "injection": f"# Fuel injection\n\nFuel injection depends on the tide. {PROSE}",
    }
    result = shown([indexed(pages)], "tugboat dependency injection Depends")
    assert '"tugboat" is hardly mentioned there.' in result.text.partition("\n")[0]
    assert len(result.text) < 1500


CLASSES = {
    "api": "# API\n\n"
    + "".join(
        f"## `dock.{name}`\n\n{PROSE}\n\n"
        for name in ("Ship", "Ship.sail()", "Ferry", "NoneType", "get(params)", "QueryParams.get()")
    )
}


@pytest.mark.parametrize("name", ["Ferry.sail", "Ferry::sail", "nightBoat.sail"])
def test_a_member_that_may_be_inherited_is_not_said_to_be_absent(name):
    assert shown([indexed(CLASSES)], name).text.startswith(
        f'"{name}" is not in dock 2.0 under that name. If it is inherited, or its owner is a variable, see: '
        '"dock.Ship.sail".'
    )


def test_an_attribute_error_rules_out_inheritance_and_one_on_none_names_nothing():
    docs = [indexed(CLASSES)]
    assert shown(docs, "AttributeError: 'Ferry' object has no attribute 'sail'").text.startswith(
        '"Ferry.sail" is not in dock 2.0. '
    )
    assert "is not in" not in shown(docs, "AttributeError: 'NoneType' object has no attribute 'sail'").text


def test_a_parameter_does_not_turn_a_full_name_into_another():
    assert "dock.get(params)" in shown([indexed(CLASSES)], "dock.get params").content


def test_a_parameter_listed_with_its_default_is_described_first():
    listing = "".join(f"- **{name}=5** –\n\n  How many. {PROSE * 3}\n" for name in ("crew", "rope_count", "flags"))
    pages = {
        "api": f"# API\n\n## `dock.moor(**options)`\n\n{PROSE}\n\n{listing}",
        "guide": "# Mooring\n\nCall `moor(rope_count=2)` to moor with a rope_count.",
    }
    assert "**rope_count=5**" in shown([indexed(pages)], "moor rope_count").details["passages"][0]["text"]
