"""Small PDFs with known contents, for tests."""

from contextlib import contextmanager

from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 612, 792

SALES = [
    ["Region", "2023", "2024", "2025"],
    ["North", "1,204", "1,310", "1,422"],
    ["South", "987", "1,015", "966"],
    ["East", "2,450", "2,398", "2,511"],
    ["West", "356", "401", "478"],
    ["Total", "4,997", "5,124", "5,377"],
]


@contextmanager
def create_pdf(path, size=(WIDTH, HEIGHT), **options):
    """Yield a reportlab canvas that is saved to `path` on exit."""
    canvas = Canvas(str(path), pagesize=size, invariant=True, **options)
    yield canvas
    canvas.save()


def draw_table(
    canvas,
    rows,
    *,
    left=72,
    top=700,
    widths=None,
    pitch=18,
    rules="grid",
    font="Helvetica",
    size=10,
):
    """Draw `rows` in user space, with the first column left-aligned and the rest right-aligned.

    `rules` is "grid", "booktabs" or "none". Returns {(row, col): (anchor x, baseline)}.
    """
    widths = widths or [120] + [70] * (len(rows[0]) - 1)
    xs = [left + sum(widths[:i]) for i in range(len(widths) + 1)]
    ys = [top - pitch * i for i in range(len(rows) + 1)]
    canvas.setFont(font, size)
    anchors = {}
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            x = xs[c + 1] - 4 if c else xs[c] + 4
            anchors[r, c] = x, ys[r + 1] + (pitch - 0.7 * size) / 2
            (canvas.drawRightString if c else canvas.drawString)(*anchors[r, c], text)
    canvas.setLineWidth(0.5)
    if rules == "grid":
        canvas.grid(xs, ys)
    elif rules == "booktabs":
        for y in (ys[0], ys[1], ys[-1]):
            canvas.line(xs[0], y, xs[-1], y)
    return anchors


def write_table_pdf(path, rows=SALES, **style):
    with create_pdf(path) as canvas:
        draw_table(canvas, rows, **style)
    return path
