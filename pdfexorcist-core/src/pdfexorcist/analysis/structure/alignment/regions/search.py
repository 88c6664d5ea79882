"""Candidate regions of a page, tested in order of confidence: frames, aligned text, suggestions."""

from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.inference import infer_grid
from pdfexorcist.analysis.structure.alignment.regions.charts import is_chart
from pdfexorcist.analysis.structure.alignment.regions.classification import is_table
from pdfexorcist.analysis.structure.alignment.regions.frames import Frame, find_frames
from pdfexorcist.analysis.structure.alignment.regions.growth import GrowingRegion, find_seed_lines
from pdfexorcist.analysis.structure.alignment.regions.splitting import merge_regions, split_region
from pdfexorcist.analysis.structure.alignment.regions.trimming import (
    find_adjacent_columns,
    trim_frame,
)
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, find_lines
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.geometry import Box, enclose_boxes

_MAX_RETRIED_PHRASES = 300  # a larger rejected region supplies no further seed lines


def find_table_regions(page: OrientedPage, prose: ProseDetector) -> list[GridBuilder]:
    """Return a builder for each table on `page`."""
    state = _RegionSearch(page, prose)
    frames = find_frames(page, prose)
    for frame in frames:
        state.try_frame(
            frame, [other.box for other in frames if not other.box.intersection_area(frame.box)]
        )
    state.try_aligned_text()
    return merge_regions(page, state.tables)


def _has_rows(phrases: list[Phrase]) -> bool:
    """Return whether a frame's `phrases` contain data rows, not only a header."""
    rows = [line for line in find_lines(phrases) if len(line.phrases) > 1]
    return len(rows) > 4 or any(line.number_count for line in rows[1:])


class _RegionSearch:
    def __init__(self, page: OrientedPage, prose: ProseDetector) -> None:
        self.page, self.prose = page, prose
        self.tables: list[GridBuilder] = []
        self.assigned: set[Phrase] = set()
        self.chart_phrases: set[Phrase] = set()

    def try_region(self, phrases: list[Phrase], box: Box, framed: bool) -> None:
        if 2 * sum(bool(phrase.words[0].turn) for phrase in phrases) > len(phrases):
            return  # handled by the pass for that text direction
        if 2 * len(self.chart_phrases.intersection(phrases)) > len(phrases):
            return
        for builder in split_region(self.page, infer_grid(self.page, phrases, box), framed):
            if is_chart(self.page, builder):
                self.chart_phrases.update(builder.phrases if framed else ())
            elif is_table(self.page, self.prose, builder, framed):
                self.assigned.update(builder.phrases)
                self.tables.append(builder)

    def try_frame(self, frame: Frame, other_frames: list[Box]) -> None:
        page, prose = self.page, self.prose
        phrases = page.find_phrases_in(frame.box.expand(1))
        if self.chart_phrases.issuperset(phrases) or not self.assigned.isdisjoint(phrases):
            return
        lines, box = trim_frame(page, find_lines(phrases), frame.box)
        if not lines:
            return
        nearby_frames = (
            page.find_phrases_in(o)
            for o in other_frames
            if o.top < box.bottom + 99 and o.bottom > box.top - 99
        )
        excluded = self.assigned.union(*(other for other in nearby_frames if _has_rows(other)))
        adjacent = find_adjacent_columns(page, prose, excluded, box, lines)
        lines = find_lines([phrase for line in lines for phrase in line.phrases] + adjacent)
        region = GrowingRegion(page, prose, excluded, lines, framed=True)
        if box.bottom == frame.box.bottom and not frame.has_vertical_rulings:
            region.grow_down(
                edge=None if region.is_only_header and frame.ruling_count < 3 else box.bottom
            )
        if box.top == frame.box.top and (
            not frame.has_vertical_rulings or region.starts_with_numbers
        ):
            region.grow_up(edge=box.top)
        if not frame.has_vertical_rulings:
            region.include_group_labels()
        self.try_region(region.phrases, enclose_boxes([box, region.box]), framed=True)

    def try_aligned_text(self) -> None:
        tested = set(self.chart_phrases)
        for seed in find_seed_lines(self.page, self.prose, self.assigned):
            if not self.assigned.isdisjoint(seed.phrases) or tested.issuperset(seed.phrases):
                continue
            region = GrowingRegion(self.page, self.prose, self.assigned, [seed])
            region.include_wrapped_label()
            region.grow_down()
            region.grow_up()
            region.include_group_labels()
            tested.update(region.phrases)
            if len(region.lines) > 1:
                phrases = [
                    p for p in self.page.find_phrases_in(region.box) if p not in self.assigned
                ]
                self.try_region(
                    phrases, enclose_boxes(phrase.box for phrase in phrases), framed=False
                )
                if len(phrases) > _MAX_RETRIED_PHRASES:
                    tested.update(phrases)
