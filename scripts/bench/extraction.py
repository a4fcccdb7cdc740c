"""Score the HTML reader beside trafilatura on a WCXB folder.

    python -m scripts.bench.extraction WCXB/dev [--sites held-out --model FILE] [--work DIR]

Needs the `bench` extra. WCXB is by Murrough Foley, under CC BY 4.0.
"""

import argparse
import statistics
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import turbohtml
from markdown_it import MarkdownIt

from local_websearch.errors import WebToolError
from local_websearch.extract.document import ExtractOptions
from local_websearch.extract.html import Page, read_page
from local_websearch.extract.html.choose import model
from scripts.training.wcxb import Sample, f1, load_samples, opinions, run_trafilatura, word_bag

# With raw HTML off, `Vec<T>` in prose stays text.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# A <pre> belongs to the main content when this share of its words is in the truth.
IN_TRUTH = 0.95


@dataclass
class Score:
    sample: Sample
    f1: float
    code_blocks: int
    intact: int
    seconds: float | None = None


def rendered_text(markdown: str) -> str:
    return turbohtml.parse(MARKDOWN.render(markdown.replace("<br>", " "))).text


def code_lines(code: str) -> tuple[str, ...]:
    """Blank lines, trailing space and indentation that all lines share are not compared."""
    lines = textwrap.dedent(code.replace("\xa0", " ")).splitlines()
    return tuple(line.rstrip() for line in lines if line.strip())


def true_code_blocks(sample: Sample) -> list[tuple[str, ...]]:
    """Read from the page without the reader's help."""
    truth = word_bag(sample.truth)
    blocks = []
    for pre in sample.page().tree.select("pre"):
        for line_break in pre.select("br"):
            line_break.replace_with(turbohtml.Text("\n"))
        words, lines = word_bag(pre.text), code_lines(pre.text)
        known = sum(count for word, count in words.items() if word in truth)
        is_gutter = all(word.isdecimal() for word in words)
        if len(lines) > 1 and not is_gutter and known >= IN_TRUTH * words.total():
            blocks.append(lines)
    return blocks


def score(sample: Sample, text: str, markdown: str, seconds: float | None = None) -> Score:
    fenced = {code_lines(token.content) for token in MARKDOWN.parse(markdown) if token.type == "fence"}
    wanted = true_code_blocks(sample)
    return Score(sample, f1(text, sample.truth), len(wanted), sum(block in fenced for block in wanted), seconds)


def score_reader(sample: Sample, xml: str | None) -> Score:
    body = sample.body()
    start = time.process_time()
    try:
        markdown = read_page(Page(body, url=sample.url, charset="utf-8"), ExtractOptions(), lambda: xml).content
    except WebToolError:
        markdown = ""
    seconds = time.process_time() - start
    return score(sample, rendered_text(markdown), markdown, seconds)


def report(scores: dict[str, list[Score]]) -> None:
    def row(label: str, cells: list[str]) -> None:
        print(f"| {label} | {' | '.join(cells)} |")

    row("", list(scores))
    row("---", ["---"] * len(scores))
    samples = [each.sample for each in next(iter(scores.values()))]
    for page_type in (None, *sorted({sample.page_type for sample in samples})):
        parts = [[each.f1 for each in own if page_type in (None, each.sample.page_type)] for own in scores.values()]
        row(f"F1, {page_type or 'all'} ({len(parts[0])} pages)", [f"{statistics.mean(part):.3f}" for part in parts])
    row("Pages under 0.5", [str(sum(each.f1 < 0.5 for each in own)) for own in scores.values()])
    code = [(sum(each.intact for each in own), sum(each.code_blocks for each in own)) for own in scores.values()]
    row("Code blocks intact", [f"{intact} of {total}" for intact, total in code])
    times = [[1000 * each.seconds for each in own if each.seconds is not None] for own in scores.values()]
    for label, summary in (("median", statistics.median), ("mean", statistics.mean)):
        row(f"CPU ms a page, {label}", [f"{summary(own):.0f}" if own else "" for own in times])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds html/ and ground-truth/")
    parser.add_argument("--sites", choices=("all", "tuning", "held-out"), default="all")
    parser.add_argument("--work", type=Path, help="keep trafilatura's output here, and reuse it on the next run")
    parser.add_argument("--model", type=Path, default=model.MODEL_PATH, help="from train_reader.py --tuning-only")
    arguments = parser.parse_args()
    model.MODEL_PATH = arguments.model
    samples = load_samples(arguments.folder)
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        xml = opinions(samples, work)
        pages = ((sample.name, sample.body()) for sample in samples)
        markdowns = run_trafilatura(pages, ("--markdown", "--no-comments"), work / "markdown")
        pages = ((sample.name, sample.body()) for sample in samples)
        texts = run_trafilatura(pages, ("--no-comments",), work / "txt")
    if arguments.sites != "all":
        samples = [sample for sample in samples if sample.held_out == (arguments.sites == "held-out")]
    report(
        {
            "trafilatura": [score(each, texts.get(each.name, ""), markdowns.get(each.name, "")) for each in samples],
            "reader": [score_reader(each, xml.get(each.name)) for each in samples],
            "reader, `fast`": [score_reader(each, None) for each in samples],
        }
    )


if __name__ == "__main__":
    main()
