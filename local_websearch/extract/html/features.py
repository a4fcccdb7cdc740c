"""What the model knows about each block. A feature is a column of bytes, one for each block.

The model's data file refers to columns by position: after any change here, train it again.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import log2

from local_websearch.extract.html.blocks import Block, Box, Kind, Layout
from local_websearch.extract.html.dom import HEADINGS, Role
from local_websearch.extract.html.scopes import Scopes

_WORD = re.compile(r"\w+")
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")
_DIGIT = re.compile(r"\d")
_PRICE = re.compile(r"[$€£¥₹] ?\d")
_XML_BLOCK_TAG = re.compile(r"</?(?:p|head|item|cell|row|quote|list|table|main|doc|lb)\b[^<>]*>")
_XML_TAG = re.compile(r"<[^<>]*>")
_SENTENCE_ENDS = tuple('.!?。！？…”"')
_TAG_GROUPS = (("p",), ("li",), ("div",), ("td", "dd", "dt"), ("figcaption",))
_LANDMARKS = ("article", "main", "nav", "header", "footer", "aside", "form", "li", "figure", "blockquote")
# A block is judged by how it starts; the rest only costs time.
_SAMPLE = 400


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _sizes(counts: Iterable[int]) -> bytes:
    return bytes([int(6 * log2(count + 1)) for count in counts])


def _score_bytes(scores: Iterable[float]) -> bytes:
    return bytes([0 if score < -8 else 255 if score > 7.9 else int(128 + 16 * score) for score in scores])


def _neighbours(column: bytes) -> tuple[bytes, bytes]:
    return b"\0" + column[:-1], column[1:] + b"\0"


class Features:
    def __init__(self, layout: Layout, title: str) -> None:
        self.layout = layout
        self.blocks = layout.blocks
        self.scopes = Scopes(layout)
        self.samples = [block.text[:_SAMPLE] for block in self.blocks]
        self.words = [words_of(sample) for sample in self.samples]
        self.title_words = set(words_of(title))
        self.names = _names(layout.boxes)

    def of_structure(self) -> Iterator[bytes]:
        blocks, scopes = self.blocks, self.scopes
        lengths = _sizes(len(block.text) for block in blocks)
        linked = bytes([100 * block.linked_characters // (len(block.text) or 1) for block in blocks])
        sentences = bytes([100 * (len(block.text) > 40 and block.text.endswith(_SENTENCE_ENDS)) for block in blocks])
        kinds = bytes([block.kind for block in blocks])
        counts = Counter(block.text for block in blocks)
        repeated = bytes([100 * (counts[block.text] > 1) for block in blocks])
        priced = bytes([100 * bool(_PRICE.search(sample)) for sample in self.samples])
        for column in (lengths, linked, kinds):
            yield from (column, *_neighbours(column))
        yield from (sentences, priced, _sizes(counts[block.text] for block in blocks), self._seen_before())
        for column in (lengths, linked, sentences, repeated):
            yield from scopes.averages(column)
        yield bytes([min(255, sum(priced) // 100)]) * len(blocks)
        yield from scopes.shares([sentence * (100 - link) for sentence, link in zip(sentences, linked, strict=True)])
        yield from self._of_text()
        yield from self._of_place()

    def _seen_before(self) -> bytes:
        first: dict[str, int] = {}
        return _sizes(number - first.setdefault(block.text, number) for number, block in enumerate(self.blocks))

    def _of_text(self) -> Iterator[bytes]:
        yield bytes([min(100, 100 * block.button_characters // (len(block.text) or 1)) for block in self.blocks])
        yield bytes([100 * len(_DIGIT.findall(sample)) // (len(sample) or 1) for sample in self.samples])
        yield bytes([min(sample.count(","), 20) for sample in self.samples])
        yield bytes([sample.isupper() + 2 * sample.istitle() for sample in self.samples])
        yield bytes([".?!:…".find(sample[-1:]) + 1 for sample in self.samples])
        yield bytes([100 * len(self.title_words.intersection(words)) // (len(words) or 1) for words in self.words])
        yield bytes([min(len(block.pieces), 30) for block in self.blocks])
        # How much of the block's vocabulary the rest of the page shares: teasers and notices are off its topic.
        terms = [{word for word in words if len(word) > 4} for words in self.words]
        spread = Counter(term for own in terms for term in own)
        topical = bytes([100 * sum([spread[term] > 2 for term in own]) // (len(own) or 1) for own in terms])
        yield topical
        yield from self.scopes.averages(topical)

    def _of_place(self) -> Iterator[bytes]:
        blocks, scopes = self.blocks, self.scopes
        count = len(blocks)
        yield bytes([HEADINGS.index(block.box.tag) + 1 if block.box.tag in HEADINGS else 0 for block in blocks])
        for tags in _TAG_GROUPS:
            yield bytes([block.box.tag in tags for block in blocks])
        landmarks: dict[Box | None, int] = {None: 0}
        for box in self.layout.boxes:
            landmarks[box] = landmarks[box.parent] | (box.tag in _LANDMARKS and 1 << _LANDMARKS.index(box.tag))
        inside = [landmarks[block.box] for block in blocks]
        for bit in range(len(_LANDMARKS)):
            yield bytes([flags >> bit & 1 for flags in inside])
        yield bytes([100 * number // count for number in range(count)])
        yield bytes([100 * before // scopes.reach[-1] for before in scopes.reach[:-1]])
        title = next((number for number, block in enumerate(blocks) if block.box.tag == "h1"), None)
        if title is None:
            yield from [bytes(count)] * 2
        else:
            yield bytes([128 + max(-100, min(100, number - title)) for number in range(count)])
            yield bytes(
                [1 + sum(boxes[n].start <= title < boxes[n].end for boxes in scopes.containers) for n in range(count)]
            )
        for spans in scopes.spans[:6]:
            yield _sizes(end - start for start, end in spans)
            yield _sizes(scopes.reach[end] - scopes.reach[start] for start, end in spans)
        for spans in (scopes.spans[0], scopes.spans[4]):
            yield bytes([100 * (number - start) // (end - start) for number, (start, end) in enumerate(spans)])
        alike, alike_text = Counter(scopes.paths), scopes.sum_by_path(scopes.weights)
        yield _sizes(alike[path] for path in scopes.paths)
        yield bytes([100 * alike_text[path] // scopes.reach[-1] for path in scopes.paths])
        yield _sizes([scopes.reach[-1]]) * count
        yield bytes([any(block.box.region == Role.POST for block in blocks)]) * count
        yield _sizes([sum(block.kind in (Kind.CODE, Kind.SIGNATURE) for block in blocks)]) * count

    def name_terms(self) -> list[frozenset[str]]:
        """For each block, the names of the elements round it; those of the nearest two again, marked with `^`."""
        inherited: dict[Box | None, frozenset[str]] = {None: frozenset()}
        for box in self.layout.boxes:
            inherited[box] = inherited[box.parent] | self.names[box]
        return [inherited[block.box].union(f"^{name}" for name in self._near_names(block)) for block in self.blocks]

    def _near_names(self, block: Block) -> frozenset[str]:
        return self.names[block.box] | self.names[block.box.parent or block.box]

    def name_scores(self, weights: Mapping[str, float]) -> list[float]:
        """The sum of `weights` over each block's `name_terms`, without building those."""
        inherited: dict[Box | None, tuple[frozenset[str], float]] = {None: (frozenset(), 0.0)}
        for box in self.layout.boxes:
            seen, score = inherited[box] = inherited[box.parent]
            if fresh := [name for name in self.names[box] - seen if name in weights]:
                inherited[box] = seen.union(fresh), score + sum([weights[name] for name in fresh])
        near: dict[frozenset[str], float] = {}
        scores = []
        for block in self.blocks:
            if (names := self._near_names(block)) not in near:
                near[names] = sum([weights.get(f"^{name}", 0) for name in names])
            scores.append(inherited[block.box][1] + near[names])
        return scores

    def of_vocabulary(self, name_weights: Mapping[str, float], word_weights: Mapping[str, float]) -> Iterator[bytes]:
        by_name = _score_bytes(self.name_scores(name_weights))
        by_word = _score_bytes(
            sum([word_weights.get(word, 0) for word in own]) / (len(own) or 1) ** 0.5 for own in map(set, self.words)
        )
        for column in (by_name, by_word):
            yield from (column, *_neighbours(column), *self.scopes.averages(column))
        # What a container or a section opens with, such as "Related posts", speaks for all of it.
        for spans in self.scopes.spans[:6]:
            yield bytes([by_word[start] for start, _ in spans])

    def of_verdicts(self, verdicts: bytes) -> Iterator[bytes]:
        """An earlier verdict on every block, in percent, seen from each block."""
        yield from (verdicts, *_neighbours(verdicts), *self.scopes.averages(verdicts), *self.scopes.shares(verdicts))
        yield bytes([verdicts[start] for start, _ in self.scopes.sections])
        accepted = [verdict > 60 and weight > 40 for verdict, weight in zip(verdicts, self.scopes.weights, strict=True)]
        yield _sizes(_distances(accepted))
        yield _sizes(_distances(accepted[::-1]))[::-1]
        total = sum(verdict * weight for verdict, weight in zip(verdicts, self.scopes.weights, strict=True))
        yield _sizes([total // 100]) * len(verdicts)

    def votes(self, xml: str) -> bytes:
        """How much of each block is in trafilatura's XML, in percent."""
        text = html.unescape(_XML_TAG.sub(" ", _XML_BLOCK_TAG.sub("\0", xml)))
        lines = [words_of(line) for line in text.split("\0")]
        whole_lines = {tuple(line) for line in lines if len(line) < 4}
        stream = [word for line in lines for word in line]
        # Hashes take a fraction of the memory of the phrases.
        phrases = set(map(hash, _phrases(stream)))
        return bytes(
            100 * sum([hash(phrase) in phrases for phrase in _phrases(words)]) // (len(words) - 2)
            if len(words) > 3
            else 100 * (bool(words) and tuple(words) in whole_lines)
            for words in self.words
        )


def _phrases(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    return zip(words, words[1:], words[2:], strict=False)


def _distances(flags: list[bool]) -> list[int]:
    """How many blocks back the last flagged one is."""
    return list(accumulate(flags[:-1], lambda distance, flag: 0 if flag else distance + 1, initial=1000))


def _names(boxes: list[Box]) -> dict[Box, frozenset[str]]:
    """The tag of each box, and the words in its class, id and ARIA role."""
    known: dict[str, frozenset[str]] = {}
    names = {boxes[0]: frozenset[str]()}
    for box in boxes[1:]:
        attr = box.element.attr
        written = f"{box.tag} {attr('id', '')} {attr('role', '')} {attr('itemprop', '')} {attr('class', '')}"[:200]
        if attr("aria-hidden") == "true":
            written += " ariahidden"
        if written not in known:
            known[written] = frozenset([f"<{box.tag}", *map(str.lower, _NAME_PART.findall(written, len(box.tag)))])
        names[box] = known[written]
    return names
