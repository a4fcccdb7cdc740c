"""deep_search and image_search through Aliyun."""

import json

import pytest

from tests.providers import replies
from tests.support.product import failure, tool
from tests.support.servers import Reply

KEY = "key-0123456789"
IMAGE = "https://a.example/harbour.png"


def chat(content="The harbour opens at six.", finish_reason="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


def images(kind, *urls):
    calls = [{"type": kind, "output": json.dumps([{"index": 1, "title": "Harbour", "url": url}])} for url in urls]
    return {"status": "completed", "output": [{"type": "reasoning"}, {"type": kind, "output": None}, *calls]}


def test_with_a_key_it_is_deep_searchs_default_and_takes_all_four_options(web):
    web.serve("aliyun", chat(), KEY)
    options = {"enableSearchExtension": True, "freshness": 30, "assignedSiteList": ["a.example"]}
    text = tool("deep_search", query="When?", enableImageOutput=True, **options).text
    assert (web.last.path, web.last.headers["Authorization"]) == ("/aliyun/chat/completions", f"Bearer {KEY}")
    assert web.last.json == {
        **{"model": "deepseek-v4-flash", "messages": [{"role": "user", "content": "When?"}], "stream": False},
        **{"enable_search": True, "enable_text_image_mixed": True},
        "search_options": {
            **{"forced_search": True, "search_strategy": "turbo", "freshness": 30},
            **{"assigned_site_list": ["a.example"], "enable_search_extension": True},
        },
    }
    assert "The harbour opens at six." in text and "gives no sources" in text and "may ignore freshness" in text


def test_aliyuns_variables_override_the_settings(web, monkeypatch, configure, closed_url):
    web.serve("aliyun", lambda request: chat() | images("web_search_image_call"), KEY)
    configure(aliyun_url=closed_url, aliyun_deep_search_model="a", aliyun_image_search_model="b")
    monkeypatch.setenv("ALIYUN_BASE_URL", f"{web.server.url}/aliyun/")
    monkeypatch.setenv("ALIYUN_DEEP_SEARCH_MODEL", "qwen-plus")
    monkeypatch.setenv("ALIYUN_IMAGE_SEARCH_MODEL", "qwen-vl")
    assert "may ignore" not in tool("deep_search", query="When?", freshness=7).text
    tool("image_search", query="harbour", provider="aliyun")
    assert [request.json["model"] for request in web.server.requests] == ["qwen-plus", "qwen-vl"]


def test_a_cut_off_answer_says_so(web):
    web.serve("aliyun", chat("The harbour", "length"), KEY)
    assert "cut its answer off" in tool("deep_search", query="When?").text


def test_freshness_must_be_one_of_its_values(web):
    web.serve("aliyun", chat(), KEY)
    assert ("7, 30, 180 or 365" in failure("deep_search", query="When?", freshness=3).message, web.asked()) == (
        True,
        [],
    )


@pytest.mark.parametrize("name", ["deep_search", "image_search"])
@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply({"error": {"code": "invalid_api_key", "message": "No."}}, 401), "bad_key"),
        (Reply({"code": "Arrearage", "message": "Unpaid."}, 400), "out_of_credit"),
        (Reply({"error": {"code": "InvalidParameter", "message": "Input too long."}}, 400), "http"),
        (replies.limited(), "rate_limited"),
        ({"answer": 1}, "changed_format"),
    ],
)
def test_failures(web, name, reply, kind):
    web.serve("aliyun", reply, KEY)
    assert failure(name, query="harbour", provider="aliyun").kind == kind


def test_an_empty_answer_is_a_failure(web):
    web.serve("aliyun", chat(None), KEY)
    assert "empty answer" in failure("deep_search", query="When?").message


def test_images_by_text(web):
    web.serve("aliyun", images("web_search_image_call", IMAGE, IMAGE, f"{IMAGE}?2", f"{IMAGE}?3"), KEY)
    result = tool("image_search", query="harbour", provider="aliyun", max_results=2)
    assert web.last.json == {"model": "qwen3.7-plus", "input": "harbour", "tools": [{"type": "web_search_image"}]}
    assert [each["image_url"] for each in result.details["results"]] == [IMAGE, f"{IMAGE}?2"]


@pytest.mark.parametrize("query", [None, "at night"])
def test_images_by_image(web, site, query):
    web.serve("aliyun", images("image_search_call", IMAGE), KEY)
    result = tool("image_search", imageUrl=f"{site.url}/a.png", query=query)
    parts = [{"type": "input_text", "text": query}] if query else []
    parts.append({"type": "input_image", "image_url": f"{site.url}/a.png"})
    assert (web.last.path, web.last.json["tools"]) == ("/aliyun/responses", [{"type": "image_search"}])
    assert web.last.json["input"] == [{"role": "user", "content": parts}]
    assert result.text.endswith(f"1. Harbour\n   image: {IMAGE}")


def test_no_search_call_is_no_results_but_a_failed_one_is_a_failure(web):
    web.serve("aliyun", {"status": "completed", "output": [{"type": "message"}]}, KEY)
    assert tool("image_search", query="harbour", provider="aliyun").text.startswith("No results from aliyun.")
    web.serve("aliyun", {"status": "failed", "output": [], "error": {"message": "Overloaded."}}, KEY)
    assert "Overloaded." in failure("image_search", query="harbour", provider="aliyun").message


def test_the_image_url_must_pass_the_guard(web, dns, start_server):
    web.serve("aliyun", images("image_search_call", IMAGE), KEY)
    dns.answers["inside.example"] = [["127.0.0.1"]]
    port = start_server().port
    for host in ("127.0.0.1", "inside.example"):
        assert failure("image_search", image_url=f"http://{host}:{port}/a.png").kind == "refused"
    assert web.asked() == []


def test_without_a_key_the_error_says_what_is_needed(site):
    assert "ALIYUN_API_KEY" in failure("image_search", image_url=f"{site.url}/a.png").message
    assert "ALIYUN_API_KEY" in failure("deep_search", query="When?", provider="aliyun").message
    assert "Give query, image_url or both" in failure("image_search").message


def test_by_text_it_comes_after_the_search_providers(web):
    web.serve("aliyun", images("web_search_image_call", IMAGE), KEY)
    attempts = tool("image_search", query="harbour").details["attempts"]
    assert [attempt["provider"] for attempt in attempts] == ["ddgr", "tavily", "firecrawl", "bing", "aliyun"]
    web.serve("aliyun", replies.limited(), KEY)
    message = failure("image_search", query="harbour").message
    assert "- bing (network)" in message and "Aliyun failed too" in message
