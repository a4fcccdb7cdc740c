"""What a body is. Servers mislabel, so its first bytes can overrule the declared type."""

import codecs
import re
from typing import Literal

Kind = Literal["html", "markdown", "text", "pdf", "sections", "binary"]

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/pdf")
_TEXT_TYPE = re.compile(
    r"text/.+|.+\+(json|xml|yaml)"
    r"|application/(x-)?(json|jsonl|ndjson|xml|javascript|ecmascript|typescript|yaml|toml|sh|shellscript|sql|graphql"
    r"|httpd-php|python|perl|ruby|tex|latex|www-form-urlencoded)"
)
_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|!--)", re.I)
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_BINARY_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SNIFFED = 2048


def is_text_type(media_type: str) -> bool:
    return bool(_TEXT_TYPE.fullmatch(media_type))


def is_html_type(media_type: str) -> bool:
    return media_type in _HTML_TYPES


def looks_binary(body: bytes, charset: str | None) -> bool:
    if body.startswith(_UTF16_MARKS) or (charset or "").lower().startswith("utf-16"):
        return False
    start = body[:_SNIFFED]
    # Compressed data is one tenth control bytes; text with a stray few is still text.
    return len(_BINARY_BYTES.findall(start)) > max(2, len(start) // 25) and not _HTML_START.match(start)


def kind_of(body: bytes, media_type: str, charset: str | None, path: str) -> Kind:
    start = body[:_SNIFFED]
    is_vague = media_type in _VAGUE_TYPES
    if start.lstrip().startswith(b"%PDF-") or (is_vague and b"\n%PDF-" in start[:1024]):
        return "pdf"
    if not (is_vague or is_text_type(media_type)) or looks_binary(body, charset):
        return "binary"
    if (is_html_type(media_type) and not _JSON_START.match(start)) or (is_vague and _HTML_START.match(start)):
        return "html"
    if media_type.endswith("markdown"):
        return "markdown"
    if is_vague or media_type == "text/plain":
        name = path.rpartition("/")[2].lower()
        if re.search(r"\.(md|mdx|markdown)$|^llms(-full)?\.txt$", name):
            return "markdown"
        # Asked for Markdown, some sites send it as plain text at the page's own address.
        if re.fullmatch(r"[^.]*(\.html?)?", name) and re.match(rb"\s*(# \S|---\r?\n)", start):
            return "markdown"
    return "text"
