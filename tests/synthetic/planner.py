"""Sampling of columns, header levels and row structure, shared by the genres."""

from itertools import cycle

from .content import Column, Plan
from .values import (
    make_number_factory,
    make_text_factory,
    sample_number_locale,
)

WRAPPING_KINDS = (
    "label", "long_label", "sentence", "bullets", "lines", "person", "citation", "enumerated",
    "enumeration", "category",
)  # fmt: skip


class Planner:
    """Samples the columns of one table, with a shared number locale and letter case."""

    def __init__(self, lexicon, capacity):
        self.lexicon = lexicon
        self.rng = rng = lexicon.rng
        self.capacity = max(2, capacity)
        self.locale = sample_number_locale(rng)
        self.case = rng.choose_weighted(sentence=6, title=3, upper=1.8, lower=0.4)
        self.heading_case = rng.choice([self.case, self.case, "title", "sentence", "upper"])
        self.heading_word_count = rng.choice([1, 2, 2, 3, 3, 4, 6, 9])
        self.stacks_values = rng.flip_coin(0.2)
        self.word_rate = rng.choice([0] * 9 + [0.05, 0.2])

    def make_heading(self):
        return self.lexicon.make_label(self.heading_word_count, self.heading_case)

    def make_text_column(self, kinds, empty_rate=0.0):
        kind = self.rng.choose_from(kinds)
        factory = make_text_factory(self.lexicon, kind, self.case)
        heading = self.lexicon.make_label(min(3, self.heading_word_count), self.heading_case)
        if kind == "index":
            heading = self.rng.choose_from("No.|#|Item|S. No|ID|Rank|Nr.")
        return Column(factory, heading, False, kind in WRAPPING_KINDS, empty_rate)

    def make_number_column(self, kinds, empty_rate=0.0, heading=None):
        rng, kind = self.rng, self.rng.choose_from(kinds)
        make_number = make_number_factory(rng, self.locale, kind)
        is_stacked = self.stacks_values and kind in ("estimate", "deviation", "count_percent")

        is_statistic = self.stacks_values and kind == "p_value"

        def make_value():
            if rng.random() < self.word_rate:
                return rng.choose_from("Ref.|NS|None|n.d.|Not reported|Yes|No data|TBD|1 (ref)")
            if is_statistic:
                return f"F = {rng.uniform(0, 9):.2f}\np = {rng.random():.3f}"
            return make_number().replace(" (", "\n(") if is_stacked else make_number()

        heading = self.make_heading() if heading is None else heading
        return Column(make_value, heading, True, False, empty_rate)

    def make_stub_column(self, kinds):
        column = self.make_text_column(kinds)
        if self.rng.flip_coin(0.3):
            column.heading = ""
        return column

    def make_heading_factory(self):
        kind = self.rng.choose_weighted(words=9, year=3, month=0.7, numbered=2, date=0.6, bin=0.5,
                                        acronym=1.5, method=1.5, symbol=0.7, name=1,
                                        number=1, sample=1)  # fmt: skip
        factories = {
            "words": self.make_heading,
            "acronym": self.lexicon.make_acronym,
            "number": make_number_factory(self.rng, self.locale, "small"),
            "sample": lambda: f"{self.make_heading()}\n(n = {self.rng.randint(9, 900)})",
        }
        return factories.get(kind) or make_text_factory(self.lexicon, kind, self.case)

    def sample_empty_rate(self):
        return self.rng.choice([0, 0, 0, 0, 0.03, 0.1, 0.25, 0.55])

    def create_plan(self, columns, max_row_count=60, **options):
        rng = self.rng
        options.setdefault("placeholder", rng.choose_from("|||-|-|–|—|NA|n/a|0|..|*|/|***|†"))
        row_count = rng.sample_count(2, min(max_row_count, 28)) if rng.flip_coin(0.92) else 1
        options["row_merge_rate"] = rng.choice([0] * 9 + [0.05, 0.2])
        options["blank_row_rate"] = rng.choice([0] * 20 + [0.15, 0.5])
        return Plan(columns, row_count, case=self.case, **options)

    def group_columns(self, spans):
        """Return a header row over runs of the (first column, column count) pairs `spans`."""
        rng, groups, index = self.rng, [], 0
        make_heading = self.make_heading_factory()
        step = rng.choice([2, 2, 3, len(spans), None, None])
        while index < len(spans):
            members = spans[index : index + (step or rng.randint(1, 4))]
            index += len(members)
            if len(members) > 1 and (step or rng.flip_coin(0.85)):
                groups.append((members[0][0], sum(span[1] for span in members), make_heading()))
        return groups

    def add_header_levels(self, plan, level_count):
        for _ in range(level_count):
            singles = [(col, 1) for col in range(plan.stub_count, len(plan.columns))]
            spans = plan.header_groups[0] if plan.header_groups else singles
            if plan.header_groups and spans[-1][0] + spans[-1][1] - spans[0][0] != sum(
                span[1] for span in spans
            ):
                return
            if groups := self.group_columns(spans):
                plan.header_groups.insert(0, groups)

    def add_row_structure(self, plan):
        rng = self.rng
        structure = rng.choose_weighted(flat=4, sections=2.5, parents=1, groups=2.5, bands=0.7)
        if structure in ("groups", "bands") and len(plan.columns) < self.capacity:
            count = 1 if structure == "bands" else rng.choice([1, 1, 1, 1, 2])
            plan.columns[:0] = [
                self.make_text_column("label|label|name|numbered|long_label|lines")
                for _ in range(count)
            ]
            plan.stub_count += count
            if structure == "bands":
                plan.is_banded, plan.section_rate, plan.columns[0].empty_rate = True, 1, 1
                plan.row_count += 4
            else:
                plan.group_column_count = count
                if rng.flip_coin(0.35):
                    plan.group_size = rng.randint(2, 3)
                    labels = [self.lexicon.make_phrase(1) for _ in range(plan.group_size)]
                    plan.columns[count].make_value = cycle(labels).__next__
            plan.columns[-1].spans_groups = len(plan.columns) > count + 2 and rng.flip_coin(0.2)
            plan.header_groups = [
                [(col + count, span, text) for col, span, text in groups]
                for groups in plan.header_groups
            ]
        elif structure in ("sections", "parents") and plan.row_count > 3:
            plan.section_rate = rng.choice([1, 1, 0.7])
            plan.has_section_values = structure == "parents"
            plan.columns[-1].spans_groups = len(plan.columns) > 3 and rng.flip_coin(0.15)
            plan.has_subtotals = plan.has_total and rng.flip_coin()
