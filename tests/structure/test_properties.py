"""Property tests for grid detection and geometry."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import SALES

from pdfexorcist.analysis.structure.finder import find_grids
from pdfexorcist.model.geometry import Box, PageFrame, UserBox
from pdfexorcist.model.layout import Fill, Layout, Ruling, Token

seeded = settings(derandomize=True, deadline=None, max_examples=150)
TEXTS = [
    "12",
    "3.5",
    "(7)",
    "1,204",
    "2020",
    "$",
    "%",
    "-",
    "North",
    "and",
    "Table",
    "1.",
    "•",
    "....",
]
points = st.integers(-500, 500)
boxes = st.builds(
    lambda x, y, w, h: Box(x, y, x + w, y + h),
    points,
    points,
    st.integers(0, 99),
    st.integers(0, 99),
)


@st.composite
def layouts(draw):
    """Tables with missing, shifted, overlapping and rotated cells, and random rulings and fills."""
    rng = draw(st.randoms(use_true_random=True))
    tokens, noise = [], rng.choice([0, 0.1, 0.4])
    for row in range(rng.randint(1, 12)):
        for col in range(6):
            for part in range(rng.choice([0, 1, 1, 1, 2])):
                text, is_noisy = rng.choice(TEXTS), rng.random() < noise
                size = rng.choice([4, 10, 22]) if is_noisy else 10
                x = 50 + 70 * col + 28 * part + is_noisy * rng.uniform(-40, 40)
                y = 50 + 14 * row + is_noisy * rng.uniform(-8, 8)
                box = Box(x, y, x + size / 2 * len(text), y + size)
                tokens.append(
                    Token(text, box, size, int(is_noisy and rng.random() < 0.2), is_noisy)
                )

    def sample_interval(start, step):
        return sorted(start + step * rng.randint(0, 12) for _ in "ab")

    rules, fills = [], []
    for _ in range(rng.choice([0, 4, 25])):
        (x0, x1), (top, bottom) = sample_interval(45, 35), sample_interval(48, 14)
        rules += [Ruling(Box(x0, top, x1, top + 0.5)), Ruling(Box(x0, top, x0 + 0.5, bottom))]
        fills += [Fill(Box(x0, top, x1, bottom), (200, 200, 200))] * (rng.random() < 0.1)
    # A regular table below the random one, so that every layout has a grid to check.
    for row, texts in enumerate(SALES):
        for col, text in enumerate(texts):
            x, y = 50 + 70 * col, 500 + 14 * row
            tokens.append(Token(text, Box(x, y, x + 5 * len(text), y + 10), 10))
    return Layout(
        width=600, height=700, tokens=tuple(tokens), rulings=tuple(rules), fills=tuple(fills)
    )


@seeded
@given(layouts(), st.booleans())
def test_cells_tile_their_grid_and_no_token_is_used_twice(layout, whole_page):
    grids = find_grids(layout, area=[Box(0, 0, 600, 700)] * whole_page)
    assert grids
    for grid in grids:
        positions = Counter(
            (cell.row + row_offset, cell.col + col_offset)
            for cell in grid.cells
            for row_offset in range(cell.row_span)
            for col_offset in range(cell.col_span)
        )
        assert positions == {(r, c): 1 for r in range(grid.n_rows) for c in range(grid.n_cols)}
    used = Counter(token for grid in grids for cell in grid.cells for token in cell.tokens)
    assert set(used.values()) == {1}
    if whole_page:
        assert {i for i, token in enumerate(layout.tokens) if token.text != "...."} <= set(used)


@seeded
@given(boxes, st.integers(-4, 4))
def test_opposite_rotation_restores_box(box, quarters):
    assert box.rotate(quarters).rotate(-quarters) == box
    assert box.rotate(quarters).area == box.area


@seeded
@given(boxes, st.sampled_from([0, 90, 180, 270]))
def test_crop_box_is_the_displayed_page(crop, rotation):
    frame = PageFrame(UserBox(*crop), rotation)
    size = (crop.height, crop.width) if rotation % 180 else (crop.width, crop.height)
    assert frame.to_box(frame.crop) == Box(0, 0, *size)
    top_left = {0: (0, 0), 90: (size[0], 0), 180: size, 270: (0, size[1])}[rotation]
    assert frame.to_point(frame.crop.left, frame.crop.top) == top_left
