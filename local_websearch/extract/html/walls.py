"""Pages that stand in for the one asked for: bot checks and JavaScript shells."""

import re
from typing import NamedTuple

import turbohtml

# An article about bot checks quotes their markers, so a page with more text than this is believed.
_NEARLY_TEXTLESS = 1500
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


def asks_for_javascript(text: str) -> bool:
    return _ASKS_FOR_JAVASCRIPT.search(text) is not None


def _has_text(tree: turbohtml.Document, characters: int) -> bool:
    for node in tree.descendants:
        if isinstance(node, turbohtml.Text) and getattr(node.parent, "tag", "") not in _UNREAD:
            characters -= len(node.data.strip())
            if characters < 0:
                return True
    return False
