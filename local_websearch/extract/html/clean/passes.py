"""The passes that turn a page's tree into plain, visible content, in the order in which they must run."""

from turbohtml import Element

from local_websearch.deadline import checkpoint
from local_websearch.extract.html.clean import code, formulas, hidden, idioms, recover
from local_websearch.extract.html.dom import ROLE_ATTRIBUTE

_CLEANING_PASSES = (
    formulas.write_formulas_as_tex,  # first: a formula's source is in a script, or is hidden
    hidden.drop_unreadable,
    hidden.drop_hidden,
    recover.limit_depth,
    idioms.restore_paragraphs,
    idioms.label_tab_panels,
    idioms.mark_footnotes,
    idioms.drop_controls,
    code.gather_code,
    idioms.mark_signatures,
    idioms.mark_admonitions,
)


def assemble(body: Element) -> None:
    """This comes before a selector is matched, so that it sees what a browser would show."""
    # Roles are the reader's own marks; a page must not be able to forge them.
    for element in [body, *body.select(f"[{ROLE_ATTRIBUTE}]")]:
        element.attrs.pop(ROLE_ATTRIBUTE, None)
    recover.place_streamed_content(body)
    recover.open_shadow_roots(body)


def clean(body: Element) -> None:
    for cleaning_pass in _CLEANING_PASSES:
        checkpoint()
        cleaning_pass(body)
