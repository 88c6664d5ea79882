"""Merging of the glyph and ruling fragments that worn print or a light scan produces."""

from collections.abc import Sequence

from pdfexorcist.analysis.raster.lines import group_touching_boxes, make_centre_band
from pdfexorcist.model.geometry import Box, enclose_boxes


def merge_glyph_fragments(shape: Sequence[int], boxes: Sequence[Box], cap: float) -> list[Box]:
    """Merge vertically adjacent `boxes` whose union has the height of one letter."""
    cores = [
        make_centre_band(box, -0.25 * min(box.width, cap), box.height / 2 + 0.07 * cap)
        for box in boxes
    ]
    letters = []
    for group in group_touching_boxes(shape, cores, (), cell=1):
        parts = [boxes[i] for i in group]
        merged = enclose_boxes(parts) if len(parts) > 1 else parts[0]
        letters += [merged] if merged.height < 1.35 * cap else parts
    return letters


def extend_vertical_rulings(
    verticals: Sequence[Box], horizontals: Sequence[Box], boxes: Sequence[Box], cap: float
) -> list[Box]:
    """Extend each vertical ruling with a free end to the next ruling, unless text crosses it."""
    letters = [box for box in boxes if box.height > 0.5 * cap]
    merged = []
    for vertical in verticals:
        x = vertical.centre[0]
        crossing = [
            horizontal
            for horizontal in horizontals
            if horizontal.x0 - cap < x < horizontal.x1 + cap
        ]
        pieces = [other for other in verticals if abs(other.centre[0] - x) < 0.3 * cap]
        top_edge, bottom_edge = (
            any(abs(horizontal.centre[1] - y) < cap for horizontal in crossing)
            for y in (vertical.top, vertical.bottom)
        )
        if not (top_edge and bottom_edge) and sum(piece.height for piece in pieces) < 6 * cap:
            continue  # an isolated stroke, such as part of a stamp
        targets = crossing + pieces
        near = [box for box in letters if abs(box.centre[0] - x) < 5 * cap]
        top, bottom = vertical.top, vertical.bottom
        if not bottom_edge:
            target = min((box.top for box in targets if box.top > bottom), default=bottom)
            bottom = target if _is_column_gap(x, bottom, target, near, cap) else bottom
        if not top_edge:
            target = max((box.bottom for box in targets if box.bottom < top), default=top)
            top = target if _is_column_gap(x, target, top, near, cap) else top
        merged.append(vertical._replace(top=top, bottom=bottom))
    return _trim_outliers(_merge_overlapping(merged, cap), cap)


def remove_ruling_fragments(boxes: Sequence[Box], rulings: Sequence[Box], cap: float) -> list[Box]:
    """Return `boxes` without fragments of broken rulings, which engines read as 1 or a dash."""
    verticals = [
        Box(r.centre[0] - 0.25 * cap, r.top - 3 * cap, r.centre[0] + 0.25 * cap, r.bottom + 3 * cap)
        for r in rulings
        if r.height > 6 * cap
    ]
    horizontals = [
        make_centre_band(ruling, 8 * cap, 0.3 * cap)
        for ruling in rulings
        if ruling.width > 14 * cap
    ]

    def is_ruling_fragment(box: Box) -> bool:
        if box.width < 0.25 * cap and box.height > 2 * box.width:
            return any(
                vertical.contains(*box.centre) for vertical in verticals
            ) and not _is_inside_word(box, boxes, cap)
        flat = box.height < 0.35 * cap and box.width > 0.8 * cap
        return flat and any(horizontal.contains(*box.centre) for horizontal in horizontals)

    return [box for box in boxes if not is_ruling_fragment(box)]


def _is_inside_word(box: Box, boxes: Sequence[Box], cap: float) -> bool:
    """Whether it is inside a word, as an l in a heading across two columns is."""
    near = [
        p.centre[0]
        for p in boxes
        if p != box and make_centre_band(box, 0.2 * cap, 0.1 * cap).intersection_area(p)
    ]
    return bool(near) and min(near) < box.centre[0] < max(near)


def _trim_outliers(verticals: list[Box], cap: float) -> list[Box]:
    """Shorten a ruling that extends far past all others: it is a fold or the page's edge."""
    if len(verticals) < 5:
        return verticals
    top, bottom = (
        sorted(vertical.top for vertical in verticals)[1],
        sorted(vertical.bottom for vertical in verticals)[-2],
    )
    return [
        vertical._replace(
            top=top if vertical.top + 4 * cap < top < vertical.bottom else vertical.top,
            bottom=bottom if vertical.top < bottom < vertical.bottom - 4 * cap else vertical.bottom,
        )
        for vertical in verticals
    ]


def _is_column_gap(x: float, top: float, bottom: float, letters: Sequence[Box], cap: float) -> bool:
    """Whether text rows continue from `top` to `bottom`, and no letter crosses `x`."""
    beside = sorted(
        (box for box in letters if top < box.centre[1] < bottom), key=lambda box: box.top
    )
    reached = top
    for box in beside:
        if box.top - reached > 3 * cap or box.x0 + 0.15 * cap < x < box.x1 - 0.15 * cap:
            return False
        reached = max(reached, box.bottom)
    return bottom - reached < 3 * cap


def _merge_overlapping(verticals: Sequence[Box], cap: float) -> list[Box]:
    joined: list[Box] = []
    for vertical in sorted(verticals, key=lambda vertical: vertical.top):
        for i, above in enumerate(joined):
            if (
                abs(above.centre[0] - vertical.centre[0]) < 0.3 * cap
                and vertical.top <= above.bottom
            ):
                longer = max(above, vertical, key=lambda box: box.height)
                joined[i] = longer._replace(
                    top=above.top, bottom=max(above.bottom, vertical.bottom)
                )
                break
        else:
            joined.append(vertical)
    return joined
