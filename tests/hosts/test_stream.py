import base64
import json
from pathlib import Path

import pytest

from tests.support.pages import article, picture
from tests.support.product import COMMAND, cli, wait_until
from tests.support.servers import Reply


@pytest.fixture
def call(start_peer):
    def start(tool, **arguments):
        peer = start_peer([COMMAND, "call", tool, "--stream", "--host-model", "host/m", "--host-context", "32000"])
        peer.send(**arguments)
        return peer

    return start


@pytest.fixture
def question(site):
    return {"url": site.add("/guide", article()), "fast": True, "smart_query": "What does the office keep?"}


def test_progress_comes_first_and_the_folders_outlive_the_call(call, site):
    peer = call("web_fetch", url=site.add("/guide", article("<p>🚢 The tugboat waits.</p>")), find_text="tugboat")
    result = peer.receive(type="result")
    assert peer.close() == 0
    assert peer.seen[0]["type"] == "progress"
    assert [result["text"][start:end] for start, end in result["details"]["highlights"]] == ["tugboat"]
    saved = Path(result["details"]["artifacts"]["markdown"])
    assert result["folders"] == [str(saved.parent)]
    assert not wait_until(lambda: not saved.exists(), seconds=0.3)


def test_an_image_is_in_the_result(call, site):
    [image] = call("web_image", url=site.add("/a", Reply(picture(), type="image/png"))).receive(type="result")["images"]
    assert (image["mime_type"], base64.b64decode(image["data"])) == ("image/png", picture())


@pytest.mark.parametrize("stdin", ["", "not JSON\n", "[]\n", '{"uri": "x"}\n'])
def test_bad_arguments_still_end_in_a_result(stdin):
    finished = cli("call", "web_get", "--stream", stdin=stdin)
    result = json.loads(finished.stdout)
    assert (finished.returncode, result["type"], result["ok"], result["error"]["kind"]) == (2, "result", False, "usage")


def test_a_batch_asks_at_once_and_replies_may_come_in_any_order(call, site):
    pages = {name: site.add(f"/{name}", article(f"<p>The ship is {name}.</p>")) for name in ("Alba", "Brio")}
    peer = call(
        "batch_web_fetch", requests=[{"url": url, "fast": True, "smart_query": "Ship?"} for url in pages.values()]
    )
    for request in reversed([peer.receive(type="model_request") for _ in pages]):
        assert request["system"] and request["max_tokens"] == 2000
        peer.send(id=request["id"], text=f"It is {next(name for name in pages if name in request['prompt'])}")
    result = peer.receive(type="result")
    assert result["text"].index("It is Alba") < result["text"].index("It is Brio")
    assert [item["details"]["smart_query"]["model"] for item in result["details"]["items"]] == ["host/m"] * 2


@pytest.mark.parametrize(
    ("reply", "notice"),
    [
        ('{"id": 1, "error": "Out of credit"}\n', "Out of credit"),
        ("rubbish\n", "not a model reply"),
        ("", "closed stdin"),
    ],
)
def test_passages_stand_in_when_the_host_has_no_answer(question, reply, notice):
    finished = cli("call", "web_fetch", "--stream", "--host-model", "m", stdin=f"{json.dumps(question)}\n{reply}")
    result = json.loads(finished.stdout.splitlines()[-1])
    assert result["ok"]
    assert notice in result["text"]
    assert "keeps a ledger" in result["text"]


def test_a_silent_host_is_not_waited_for(call, question, configure):
    configure(smart_query_timeout_ms=1000)
    peer = call("web_fetch", **question)
    assert peer.receive(type="result")["details"]["smart_query"]["error"] == "timeout"
    assert peer.process.wait(10) == 0


def test_an_abort_stops_the_download_and_leaves_no_folder(call, site, stalled, artifacts):
    done = {"url": site.add("/guide", article()), "fast": True}
    peer = call("batch_web_fetch", requests=[done, {"url": stalled.url, "fast": True, "timeout_ms": 120000}])
    peer.receive(message=f"Fetched {done['url']}")
    assert stalled.asked.wait(20) and artifacts()
    peer.process.terminate()
    assert peer.process.wait(10) == 143
    assert stalled.dropped.wait(10)
    assert not artifacts()
