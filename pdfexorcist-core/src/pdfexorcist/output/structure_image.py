"""An image of the vote on a page's structure. It is drawn in a worker, so it imports no polars."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from pdfexorcist.document.rendering import render_page
from pdfexorcist.document.source import Source
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.hypothesis import PageStructure
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.structure_input import StructureInput

PANEL_LONG_SIDE_PIXELS = 1300
PANELS_PER_ROW = 3
MAX_HYPOTHESIS_PANELS = 14
_TITLE_BAR_PIXELS = 44
_GAP_PIXELS = 8
_CHOSEN, _REJECTED, _POSSIBLE_TABLE = (26, 127, 82), (40, 90, 200), (194, 38, 56)
_HEADER_FILL, _WITHHELD_FILL = (40, 90, 200, 45), (255, 170, 0, 110)


def render_structure_image(
    region: StructureInput, structure: PageStructure, source: Source | None
) -> bytes:
    """Return a PNG with a panel for the result, then one for each hypothesis in trace order.

    Header cells are blue, withheld cells orange, and possible tables have a red outline. Without
    `source`, the background is drawn from the words and rulings of the layout.
    """
    layout = region.layout
    scale = PANEL_LONG_SIDE_PIXELS / max(layout.width, layout.height, 1)
    if source:
        page = render_page(source, region.page, scale).pixels.convert("RGB")
    else:
        page = _draw_layout(layout, scale)
    result = page.copy()
    for grid in structure.grids:
        _draw_grid(result, grid, scale, _CHOSEN)
    for box in structure.possible_tables:
        ImageDraw.Draw(result).rectangle(_to_rectangle(box, scale), None, _POSSIBLE_TABLE, 4)
    panels = [(f"Page {region.page}: result", result)]
    for number, hypothesis in enumerate(structure.trace[:MAX_HYPOTHESIS_PANELS], 1):
        panel, grid = page.copy(), hypothesis.grid
        _draw_grid(panel, grid, scale, _CHOSEN if hypothesis.is_chosen else _REJECTED)
        verdict = "chosen" if hypothesis.is_chosen else "rejected"
        panels.append((f"{number}. {', '.join(grid.sources)}: {verdict}", panel))
    return _encode_mosaic(panels)


def _to_rectangle(box: Box, scale: float) -> tuple[float, float, float, float]:
    x0, top, x1, bottom = box.to_pixels(scale)
    return x0, top, max(x0, x1), max(top, bottom)


def _draw_layout(layout: Layout, scale: float) -> Image.Image:
    size = max(round(layout.width * scale), 1), max(round(layout.height * scale), 1)
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    for ruling in layout.rulings:
        draw.rectangle(_to_rectangle(ruling.box, scale), "black")
    fonts = {pixels: ImageFont.load_default(pixels) for pixels in range(4, 41)}
    for token in layout.tokens:
        x0, top, x1, bottom = rectangle = _to_rectangle(token.box, scale)
        draw.rectangle(rectangle, "#e4e4e4")
        if not token.turn:
            pixels = min(token.size * scale, 1.8 * (x1 - x0) / max(len(token.text), 1))
            font = fonts[min(max(round(pixels), min(fonts)), max(fonts))]
            draw.text((x0, (top + bottom) / 2), " ".join(token.text.split()), "black", font, "lm")
    return image


def _draw_grid(image: Image.Image, grid: Grid, scale: float, colour: tuple[int, ...]) -> None:
    draw = ImageDraw.Draw(image, "RGBA")
    for cell in grid.cells:
        fill = _HEADER_FILL if cell.row < grid.header_rows else None
        draw.rectangle(
            _to_rectangle(cell.box, scale), _WITHHELD_FILL if cell.ambiguity else fill, colour
        )
    draw.rectangle(_to_rectangle(grid.box, scale), None, colour, 3)


def _encode_mosaic(panels: list[tuple[str, Image.Image]]) -> bytes:
    width = panels[0][1].width + _GAP_PIXELS
    height = panels[0][1].height + _TITLE_BAR_PIXELS
    row_count = -(-len(panels) // PANELS_PER_ROW)
    size = width * min(len(panels), PANELS_PER_ROW), height * row_count
    mosaic, font = Image.new("RGB", size, "#d5dae2"), ImageFont.load_default(24)
    for index, (title, panel) in enumerate(panels):
        x, y = index % PANELS_PER_ROW * width, index // PANELS_PER_ROW * height
        mosaic.paste(panel, (x, y + _TITLE_BAR_PIXELS))
        ImageDraw.Draw(mosaic).text((x + 12, y + _TITLE_BAR_PIXELS / 2), title, "black", font, "lm")
    content = BytesIO()
    mosaic.save(content, "PNG", compress_level=3)
    return content.getvalue()
