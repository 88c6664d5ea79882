"""The typography and the size limits that the elements of one page share."""

from .drawing import BLACK, Font
from .lexicon import Lexicon


class Theme:
    """The typography of one page, and the table style that its tables may share."""

    def __init__(self, rng, genre):
        self.rng, self.genre = rng, genre
        self.is_line_printer = genre == "line_printer"
        language = rng.choose_weighted(english=74, romance=12, germanic=7, chinese=4, korean=3)
        self.lexicon = Lexicon(rng, "english" if self.is_line_printer else language)
        size = {"slide": (11, 20), "sheet": (6, 11), "panels": (6, 9), "article": (8, 10.5),
                "dense": (4.8, 7), "arrangement": (7, 11)}  # fmt: skip
        family = rng.choose_weighted(sans=6, serif=8 if genre == "article" else 3.5, mono=0.2)
        self.font = Font(
            family, rng.uniform(*size.get(genre, (8, 12))),
            horizontal_scale=rng.choice([1, 1, rng.uniform(0.8, 1.15)]),
            character_spacing_em=rng.choice([0, 0, 0, rng.uniform(-0.015, 0.03)]),
            word_spacing_em=rng.choice([0, 0, rng.uniform(-0.04, 0.1)]),
        )  # fmt: skip
        if self.is_line_printer:
            self.font = Font("mono", rng.uniform(6.5, 10))
        elif self.lexicon.is_cjk:
            self.font = Font(language, self.font.size)
        self.accent = BLACK if rng.flip_coin(0.65) else rng.sample_color(0.2, 0.45)
        self.caption_font = self.font.derive_font(rng.uniform(0.85, 1.05), is_bold=rng.flip_coin())
        self.alignment = "justify" if rng.flip_coin(0.8 if genre == "article" else 0.35) else "left"
        self.leading_em = rng.choice([rng.uniform(1.1, 1.3), rng.uniform(1.1, 1.6)])
        self.first_indent = rng.choice([0, 0, 1.5]) * self.font.size
        self.can_hyphenate = rng.flip_coin(0.4) and not self.lexicon.is_cjk
        self.number_rate = rng.choice([0.01, 0.04, 0.04, 0.15])
        self.block_gap = self.font.size * rng.uniform(0.3, 1.5)
        self.caption_kind = rng.choose_weighted(numbered=5, heading=3, below=1, none=2)
        self.repeats_tables = rng.flip_coin(0.8 if genre == "panels" else 0.5)
        self.table_genre = "transactions" if genre == "invoice" else None
        if genre in ("article", "crop") and rng.flip_coin(0.55):
            self.table_genre = "science"
        self.caption_decoration = rng.choose_weighted(none=14, rule=2, band=1.5, frame=1.8)
        self.caption_fill = rng.sample_color(0.7, 0.92)
        if genre == "hard":
            self.font = self.font.derive_font(0.85)
            self.caption_font = self.font.derive_font(is_bold=rng.flip_coin())
            self.caption_kind = rng.choose_weighted(heading=5, numbered=1)
            self.block_gap = self.font.size * rng.uniform(0, 1.2)
        self.special_table_rate = {"hard": 1, "dense": 1, "line_printer": 0, "invoice": 0}.get(
            genre, 0.12
        )
        self.previous_table = None
        self.table_count = 0
        # Limits that keep a page small, so that a larger share of its words is hard to classify.
        self.remaining_run_count = rng.sample_count(110, 330)
        self.max_cell_count = rng.sample_count(*(400, 1500) if rng.flip_coin(0.05) else (50, 200))
        if genre == "dense":
            self.max_cell_count = rng.sample_count(180, 700)
