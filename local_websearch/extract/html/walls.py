"""Pages that stand in for the one asked for: bot checks and JavaScript shells."""

import re
from typing import NamedTuple

import turbohtml

from local_websearch.extract.html.dom import squeeze
from local_websearch.extract.html.split.blocks import Block, Kind

# An article about bot checks quotes their markers, so a page with more text than this is believed.
_NEARLY_TEXTLESS = 1500
_SENTENCE = 60
_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root"
_LOADING = re.compile(r"(?:loading|please wait)\b.{0,40}", re.I)
_UNREAD = frozenset({"script", "style", "template", "title"})


class _BotCheck(NamedTuple):
    name: str
    # Any one of these in the markup is enough.
    markers: tuple[str, ...]
    titles: tuple[str, ...] = ()


_BOT_CHECKS = (
    _BotCheck("Anubis", ('id="anubis_challenge"', 'id="anubis_version"', "/.within.website/x/cmd/anubis/")),
    _BotCheck(
        "Cloudflare",
        ("window._cf_chl_opt", "cf-browser-verification", 'data-translate="block_headline"', "error code: 1020"),
        ("Just a moment...", "Attention Required! | Cloudflare"),
    ),
    _BotCheck("Akamai", ("errors.edgesuite.net",)),
    _BotCheck("Vercel", (), ("Vercel Security Checkpoint",)),
    _BotCheck("DataDome", ("captcha-delivery.com",)),
    _BotCheck("AWS WAF", ("window.gokuProps",)),
    _BotCheck("Imperva", ("Incapsula incident ID",), ("Pardon Our Interruption",)),
    _BotCheck("PerimeterX", ('id="px-captcha"',)),
    _BotCheck("DDoS-Guard", (), ("DDoS-Guard",)),
    _BotCheck("Fastly", (), ("Client Challenge",)),
)
_ASKS_FOR_JAVASCRIPT = re.compile(
    r"\b(?:enabl|requir|need|activ|aktiv|turn on|without|allow|support)\w*[^.]{0,40}javascript"
    r"|javascript[^.]{0,40}\b(?:enabl|requir|disabl|activ|aktiv|turned off|not available)",
    re.I,
)


def bot_check_in(tree: turbohtml.Document, title: str, status: int) -> str | None:
    if status < 400 and _has_text(tree, _NEARLY_TEXTLESS):
        return None
    # Serialised from the tree, so that markers written with character references are found too.
    markup = tree.html
    for check in _BOT_CHECKS:
        if title in check.titles or any(marker in markup for marker in check.markers):
            return check.name
    return None


class ScriptSigns(NamedTuple):
    """Signs that scripts draw the page. They must be read before the tree is cleaned."""

    has_scripts: bool
    has_empty_mount: bool
    asks: bool

    @classmethod
    def of(cls, body: turbohtml.Element) -> "ScriptSigns":
        """Also drops each `<noscript>` plea for JavaScript, which is no part of the content."""
        pleas = [plea for plea in body.iter_elements("noscript") if _is_plea(plea.text)]
        for plea in pleas:
            plea.extract()
        has_scripts = (body.parent or body).select_one("script") is not None
        return cls(has_scripts, any(not mount.text.strip() for mount in body.select(_MOUNTS)), bool(pleas))

    def is_shell(self, blocks: list[Block]) -> bool:
        if any(block.kind in (Kind.CODE, Kind.TABLE) for block in blocks) or _own_length(blocks) > _NEARLY_TEXTLESS:
            return False
        content = [block for block in blocks if not _is_plea(block.text)]
        asks = self.asks or (self.has_scripts and len(content) < len(blocks))
        has_sentence = any(len(block.text) - block.linked_characters > _SENTENCE for block in content)
        if self.has_empty_mount and (asks or self.has_scripts):
            return not has_sentence and _own_length(content) < 3 * _SENTENCE
        if asks:
            return _own_length(content) < _SENTENCE
        return self.has_scripts and all(_LOADING.fullmatch(block.text) for block in blocks)

    def may_be_incomplete(self, blocks: list[Block]) -> bool:
        return (self.asks or (self.has_scripts and self.has_empty_mount)) and _own_length(blocks) < _NEARLY_TEXTLESS


def _is_plea(text: str) -> bool:
    return len(text) < 2000 and len(squeeze(text)) < 400 and _ASKS_FOR_JAVASCRIPT.search(text) is not None


def _own_length(blocks: list[Block]) -> int:
    return sum(len(block.text) - block.linked_characters for block in blocks)


def _has_text(tree: turbohtml.Document, characters: int) -> bool:
    for node in tree.descendants:
        if isinstance(node, turbohtml.Text) and getattr(node.parent, "tag", "") not in _UNREAD:
            characters -= len(node.data.strip())
            if characters < 0:
                return True
    return False
