import io

import pytest
from PIL import Image

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.extract import pdf as reader
from local_websearch.programs.pdf import read_pdf
from local_websearch.programs.runner import Child
from tests.extract.pdf.drawn import document, paragraph, pdf, text
from tests.support.product import fetch, fetch_failure
from tests.support.servers import Reply

NAMES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir"]
PAGES = [text(72, 200, f"{name} is here.") for name in NAMES]


@pytest.fixture
def url(site):
    return site.add("/trees.pdf", Reply(pdf(*PAGES), type="application/pdf"))


@pytest.mark.parametrize(
    ("fragment", "names"),
    [
        ("page=3", ["Cedar"]),
        ("page=2-3", ["Birch", "Cedar"]),
        ("page=3-2", ["Birch", "Cedar"]),
        ("page=5-99", ["Elm", "Fir"]),
        ("Page=4&zoom=100", ["Dogwood"]),
    ],
)
def test_a_fragment_converts_only_its_pages(url, fragment, names):
    content = fetch(f"{url}#{fragment}").content
    assert [name for name in NAMES if name in content] == names


@pytest.mark.parametrize("number", [0, 7])
def test_a_page_that_does_not_exist_names_the_count(url, number):
    assert "has 6 pages" in fetch_failure(f"{url}#page={number}").message


def test_a_scan_points_to_web_image(site):
    assert "web_image" in fetch_failure(site.add("/", Reply(pdf([], []), type="application/pdf"))).message


def test_when_time_runs_out_the_pages_so_far_come_with_the_way_on(monkeypatch):
    finish = Child.finish

    def stalling_after_two_pages(child, deadline, doing, *, stdin, on_output):
        output = finish(child, deadline, doing, stdin=stdin).stdout
        on_output(b"".join(output.splitlines(keepends=True)[:3]) + b'{"number"')
        Deadline(0).check(doing)

    monkeypatch.setattr(Child, "finish", stalling_after_two_pages)
    found = document(*PAGES)
    assert found.content.endswith("Birch is here.")
    assert found.notices[0].endswith("Go on with #page=3-6.")
    assert found.is_provisional


def test_the_soft_limit_ends_a_long_reading_after_a_few_pages():
    pages = read_pdf(pdf(*[paragraph(100)] * 2000), 1, 2000, Deadline(60), Deadline(0)).pages
    assert 8 <= len(pages) < 2000


def test_a_page_is_drawn_as_a_picture():
    picture = reader.page_picture(pdf([], paragraph(100)), "page=2", 400, Deadline(60))
    image = Image.open(io.BytesIO(picture.png)).convert("L")
    assert (picture.number, picture.page_count, image.size) == (2, 2, (300, 400))
    assert image.getextrema()[0] < 200


def test_there_is_no_picture_of_a_page_past_the_end():
    with pytest.raises(UsageError, match="has 1 page,"):
        reader.page_picture(pdf([]), "page=2", 400, Deadline(60))


def test_focus_cites_the_page(url):
    assert fetch(url, focus="dogwood").details["passages"][0]["url"] == f"{url}#page=4"


def test_find_cites_the_page(url):
    assert "#page=4" in fetch(url, find_text=["Dogwood"]).text
