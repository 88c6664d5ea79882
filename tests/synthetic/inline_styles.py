"""Bold words, links and highlights inside the text of a finished page."""

from .drawing import CJK_FAMILIES, Run

HIGHLIGHT_COLOR = (1.0, 0.95, 0.5)


def embolden_run(run):
    """Make `run` bold without changing its width."""
    bold = run.font.derive_font(is_bold=True)
    ratio = run.font.measure_text(run.text) / bold.measure_text(run.text)
    run.font = bold.derive_font(horizontal_scale=bold.horizontal_scale * ratio)


def split_run(rng, run):
    """Return `run` as up to three runs, and the one that is a random span of its words."""
    words = run.text.split(" ")
    start = rng.choice([0, rng.randrange(len(words))])
    end = min(len(words), start + rng.randint(1, 4))
    runs = [
        Run(
            run.x + run.font.measure_text(" ".join([*words[:first], ""])),
            run.baseline,
            " ".join(words[first:last]),
            run.font,
        )
        for first, last in ((0, start), (start, end), (end, len(words)))
    ]
    return [part for part in runs if part.text], runs[1]


def add_inline_styles(rng, page):
    rate, kinds = rng.uniform(0.03, 0.2), rng.choose_from("bold|bold|link|bold,link|highlight")
    runs = []
    for run in page.runs:
        is_prose = run.text.count(" ") > 1 and "  " not in run.text and run.text[0].isalpha()
        is_plain = not run.is_rotated and run.font.family not in CJK_FAMILIES
        if not (is_prose and is_plain and rng.flip_coin(rate)):
            runs.append(run)
            continue
        parts, span = split_run(rng, run)
        runs += parts
        kind, (x0, top, x1, bottom) = rng.choice(kinds.split(",")), span.box
        if kind == "bold" and span.text:
            embolden_run(span)
        elif kind == "link":
            page.add_line(x0, bottom - 0.5, x1, bottom - 0.5)
        elif kind == "highlight":
            page.add_rectangle(x0, top, x1, bottom, HIGHLIGHT_COLOR)
    page.runs = runs
