import time

import pytest

from local_websearch.net.url import parse_url
from local_websearch.sites import reader_for
from tests.support.pages import pdf, picture
from tests.support.product import fetch, fetch_failure
from tests.support.servers import Reply, redirect

REPOSITORY = "http://github.com/ann/docks"
API = "/repos/ann/docks"
ISSUE = {"id": 1, "title": "Crane stalls", "state": "open", "user": {"login": "ann"}, "body": "It stops.\r\nAlways."}


def comment(number, day, **fields):
    written = {"id": number, "user": {"login": f"user{number}"}, "body": f"Remark {number}."}
    return written | {"created_at": f"2026-01-{day:02}T00:00:00Z"} | fields


def headings(result):
    return [line for line in result.content.splitlines() if line.startswith("#")]


@pytest.mark.parametrize("path", ["", "/", ".git", "?tab=readme-ov-file", "/blob/main/a/b.py", "/issues/7", "/pull/7/"])
def test_urls_that_it_reads(path):
    assert reader_for(parse_url(f"https://www.github.com/ann/docks.js{path}"))


@pytest.mark.parametrize(
    "url",
    [
        *(f"github.com/{path}" for path in ("ann", "advisories/GHSA-1", "ann/docks/issues", "ann/docks/pull/7/files")),
        *("github.com/ann/docks/tree/main/a", "gist.github.com/ann/1", "github.com.example/ann/docks"),
    ],
)
def test_urls_that_it_leaves_to_the_page(url):
    assert not reader_for(parse_url(f"https://{url}"))


def test_a_blob_is_its_raw_file_and_a_line_range_selects_from_it(api, pages):
    source = "".join(f"    <b>line_{number}</b>\n" for number in range(1, 31))
    api.add("/raw/ann/docks/main/src/a.html", Reply(source, type="text/plain; charset=utf-8"))
    assert fetch(f"{REPOSITORY}/blob/main/src/a.html").content == source
    text = fetch(f"{REPOSITORY}/blob/main/src/a.html#L10-L20").text
    assert [number for number in range(1, 31) if f"    <b>line_{number}</b>" in text] == list(range(10, 21))
    assert (len(api.requests), pages.connections) == (1, 0)


def test_a_pdf_blob_is_read_and_another_binary_is_pointed_to(api):
    api.add("/raw/ann/docks/main/a.pdf", Reply(pdf("Berth plan"), type="application/octet-stream"))
    api.add("/raw/ann/docks/main/a.png", Reply(picture(), type="image/png"))
    assert "Berth plan" in fetch(f"{REPOSITORY}/blob/main/a.pdf").text
    assert "https://raw.githubusercontent.com/ann/docks/main/a.png" in fetch(f"{REPOSITORY}/blob/main/a.png").text


def test_a_repository_is_its_readme_even_after_a_rename(api):
    api.add(f"{API}/readme", redirect("/repositories/5/readme", 301))
    api.add("/repositories/5/readme", Reply("# Docks\n\n## Install\n\n    make\n", type="application/vnd.github.raw"))
    result = fetch(f"{REPOSITORY}#readme")
    assert (headings(result), result.details["via"]) == (["# Docks", "## Install"], "GitHub's API")
    assert "is not in the content" not in result.text
    assert api.requests[-1].headers["Accept"] == "application/vnd.github.raw+json"


def test_an_issue_has_every_comment_with_its_author(api):
    def comments(request):
        if request.query["page"] == "1":
            return Reply([comment(11, 2)], headers={"Link": '<https://elsewhere.example/>; rel="next"'})
        return Reply([comment(12, 3, user=None)])

    api.add(f"{API}/issues/7", Reply(ISSUE | {"comments": 2, "created_at": "2026-01-01T00:00:00Z"}))
    api.add(f"{API}/issues/7/comments", comments)
    assert fetch(f"{REPOSITORY}/issues/7").content.split("\n\n") == [
        "# Crane stalls (ann/docks#7)",
        *("## Issue by ann, open, 2026-01-01", "It stops.\nAlways."),
        *("## Comment by user11, 2026-01-02", "Remark 11."),
        *("## Comment by ghost, 2026-01-03", "Remark 12."),
    ]
    text = fetch(f"{REPOSITORY}/issues/7#issuecomment-12").text
    assert "Remark 12." in text and "Remark 11." not in text


def test_a_pull_request_has_its_reviews_and_line_comments_in_order(api):
    merged = {"comments": 0, "state": "closed", "pull_request": {"merged_at": "2026-01-09T00:00:00Z"}}
    review = {"user": {"login": "bo"}, "body": "", "submitted_at": "2026-01-05T00:00:00Z"}
    api.add(f"{API}/issues/7", Reply(ISSUE | merged))
    api.add(f"{API}/pulls/7/reviews", Reply([review | {"state": "COMMENTED"}, review | {"state": "APPROVED"}]))
    on_lines = [comment(21, 2, path="a.py", line=None, original_line=4), comment(22, 6, path="a.py", line=9)]
    api.add(f"{API}/pulls/7/comments", Reply(on_lines))
    assert headings(fetch(f"{REPOSITORY}/pull/7"))[1:] == [
        "## Pull request by ann, merged",
        "## Comment by user21, on a.py:4 (outdated), 2026-01-02",
        "## Review by bo, approved, 2026-01-05",
        "## Comment by user22, on a.py:9, 2026-01-06",
    ]


def test_an_endless_thread_says_where_the_rest_is(api):
    api.add(f"{API}/issues/7", Reply(ISSUE))
    api.add(f"{API}/issues/7/comments", Reply([comment(11, 2)], headers={"Link": '<x>; rel="next"'}))
    (notice,) = fetch(f"{REPOSITORY}/issues/7").details["notices"]
    assert notice.startswith("Only the first 5 comments") and notice.endswith("page=6")


@pytest.mark.parametrize(
    ("reply", "words"), [(Reply({"message": "Not Found"}, 404), 'HTTP 404 ("Not Found")'), ("{}", "unknown format")]
)
def test_when_the_api_refuses_the_page_itself_is_read(api, reply, words):
    api.add("*", reply)
    text = fetch(f"{REPOSITORY}/issues/7").text
    assert "From the page itself." in text and words in text


def test_a_hanging_api_leaves_time_for_the_page(api):
    api.add("*", api.stall)
    assert "From the page itself." in fetch(REPOSITORY, timeout_ms=4000).text


def test_a_spent_allowance_is_left_alone_until_its_reset(api):
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1800}
    api.add("*", Reply({"message": "API rate limit exceeded"}, 403, headers=spent))
    api.add("/raw/ann/docks/main/a.txt", Reply("Raw files have no such limit.", type="text/plain"))
    fetch(f"{REPOSITORY}/issues/7")
    text = fetch(f"{REPOSITORY}/issues/8").text
    assert ("From the page itself." in text, "another 30 min" in text, len(api.requests)) == (True, True, 1)
    assert "no such limit" in fetch(f"{REPOSITORY}/blob/main/a.txt").text


def test_the_api_goes_through_the_guard(api, start_server):
    private = start_server()
    api.add("*", redirect(private.url))
    assert ("From the page itself." in fetch(REPOSITORY).text, private.connections) == (True, 0)


def test_a_failure_of_both_names_both(api, pages):
    pages.routes["*"] = Reply("", 503)
    message = fetch_failure(REPOSITORY).message
    assert "HTTP 503" in message and "GitHub's API failed: HTTP 404" in message


def test_a_selector_or_the_setting_reads_the_page_itself(api, configure):
    assert "From the page itself." in fetch(REPOSITORY, selector="article").text
    configure(site_readers=False)
    assert ("From the page itself." in fetch(REPOSITORY).text, api.connections) == (True, 0)
