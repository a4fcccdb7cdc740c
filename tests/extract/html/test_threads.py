import pytest

from tests.extract.html.pages import FOOTER, MENU, article, read


def thread(posts):
    return read(f"{MENU}<main><h1>Why is it slow?</h1>{posts}</main>{FOOTER}").content.split("\n\n")


def scored(kind, author, score, text, comments=""):
    return (
        f'<div class="{kind}"><div><div class=votecell><div class=js-vote-count>{score}</div></div><div>'
        f'<div class="s-prose js-post-body"><p>{text}</p></div><div><a href=/share>Share</a>'
        "<div class=post-signature><div class=user-details><a href=/users/9>editor</a></div></div>"
        f"<div class=post-signature><div class=user-details><a href=/users/1>{author}</a></div></div>"
        f"</div></div>{comments}</div></div>"
    )


def test_a_question_with_scored_answers():
    remark = "<ul><li class=comment><span class=comment-copy>Which model?</span> <a class=comment-user>di</a></ul>"
    answers = scored("answer accepted-answer", "bo", 41, "Descale it.") + scored("answer", "cy", -2, "Buy one.")
    assert thread(scored("question", "ana", 7, "It takes ages.", remark) + f"<div id=answers>{answers}</div>") == [
        "# Why is it slow?",
        "## ana · score 7", "It takes ages.",
        "### di", "Which model?",
        "## bo · score 41 · accepted answer", "Descale it.",
        "## cy · score -2", "Buy one.",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "post",
    [
        "<div class=crawler-post><span itemprop=author><span itemprop=name>{author}</span></span>"
        "<time>May 2, 2024</time><div class=post itemprop=text><p>{text}</p></div></div>",
        "<div class=timeline-comment><h3><a class=author href=/x>{author}</a> commented <relative-time>May 2, 2024"
        "</relative-time></h3><table><tr><td class=comment-body><p>{text}</p></table></div>",
        '<article class=message data-author="{author}"><dl><dt>Messages<dd>887</dl><time>May 2, 2024</time>'
        "<div class=message-content><article class=message-body><div>{text}</div></article></div></article>",
        "<div class=post><a class=username>{author}</a><div class=postbody><p class=author>May 2, 2024</p>"
        "<div class=content>{text}</div><div class=signature>My rig</div></div></div>",
    ],
)
def test_every_post_has_its_author(post):
    posts = post.format(author="ana", text="It takes ages.") + post.format(author="bo", text="+1")
    assert thread(posts) == ["# Why is it slow?", "## ana · May 2, 2024", "It takes ages.", "## bo · May 2, 2024", "+1"]


def test_flat_replies_say_whom_they_answer():
    rows = "".join(
        f"<tr class=comtr><td><table><tr><td indent={depth}><td><div><a class=hnuser>{author}</a></div>"
        f"<div class=comment><div class=commtext>{text}</div><a href=reply>reply</a></div></table>"
        for depth, author, text in [(0, "ana", "Scale."), (1, "bo", "Agreed."), (0, "cy", "Volts.")]
    )
    assert thread(f"<table>{rows}</table>")[1:] == [
        "## ana",
        "Scale.",
        "### bo · reply to ana",
        "Agreed.",
        "## cy",
        "Volts.",
    ]


def test_what_a_post_embeds_is_not_taken_for_its_body():
    post = "<div class=issue><a class=author>{}</a><div class=markdown-body><p>Look at this line.</p>{}</div></div>"
    posts = post.format("ana", "<div itemprop=text><pre>boil()</pre></div>") + post.format("bo", "")
    assert thread(posts)[1:4] == ["## ana", "Look at this line.", "```\nboil()\n```"]


def test_comments_under_an_article_are_an_option():
    comment = "<li class=comment><b class=fn>{}</b><div class=comment-content><p>{}</p></div></li>"
    html = article(
        after=f"<div id=comments><ol>{comment.format('ana', 'Thanks!')}{comment.format('bo', 'Wrong.')}</ol></div>"
    )
    assert "Thanks!" not in read(html).content
    assert read(html, include_comments=True).content.endswith("### ana\n\nThanks!\n\n### bo\n\nWrong.")


def test_comments_under_a_very_short_article_are_no_thread():
    comments = "<div class=comment><span class=author>ana</span><div class=comment-body>Thanks!</div></div>" * 2
    assert read(f"<article><p>It boils.</p></article><div id=comments>{comments}</div>").content == "It boils."


def test_a_manuals_section_on_comments_is_content():
    section = (
        "<section id=comments><h2>Comments</h2><p>A comment starts with a hash and ends with its line.</p></section>"
    )
    assert "## Comments\n\nA comment starts" in read(article(section)).content
