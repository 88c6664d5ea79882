"""Alignment of an engine's words with cells: its own characters, split and spaced as on the page.

A word is matched to the glyphs under it, so an engine's word boundaries do not matter. A character
that matches no glyph stays in the reading, so a misreading still splits the vote.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

import numpy as np

from pdfexorcist.consensus.alignment.glyph_index import GlyphIndex
from pdfexorcist.model.bidi import RIGHT_TO_LEFT
from pdfexorcist.model.box_arrays import find_intersected_areas, get_centres, to_box_array
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import CellId
from pdfexorcist.model.parsed_page import SLANTED
from pdfexorcist.model.readings import Word
from pdfexorcist.model.text import REPLACEMENT_CHARACTER, has_unstable_order, to_matching_form

SEARCH_MARGINS_POINTS = (0.5, 2.0)
"""Tried in order. The last resort is half a character's width plus `EXTRA_MARGIN_POINTS`."""
EXTRA_MARGIN_POINTS = 3
MAX_CHARACTER_WIDTH_POINTS = 12
LINE_HEIGHT_EMS = 0.7
BASELINE_TOLERANCE_EMS = 0.1
# A file may mark its dot leaders as non-text, so that they are missing from the index.
_DOT_LEADER = re.compile(r"\.{3,}")
_MIRRORED_BRACKETS = dict(zip("()[]{}", ")(][}{", strict=True))


class _GlyphCharacter(NamedTuple):
    """One character of a glyph's matching form."""

    character: str
    token_index: int
    glyph_index: int
    character_index: int


def align_words(words: Sequence[Word], index: GlyphIndex) -> dict[CellId, str]:
    """Return the text that one engine's `words` give each cell."""
    boxes = to_box_array([word.box for word in words])
    regions = find_intersected_areas(boxes, index.regions)
    nearby = np.flatnonzero(regions >= 0)
    texts = [to_matching_form(words[position].text) for position in nearby.tolist()]
    tokens = index.find_tokens(texts, get_centres(boxes[nearby]))
    state = _AlignmentState(index, set(tokens[tokens >= 0].tolist()))
    for inexact in np.flatnonzero(tokens < 0).tolist():
        if text := texts[inexact]:
            position = int(nearby[inexact])
            state.align_characters(text, words[position].box, index.regions[regions[position]])
    return state.build_cell_texts()


class _AlignmentState:
    """The tokens and glyphs that one engine's words have matched so far."""

    def __init__(self, index: GlyphIndex, exact_tokens: set[int]) -> None:
        self.index, self.exact_tokens = index, exact_tokens
        # By token index: the glyph index and character index of each match.
        self.matched_characters: dict[int, set[tuple[int, int]]] = {}
        # By token index, then by the index of the glyph that the insertion precedes.
        self.insertions: dict[int, dict[int, str]] = {}
        self.stray_texts: dict[CellId, str] = {}

    def align_characters(self, text: str, box: Box, region: Box) -> None:
        """Match a word that equals no token, character by character."""
        candidates = self._find_candidates(text, box, region)
        matches = self._match_characters(text, candidates)
        for match in matches.values():
            if not self.index.get_token(match.token_index).is_hidden:
                matched = self.matched_characters.setdefault(match.token_index, set())
                matched.add((match.glyph_index, match.character_index))
        if len(matches) < len(text):
            self._insert_unmatched(text, box, matches, candidates)

    def build_cell_texts(self) -> dict[CellId, str]:
        texts = dict(self.index.cell_texts)
        inexact = (self.index.cells_by_token.keys() - self.exact_tokens) | self.insertions.keys()
        for cell_id, members in self.index.tokens_by_cell.items() if inexact else ():
            if inexact.isdisjoint(members):
                continue
            parts = zip(self.index.spaces_by_cell[cell_id], members, strict=True)
            text = "".join(" " * space + self._build_token_text(token) for space, token in parts)
            texts[cell_id] = " ".join(text.split())
            if not texts[cell_id]:
                del texts[cell_id]
        for cell_id, stray_text in self.stray_texts.items():
            texts[cell_id] = f"{texts.get(cell_id, '')} {stray_text}".strip()
        return texts

    def _is_available(self, candidate: _GlyphCharacter) -> bool:
        """Whether it is visible, is no watermark, and has not been matched by another word."""
        _, token_index, glyph_index, character_index = candidate
        return not (
            self._is_hidden_or_watermark(candidate)
            or token_index in self.exact_tokens
            or (glyph_index, character_index) in self.matched_characters.get(token_index, ())
        )

    def _find_candidates(self, text: str, box: Box, region: Box) -> list[_GlyphCharacter]:
        """Return the glyph characters in `box`, expanded as necessary, in reading order."""
        get_token = self.index.get_token
        required = set(text)
        character_width = min(max(box.width, box.height) / len(text), MAX_CHARACTER_WIDTH_POINTS)
        for margin in (*SEARCH_MARGINS_POINTS, character_width / 2 + EXTRA_MARGIN_POINTS):
            x0, top, x1, bottom = box.expand(margin)
            window = Box(x0, max(top, region.top), x1, min(bottom, region.bottom))
            candidates = [
                _GlyphCharacter(character, token_index, glyph_index, character_index)
                for token_index, glyph_index in self.index.find_glyphs(window)
                for character_index, character in enumerate(
                    get_token(token_index).glyphs[glyph_index][0]
                )
            ]
            if len(candidates) >= len(text) and required <= {c.character for c in candidates}:
                break
        x, y = box.centre

        def get_sort_key(candidate: _GlyphCharacter) -> tuple[float, ...]:
            token = get_token(candidate.token_index)
            advance = (token.x, token.y, -token.x, -token.y)[token.turn]
            line_offset = abs(token.x - x if token.turn % 2 else token.y - y)
            # A tall box covers other lines too, and they sort last.
            return line_offset // max(LINE_HEIGHT_EMS * token.size, 1), advance, *candidate[1:]

        return sorted(candidates, key=get_sort_key)

    def _match_characters(
        self, text: str, candidates: list[_GlyphCharacter]
    ) -> dict[int, _GlyphCharacter]:
        """Map each index of `text` that has a match to its glyph character."""
        available = [candidate for candidate in candidates if self._is_available(candidate)]
        glyph_text = "".join([candidate.character for candidate in available])
        if (start := glyph_text.find(text)) >= 0:
            return dict(enumerate(available[start : start + len(text)]))
        matches: dict[int, _GlyphCharacter] = {}
        for i, j, size in SequenceMatcher(None, text, glyph_text, False).get_matching_blocks():
            matches.update(zip(range(i, i + size), available[j : j + size], strict=True))
        in_order = set(matches.values())
        remaining = [candidate for candidate in available if candidate not in in_order]
        unavailable = [candidate for candidate in candidates if not self._is_available(candidate)]
        # Engines reorder overprinted and bidirectional text.
        is_overprinted = any(map(self._is_hidden_or_watermark, unavailable))
        is_bidirectional = any(map(has_unstable_order, text))
        for i, character in enumerate(text):
            if i not in matches:
                any_order = is_overprinted or (is_bidirectional and not character.isdigit())
                movable = (c for c in remaining if any_order or self._is_off_baseline(c, in_order))
                equal = (c for c in chain(movable, unavailable) if c.character == character)
                mirrored = (
                    c
                    for c in remaining
                    if c.character == _MIRRORED_BRACKETS.get(character)
                    and self._is_right_to_left(c)
                )
                if match := next(chain(mirrored, equal), None):
                    (remaining if match in remaining else unavailable).remove(match)
                    matches[i] = match
        return matches

    def _is_right_to_left(self, candidate: _GlyphCharacter) -> bool:
        """Whether its cell has right-to-left text, in which only some engines mirror brackets."""
        cell_id = self.index.get_token(candidate.token_index).cell_id
        return bool(cell_id and RIGHT_TO_LEFT.search(self.index.cell_texts[cell_id]))

    def _is_hidden_or_watermark(self, candidate: _GlyphCharacter) -> bool:
        token = self.index.get_token(candidate.token_index)
        return token.is_hidden or token.turn == SLANTED

    def _is_off_baseline(self, candidate: _GlyphCharacter, others: set[_GlyphCharacter]) -> bool:
        """Whether none of `others` is on its baseline in its token, so that its order is free."""
        token = self.index.get_token(candidate.token_index)
        levels = [x if token.turn % 2 else y for _, _, x, y in token.glyphs]
        tolerance = BASELINE_TOLERANCE_EMS * token.size
        return not any(
            abs(levels[other.glyph_index] - levels[candidate.glyph_index]) < tolerance
            for other in others
            if other.token_index == candidate.token_index
        )

    def _insert_unmatched(
        self,
        text: str,
        box: Box,
        matches: dict[int, _GlyphCharacter],
        candidates: list[_GlyphCharacter],
    ) -> None:
        """Keep the characters without a glyph, except dot leaders and possible hidden text."""
        hidden = {c for c in candidates if self.index.get_token(c.token_index).is_hidden}
        unmatched = "".join(" " if i in matches else character for i, character in enumerate(text))
        unmatched = _DOT_LEADER.sub(lambda run: " " * len(run[0]), unmatched)
        indexes = [i for i, character in enumerate(unmatched) if character != " "]
        anchors = {i: c for i, c in sorted(matches.items()) if not self._is_hidden_or_watermark(c)}
        for i in indexes[len(hidden.difference(matches.values())) :]:
            x = box.x0 + box.width * (i + 0.5) / len(text)
            cell_id = self.index.find_cell(x, box.centre[1])
            before = [(anchor, 1) for at, anchor in anchors.items() if at < i][-1:]
            after = [(anchor, 0) for at, anchor in anchors.items() if at > i][:1]
            # A word without any match is inserted at the glyphs that it misreads.
            misread = [
                (c, 0) for c in candidates if self._is_available(c) and self._is_in_cell(c, cell_id)
            ]
            character = REPLACEMENT_CHARACTER if hidden else text[i]
            self._insert_character(character, before + after or misread[:1], cell_id)

    def _is_in_cell(self, candidate: _GlyphCharacter, cell_id: CellId | None) -> bool:
        return self.index.get_token(candidate.token_index).cell_id == cell_id

    def _insert_character(
        self, character: str, neighbours: list[tuple[_GlyphCharacter, int]], cell_id: CellId | None
    ) -> None:
        """Insert it at one of `neighbours`, each with an offset of 0 or 1, or else in the cell."""
        if neighbours:
            neighbour, offset = max(neighbours, key=lambda n: self._is_in_cell(n[0], cell_id))
            insertions = self.insertions.setdefault(neighbour.token_index, {})
            glyph_index = neighbour.glyph_index + offset
            insertions[glyph_index] = insertions.get(glyph_index, "") + character
        elif cell_id is not None:
            self.stray_texts[cell_id] = self.stray_texts.get(cell_id, "") + character

    def _build_token_text(self, token_index: int) -> str:
        matched = self.matched_characters.get(token_index, set())
        insertions = self.insertions.get(token_index, {})
        glyphs = self.index.get_token(token_index).glyphs
        is_exact = token_index in self.exact_tokens
        text = ""
        for glyph_index, (characters, glyph_text, _, _) in enumerate(glyphs):
            read = [char for i, char in enumerate(characters) if (glyph_index, i) in matched]
            is_complete = is_exact or (len(read) == len(characters) and bool(matched))
            text += insertions.get(glyph_index, "") + (glyph_text if is_complete else "".join(read))
        return text + insertions.get(len(glyphs), "")
