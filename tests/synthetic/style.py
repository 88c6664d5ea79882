"""The visual style of a table. Lengths that end in `_em` are multiples of the font size."""

from .drawing import BLACK, WHITE

# Weights of the ruling schemes, by genre.
DEFAULT_SCHEMES = {
    "grid": 24, "booktabs": 13, "rows": 12, "header": 9, "none": 11, "columns": 6, "frame": 4,
    "tiles": 6, "zebra": 5, "accounting": 2, "latex": 3,
}  # fmt: skip
SCHEME_OVERRIDES = {
    "science": {"booktabs": 55, "latex": 25, "grid": 22},
    "regression": {"booktabs": 80},
    "worksheet": dict.fromkeys(DEFAULT_SCHEMES, 0) | {"grid": 10, "tiles": 1},
    "finance": {"accounting": 60, "rows": 20, "grid": 15},
    "contest": {"none": 30, "header": 20},
    "transactions": {"header": 30, "columns": 20, "rows": 20},
    "prose": {"grid": 42, "rows": 20, "none": 3, "accounting": 0},
    "key_value": {"grid": 50, "rows": 25, "none": 0, "header": 0, "accounting": 0, "frame": 0,
                  "booktabs": 10, "columns": 2, "latex": 12},
}  # fmt: skip


class Style:
    def __init__(self, rng, genre, font, is_line_printer=False, schemes=""):
        self.font = font
        self.is_line_printer = is_line_printer
        self.scheme = rng.choose_weighted(**DEFAULT_SCHEMES | SCHEME_OVERRIDES.get(genre, {}))
        if is_line_printer:
            self.scheme = rng.choose_weighted(none=3, header=5, booktabs=2, columns=2, grid=0.5)
        if schemes:
            self.scheme = rng.choose_from(schemes)
        self.is_closed = self.scheme in ("grid", "tiles")
        self.separates_rows = self.is_closed or self.scheme in ("rows", "zebra")
        self.sample_spacing(rng, genre)
        self.sample_alignment(rng, genre)
        self.sample_decoration(rng, genre)
        self.sample_typography(rng)
        line_weight = 70 if genre == "transactions" else 26
        self.order = rng.choose_weighted(cells=66, lines=line_weight,
                                         columns=4, stub_first=3, bands=3,
                                         shuffled=2)  # fmt: skip
        if is_line_printer:
            self.reduce_to_characters(rng)

    def sample_spacing(self, rng, genre):
        self.leading_em = rng.uniform(1.08, 1.3) if rng.flip_coin(0.88) else rng.uniform(1.3, 1.8)
        self.row_gap_em = rng.choice([0, rng.uniform(0, 0.3), rng.uniform(0.1, 0.6),
                                      rng.sample_log_uniform(0.25, 1.8)])  # fmt: skip
        if genre in ("prose", "key_value") and not self.separates_rows and rng.flip_coin(0.8):
            self.row_gap_em = rng.uniform(0.3, 1.3)
        self.column_gap_em = rng.sample_log_uniform(0.35 if self.is_closed else 0.55, 2.4)
        if rng.flip_coin(0.15):
            self.column_gap_em = rng.uniform(0.28, 0.6)
        if genre == "transactions" and rng.flip_coin():
            self.row_gap_em = 0
        self.header_padding_em = rng.choice([0, rng.uniform(0, 0.5), rng.uniform(0, 1.2)])
        self.group_gap_em = rng.choice([0, 0, 0, rng.uniform(0.2, 0.8), self.leading_em])
        self.indent_em = rng.choice([0, rng.uniform(0.5, 1.2), rng.uniform(0.5, 2.2)])
        self.hanging_indent_em = 0 if self.is_closed else rng.choice([0, 0, rng.uniform(0.4, 1.5)])
        self.paragraph_gap_em = rng.choice([0, 0, 0.4, 1.1]) if self.separates_rows else 0
        self.stretch = rng.choose_weighted(none=3, even=3, stub=6 if genre == "finance" else 1.5,
                                           proportional=2, random=1.5)  # fmt: skip
        self.has_equal_columns = rng.flip_coin(0.45)
        self.wrap_width_em = rng.sample_log_uniform(9, 60)
        self.header_width_em = rng.sample_log_uniform(3, 22)
        self.jitter_em = rng.choice([0] * 6 + [0.03, 0.09])
        # Fractions of the gaps that lie above, and to the left of, the text of a cell.
        self.top_gap_share = rng.choice([0.5, rng.uniform(0.1, 0.9)])
        self.left_gap_share = rng.choice([0.5, 0.5, rng.uniform(0.25, 0.75)])
        self.has_tight_header = rng.flip_coin(0.25)
        self.breaks_words = self.is_closed and rng.flip_coin(0.07)
        self.can_hyphenate = rng.flip_coin(0.15) and self.font.family in ("sans", "serif")
        self.has_interlocking_columns = rng.flip_coin(0.15)
        self.header_offset_em = rng.uniform(-1.5, 1.5) * (
            not self.is_closed and rng.flip_coin(0.12)
        )
        self.header_gap_em = rng.uniform(0.3, 2) * rng.flip_coin(0.03 if self.is_closed else 0.12)
        if rng.flip_coin(0.05):
            self.group_gap_em = rng.uniform(1.5, 3)
        self.has_uneven_rows = self.is_closed and rng.flip_coin(0.12)

    def sample_alignment(self, rng, genre):
        self.number_alignment = rng.choose_weighted(right=4, center=3, left=1, decimal=1, digits=1)
        if genre == "finance":
            self.number_alignment = rng.choose_weighted(right=4, digits=6, center=0.4)
        elif genre == "science":
            self.number_alignment = rng.choose_weighted(right=1, center=5, left=3, decimal=1.5)
        self.number_inset = rng.choice([0, 0, 0, 0.5, rng.uniform(0, 0.5)])
        self.text_alignment = rng.choose_weighted(left=14, center=3, justify=1.2, mixed=2)
        self.stub_alignment = rng.choose_weighted(left=18, center=3, right=0.5)
        self.header_alignment = rng.choose_weighted(body=5, center=4.5, left=1)
        self.span_alignment = rng.choose_weighted(center=8, left=2.5, right=0.5)
        self.section_alignment = rng.choose_weighted(
            left=6, center=6 if genre == "key_value" else 1.3
        )
        # Vertical alignments are fractions of the free height above the text.
        middle_weight = 4 if self.separates_rows else 1.5 * (self.row_gap_em > 0.25)
        bottom_weight = 6 if genre == "finance" else 0.2 if genre == "prose" else 1.3
        self.body_valign = rng.choices([0, 0.5, 1], [5, middle_weight, bottom_weight])[0]
        self.header_valign = rng.choice([0, 0.5, 0.5, 1, 1])
        self.group_valign = rng.choice([0, 0.5])
        self.has_mixed_valign = self.is_closed and rng.flip_coin(0.15)
        stagger_rate = {"prose": 0, "key_value": 0, "transactions": 0.4}.get(genre, 0.15)
        is_staggered = rng.flip_coin(stagger_rate)
        if is_staggered and genre == "transactions":
            self.body_valign = 0
        self.number_valign = rng.choice([0, 0.5, 1, 1]) if is_staggered else self.body_valign
        self.stub_heading_valign = rng.choice([self.header_valign] * 3 + [0, 0.5, 1])
        self.aligns_value_parts = rng.flip_coin(0.2)
        self.has_right_aligned_totals = rng.flip_coin(0.1)
        self.has_flush_minus = genre == "finance" and rng.flip_coin(0.3 if self.is_closed else 0.08)
        if self.has_flush_minus:
            self.number_alignment, self.number_inset = "right", 0
        self.is_mirrored = rng.flip_coin(0.015)

    def sample_decoration(self, rng, genre):
        self.line_width = rng.choice([0.25, 0.4, 0.5, 0.5, 0.75, 1.0])
        self.outer_line_width = self.line_width * rng.choice([1, 1, 2])
        self.line_color = BLACK if rng.flip_coin(0.65) else rng.sample_color(0.3, 0.8)
        self.line_form = rng.choose_weighted(line=5, rectangle=4, dashed=0.3)
        self.has_segments = rng.flip_coin(0.4)
        self.has_side_rules = rng.flip_coin(0.8)
        self.has_double_rules = rng.flip_coin(0.12)
        self.has_span_rules = rng.flip_coin(0.3 if self.scheme == "none" else 0.6)
        self.has_group_rules = rng.flip_coin(0.7 if self.scheme == "latex" else 0.3)
        self.has_column_underlines = self.scheme == "accounting" and rng.flip_coin(0.65)
        header_grid_rate = 0.35 if genre == "election" else 0.05
        self.has_header_grid = rng.flip_coin(0.75 if self.scheme == "columns" else header_grid_rate)
        self.merges_sections = rng.flip_coin(0.7)
        self.merges_groups = rng.flip_coin(0.85)
        self.merges_header_rows = not self.is_closed or rng.flip_coin(0.8)
        self.has_title_row = rng.flip_coin(0.13 if self.is_closed else 0.04 * self.separates_rows)
        self.title_scale = rng.choice([1, 1, rng.uniform(1, 1.7)])
        self.has_note_row = self.scheme in ("grid", "frame") and rng.flip_coin(0.09)
        is_plain = self.scheme in ("booktabs", "latex", "accounting", "none")
        is_filled = self.scheme == "tiles" or rng.flip_coin(0.15 if is_plain else 0.5)
        self.has_dark_header = is_filled and rng.flip_coin(0.45)
        lightness = (0.15, 0.4) if self.has_dark_header else (0.7, 0.92)
        self.header_fill = rng.sample_color(*lightness) if is_filled else None
        self.body_fill = rng.sample_color(0.82, 0.96)
        self.shading = rng.choose_weighted(none=14, zebra=2.5, sections=2, stub=1, cells=0.8, all=1)
        if self.scheme in ("tiles", "zebra"):
            self.shading = "zebra" if self.scheme == "zebra" or rng.flip_coin() else "all"
        self.fill_unit = rng.choose_weighted(row=3, cell=4, line=2)
        if self.scheme == "tiles":
            self.line_color = WHITE
        self.has_leaders = not self.separates_rows and rng.flip_coin(
            0.15 if genre in ("finance", "contest", "statistics") else 0
        )
        self.has_data_bars = rng.flip_coin(0.015)
        self.icon_kind = rng.choose_weighted(none=40, path=1.5, image=1)

    def sample_typography(self, rng):
        self.has_bold_header = rng.flip_coin(0.58)
        self.header_scale = rng.choice([1] * 6 + [0.85, 0.92, 1.1, 1.2])
        self.section_emphasis = rng.choose_weighted(bold=5, italic=1.5, plain=3, underline=0.7)
        self.has_bold_totals = rng.flip_coin(0.6)
        self.has_bold_stub = rng.flip_coin(0.13)
        self.has_underlined_header = not self.is_closed and rng.flip_coin(0.06)
        self.emphasis_rate = rng.choice([0] * 6 + [0.06, 0.15])
        self.has_mixed_fonts = rng.flip_coin(0.1)
        self.has_stacked_errors = False
        self.script_gap_em = rng.choice([0, 0, 0.17])
        self.rotated_heading_rise = rng.choice([0, 0, 1, 2])  # Bottom, middle or top alignment.
        self.underline_rate = rng.choice([0] * 12 + [0.12])
        self.has_rotated_groups = rng.flip_coin(0.12)
        self.has_bold_first_lines = rng.flip_coin(0.06)

    def remove_header_emphasis(self):
        self.has_bold_header = self.has_dark_header = self.has_underlined_header = False
        self.header_fill, self.header_scale, self.header_padding_em = None, 1, 0

    def reduce_to_characters(self, rng):
        """Restrict the style to what a character printer can draw."""
        pitch_em = 0.6 * self.font.horizontal_scale
        gaps = [3] if self.scheme in ("columns", "grid") else [1, 1, 1, 2, 2, 3, 5]
        self.column_gap_em = pitch_em * rng.choice(gaps)
        self.row_gap_em = self.leading_em * (self.scheme != "grid" and rng.flip_coin(0.1))
        self.group_gap_em = self.leading_em * rng.randint(0, 1)
        self.header_padding_em = self.jitter_em = self.paragraph_gap_em = self.emphasis_rate = 0
        self.header_scale, self.header_valign, self.body_valign, self.group_valign = 1, 1, 0, 0
        self.header_fill, self.shading, self.section_emphasis = None, "none", "plain"
        self.has_dark_header = self.has_bold_header = self.has_bold_totals = False
        self.has_bold_stub = self.has_underlined_header = self.has_uneven_rows = False
        self.has_mixed_valign = self.has_data_bars = self.has_header_grid = False
        self.has_column_underlines = self.scheme == "header" and rng.flip_coin(0.6)
        self.text_alignment, self.order = "left", "lines"
        self.stretch = self.stretch if rng.flip_coin(0.4) else "none"
        self.top_gap_share, self.left_gap_share, self.stub_heading_valign = 0.5, 0.5, 1
        self.number_valign = round(self.number_valign)
        self.has_tight_header = self.has_mixed_fonts = self.has_bold_first_lines = False
        self.breaks_words = self.aligns_value_parts = False
        self.header_offset_em, self.icon_kind = pitch_em * round(self.header_offset_em), "none"
        self.has_interlocking_columns, self.title_scale = False, 1
        self.has_rotated_groups, self.underline_rate = False, 0
        self.header_gap_em = self.leading_em * rng.flip_coin(0.3)
