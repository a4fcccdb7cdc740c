import anydoc
import pytest

from local_websearch.extract.markup import unmarked
from local_websearch.extract.office.typed_code import TypedCode
from local_websearch.extract.office.writing import marked_text
from tests.extract import samples
from tests.support.product import fetch
from tests.support.servers import Reply

LINES = ["if tide[0]:", "    # High", "", "\tmoor(*ships)"]
FENCED = "```\n" + "\n".join(LINES) + "\n```"
FONT = '<w:rPr><w:rFonts w:ascii="Courier New"/></w:rPr>'
STYLES = f"""<w:style w:type="paragraph" w:styleId="A"><w:name w:val="Listing"/>{FONT}</w:style>
<w:style w:type="paragraph" w:styleId="B"><w:name w:val="Small"/><w:basedOn w:val="A"/></w:style>
<w:style w:type="paragraph" w:styleId="C"><w:name w:val="HTML Preformatted"/>{FONT}</w:style>"""


def markdown(data):
    return unmarked(marked_text(anydoc.to_document(data), TypedCode(data)))


def paragraph(text, font="", style=""):
    text = text.replace("\t", "</w:t><w:tab/><w:t>").replace("\n", "</w:t><w:br/><w:t>")
    run = f"<w:r>{font}<w:t>{text}</w:t></w:r>".replace("<w:t>", '<w:t xml:space="preserve">')
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{run}</w:p>'


CODE = {
    "a font": "".join(paragraph(line, FONT) for line in LINES),
    "line breaks": paragraph("\n".join(LINES), FONT),
    "an inherited font": "".join(paragraph(line, style="B") for line in LINES),
    "a preformatted style": "".join(paragraph(line, style="C") for line in LINES),
    "no-break spaces": paragraph("\n".join(LINES).replace(" ", "\xa0"), FONT),
    "a box": f"<w:tbl><w:tr><w:tc>{paragraph(chr(10).join(LINES), FONT)}</w:tc></w:tr></w:tbl>",
}


@pytest.mark.parametrize("body", CODE.values(), ids=CODE)
def test_code_in_word_is_as_it_was_typed(body):
    assert markdown(samples.word_of(body, STYLES)) == FENCED


def test_code_on_a_slide_is_as_it_was_typed():
    lines = (f'<a:p><a:r><a:rPr><a:latin typeface="Consolas"/></a:rPr><a:t>{line}</a:t></a:r></a:p>' for line in LINES)
    assert markdown(samples.powerpoint("".join(lines))) == FENCED


def test_prose_with_the_words_of_a_line_of_code_stays_prose():
    body = paragraph("moor") + paragraph("  moor", FONT)
    assert markdown(samples.word_of(body)) == "moor\n\n```\n  moor\n```"


def test_code_in_an_unknown_font_keeps_its_indentation():
    assert markdown(samples.word_of(paragraph("if tide:\n    moor()"))) == "if tide:\n    moor()"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>A <b>bold </b><i>new</i> <code>x</code></p>", "A **bold** *new* `x`"),
        ('<p><a href="https://a.example/b_c">here</a></p>', "[here](https://a.example/b_c)"),
        ('<p>Since 3<a href="#n">1</a></p><p id="n">Roughly.</p>', "Since 3[1]\n\nRoughly."),
        ("<ul><li>a<ol><li>b</li><li>c</li></ol></li></ul>", "- a\n  1. b\n  2. c"),
        ('<ol type="a"><li>x</li><li>y</li></ol>', "a. x\nb. y"),
        ('<ol type="I" start="14"><li>x</li></ol>', "XIV. x"),
        ("<ol><li><p>Run:</p><pre>a\n\n  b</pre></li></ol>", "1. Run:\n\n```\na\n\n  b\n```"),
        ("<blockquote><p>a<br/>b</p></blockquote>", "> a\n> b"),
        ("<p># Not a heading</p>", "\\# Not a heading"),
    ],
)
def test_structure_is_markdown(html, expected):
    assert markdown(samples.epub(html)) == expected


def test_text_is_found_as_it_was_typed(site):
    typed = r"list[int] in C:\temp\__init__.py"
    result = fetch(site.add("/a.docx", Reply(samples.word(typed))), find_text=[typed], find_mode="exact")
    assert result.content == typed


def test_a_hit_in_a_sheet_has_the_header_below_its_title(site):
    rows = [("Dues", "", ""), ("", "", ""), ("ship", "cargo", "fee"), *[("Bo", "coal", "1")] * 200, ("Ada", "tea", "2")]
    content = fetch(site.add("/a.xlsx", Reply(samples.excel(rows))), find_text=["tea"]).content
    assert content.startswith("| ship | cargo | fee |\n")


def test_a_header_over_an_unnamed_index_is_no_title():
    assert markdown(samples.excel([("", "fee"), ("Ada", "1"), ("Bo", "2")])).startswith("| | fee |\n")
