"""From a page's truth to a label and a weight for each of its blocks."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from local_websearch.extract.html.choose.features import Features
from local_websearch.extract.html.dom import words_of
from local_websearch.extract.html.split.blocks import Block
from scripts.training.snippets import SnippetSample
from scripts.training.wcxb import PHRASE, Sample, phrases

SNIPPET_WEIGHT = 6
# Against a block of the same size on a page whose whole text is known.
GUESS_WEIGHT = 0.4


class Labels(NamedTuple):
    values: list[float]
    weights: list[float]


def size_weights(blocks: list[Block], content_words: int) -> list[float]:
    """A block weighs what it can change its page's F1 by."""
    return [100 * min((len(words_of(block.text)) + 3) / (content_words + 150), 0.15) for block in blocks]


def from_text(features: Features, sample: Sample) -> Labels:
    blocks = features.blocks
    return Labels(label_blocks(blocks, sample.truth), size_weights(blocks, len(words_of(sample.truth))))


def from_snippets(features: Features, votes: bytes, sample: SnippetSample) -> Labels:
    """A snippet labels its own block. Others are guessed, where their place and trafilatura agree, or left out."""
    blocks, paths = features.blocks, features.scopes.paths
    copies = [[number for number, block in enumerate(blocks) if text in block.text] for text in sample.wanted]
    wanted = {
        max(numbers, key=lambda number: (votes[number], len(blocks[number].text))) for numbers in copies if numbers
    }
    unwanted = {number for number, block in enumerate(blocks) if any(text in block.text for text in sample.unwanted)}
    if not wanted:
        return Labels([0.0] * len(blocks), [0.0] * len(blocks))
    first, last = min(wanted), max(wanted)
    alike = {paths[number] for number in wanted}
    body = {
        number
        for number, block in enumerate(blocks)
        if votes[number] > 50
        and 2 * block.linked_characters < len(block.text)
        and (first < number < last or (paths[number] in alike and len(block.text) > 150))
    }
    start, end = min(body | wanted), max(body | wanted)
    start = min(start, features.headline) if features.headline is not None else start - 3
    # What lies between the text and an unwanted snippet after it is unknown; from there on, nothing is content.
    beyond = min((number for number in unwanted if number > end), default=len(blocks))
    sizes = size_weights(blocks, sum(len(words_of(blocks[number].text)) for number in body | wanted))
    labels = Labels([], [])
    for number, size in enumerate(sizes):
        is_outside = number > beyond + 3 or (votes[number] < 20 and not start <= number <= end + 1)
        is_known = (number in wanted) != (number in unwanted)
        labels.values.append(float(number in wanted or (number in body and number not in unwanted)))
        labels.weights.append(SNIPPET_WEIGHT if is_known else GUESS_WEIGHT * size * (number in body or is_outside))
    return labels


def label_blocks(blocks: list[Block], truth: str) -> list[float]:
    """The share of each block's words that lie in a phrase or a whole line of the truth, each of those used once."""
    unused = Counter(phrases(words_of(truth)))
    lines = Counter(tuple(words_of(line)) for line in truth.splitlines())
    words = [words_of(block.text) for block in blocks]
    stream = [word for own in words for word in own]
    everywhere = phrases(stream)
    in_truth = [phrase in unused for phrase in everywhere]
    # Of a phrase's copies on the page, those amid other true phrases are the ones that the truth means.
    support = np.convolve([*in_truth, 0], np.ones(81))[40:]
    covered = np.zeros(len(stream))
    for start in sorted(np.flatnonzero(in_truth), key=lambda start: -support[start] // 20):
        if unused[everywhere[start]]:
            unused[everywhere[start]] -= 1
            covered[start : start + PHRASE] = 1
    ends = np.cumsum([len(own) for own in words])
    labels = [float(covered[end - len(own) : end].mean()) if own else 0.0 for own, end in zip(words, ends, strict=True)]
    lines.subtract(tuple(own) for own, label in zip(words, labels, strict=True) if label > 0.5)
    for number, own in enumerate(words):
        if 0 < len(own) < PHRASE and labels[number] <= 0.5 and lines[tuple(own)] > 0:
            lines[tuple(own)] -= 1
            labels[number] = 1.0
    return labels
