import re
import threading

import pytest

from local_websearch.call import Call
from local_websearch.settings.load import load_config
from local_websearch.tools.base import registry
from tests.answers.chat import CHAT, prompts, says
from tests.support.pages import PROSE, article
from tests.support.product import failure, fetch, tool
from tests.support.servers import Reply, redirect

QUESTION = "How much does the winch lift?"
FACT = "The winch lifts nine tons when the chain is dry and the brake has been tested."
OTHER_FACT = "An electric winch can lift twice what a steam one does."


def note(text):
    """Markdown, which needs no trafilatura and so is quick."""
    return Reply(f"# Notes\n\n{PROSE}\n\n## Gear\n\n{text}\n", type="text/markdown")


@pytest.fixture
def results(site, service, configure):
    """Give the routes of the pages that the search finds, in order. Their paths are /0, /1, ..."""
    configure(search_providers="searxng", searxng_url=service.url)

    def find(*routes, before=()):
        urls = [site.add(f"/{number}", route) for number, route in enumerate(routes)]
        service.routes["/search"] = {"results": [{"title": "Winch", "url": url} for url in [*before, *urls]]}
        return urls

    return find


def research(**arguments):
    return tool("deep_search", query=QUESTION, **arguments)


def read(result):
    return [source["url"] for source in result.details["sources"]]


def test_the_pack_has_numbered_verbatim_passages_with_title_path_and_anchor(results):
    filler = f"<h2>Ledger</h2><p>{PROSE * 5}</p>" * 40
    urls = results(article(f"{filler}<h2 id='gear'>Gear</h2><p>{FACT}</p>"), note(OTHER_FACT))
    result = research()
    passages = {passage["url"]: passage for passage in result.details["passages"]}
    assert passages.keys() == {f"{urls[0]}#gear", f"{urls[1]}#gear"}
    passage = passages[f"{urls[0]}#gear"]
    assert (passage["title"], passage["heading_path"]) == ("Harbour guide", ["Harbour guide", "Gear"])
    assert f'[{passage["number"]}] {urls[0]}#gear "Harbour guide"]\n## Gear\n\n{FACT}\n' in result.text
    assert result.details["answer"] is None


def test_sources_are_read_side_by_side_and_no_more_than_asked(results, site):
    together = threading.Barrier(3, timeout=10)
    urls = results(*[lambda request: (together.wait(), note(FACT))[1]] * 5)
    assert read(research(max_sources=3)) == urls[:3]
    assert len(site.requests) == 3


@pytest.mark.parametrize("max_chars", [300, 2000])
def test_the_pack_keeps_within_the_cap(results, max_chars):
    results(*(note("\n\n## More\n\n".join(f"Winch {n}x{m} lifts {m}{n}." for m in range(40))) for n in range(3)))
    pack = research(max_chars=max_chars).text.partition("follows]\n")[2].rpartition("\n")[0]
    assert max_chars / 2 < len(pack) <= max_chars


def test_near_duplicates_are_dropped(results):
    results(note(FACT), note(FACT.replace("tested.", "tested first!")), note(OTHER_FACT))
    text = research().text
    assert text.count("nine tons") == 1
    assert OTHER_FACT in text


def test_failed_and_hanging_sources_are_listed_and_replaced(results, site):
    urls = results(Reply("Gone", 404), site.stall, note(FACT), note(OTHER_FACT))
    result = research(max_sources=2, timeout_ms=4000)
    assert read(result) == urls[2:]
    assert f"Failed (http): {urls[0]}" in result.text
    assert f"Failed (timeout): {urls[1]}" in result.text


def test_results_go_through_the_guard(results, service):
    urls = results(note(FACT), before=[service.add("/private", note("The winch lifts secrets."))])
    result = research()
    assert read(result) == urls
    assert result.details["failed"][0]["kind"] == "refused"
    assert "/private" not in [request.path for request in service.requests]


def test_when_no_source_can_be_read_the_error_lists_them(results):
    urls = results(Reply("", 500), Reply("", 404))
    message = failure("deep_search", query=QUESTION).message
    assert all(url in message for url in urls)


def test_no_results_and_no_fitting_passage_are_answers(results):
    results()
    assert research().text.startswith("No results from searxng")
    results(note("Nothing on that."))
    assert tool("deep_search", query="zeppelin").text.startswith("No passage of the 1 source read")


def test_assigned_sites_reach_the_search_and_bind_results_and_redirects(results, site, service):
    elsewhere = site.add("/elsewhere", note(OTHER_FACT))
    urls = results(note(FACT), redirect(elsewhere), note(OTHER_FACT))
    result = research(assigned_site_list=urls[:2])
    assert f"site:{site.host}/0 OR site:{site.host}/1" in service.requests[0].query["q"]
    assert read(result) == urls[:1]
    assert OTHER_FACT not in result.text


@pytest.mark.parametrize(("days", "period", "is_widened"), [(7, "week", False), (10, "month", True)])
def test_freshness_reaches_the_search(results, service, days, period, is_widened):
    results(note(FACT))
    assert ("freshness was widened" in research(freshness=days).text) == is_widened
    assert service.requests[0].query["time_range"] == period


def test_offline_it_runs_on_the_pages_fetched_earlier(results, site, service, configure):
    fetch(results(note(FACT))[0])
    configure(offline=True)
    result = research(freshness=10)
    assert result.details["provider"] == "local"
    assert FACT in result.text
    assert "widened" not in result.text
    assert (len(site.requests), len(service.requests)) == (1, 0)


def test_progress_names_each_step(results):
    urls, steps = results(Reply("", 404), note(FACT)), []
    registry.run("deep_search", {"query": QUESTION, "max_sources": 1}, Call(load_config(), progress=steps.append))
    assert steps == [f"Searching for {QUESTION}", f"Failed {urls[0]}", f"Read {urls[1]}"]


def test_a_model_answers_above_the_evidence(results, model):
    results(note(FACT))
    model.routes[CHAT] = says("Nine tons [1].")
    result = research()
    assert re.search(r"answer by tiny\]\nNine tons \[1\]\.\n\[\w+ \[1\] ", result.text)
    assert FACT in result.text
    assert FACT in prompts(model)[0]
    assert "Unverified" not in result.text


@pytest.mark.parametrize(
    ("reply", "notice"),
    [
        (says("Nine tons [1][7]."), "cites [7], which the model was not given"),
        (says("Nine tons."), "cites no passage"),
        (says('It "lifts ninety tons" [1].'), 'not in the evidence: "lifts ninety tons"'),
        (says("Nine [1]", "length"), "cut off"),
        (Reply({"error": "Slow down"}, 429), "here is the evidence alone"),
    ],
)
def test_a_doubtful_answer_is_flagged_and_the_evidence_stays(results, model, reply, notice):
    results(note(FACT))
    model.routes[CHAT] = reply
    text = research().text
    assert notice in text
    assert FACT in text


def test_a_long_answer_and_its_evidence_fit_max_output_bytes(results, model, configure):
    configure(max_output_bytes=2000)
    results(note("\n\n## More\n\n".join(f"Winch {n} lifts {n}00 字." for n in range(90))))
    model.routes[CHAT] = says("很重 [1]。" * 900)
    text = research().text
    assert len(text.encode()) <= 2000
    assert "the answer is cut here" in text
    assert text.endswith(" end]")


def test_a_long_question_is_taken_and_the_engine_gets_its_key_words(results, service):
    results(note(FACT))
    story = " ".join(
        f"We then tried /srv/app{number}/remedy{'x' * number}.py, line {number} and it failed." for number in range(20)
    )
    result = tool("deep_search", query=f"{QUESTION} {story} It ends in WinchError.")
    asked = service.requests[0].query["q"]
    assert FACT in result.text
    assert (len(asked) <= 400, asked.split()[:3], asked.split()[-1]) == (True, ["much", "winch", "lift"], "WinchError")
    assert "srv" not in asked
    assert "2000" in failure("deep_search", query="a " * 1001).message
