"""Text that is not a table. Each function takes (theme, width, max_height) and returns a block."""

from .drawing import BLACK, Block, Run, sort_by_line
from .paragraphs import layout_text
from .values import make_code_factory, make_date_factory


def stack_blocks(make_block, count, max_height, gap=0.0):
    """Stack up to `count` results of `make_block(index)` within `max_height`."""
    stack = Block()
    for index in range(count):
        block = make_block(index)
        if stack.height + gap + block.height > max_height:
            break
        stack.append_block(block, gap * (index > 0))
    return stack


def draw_paragraph(theme, width, max_height):
    rng, font = theme.rng, theme.font
    word_count = min(rng.sample_count(10, 110), int(width * max_height / font.size**2 / 3) + 3)
    return layout_text(
        theme.lexicon.make_paragraph(word_count, theme.number_rate), font, width, theme.alignment,
        theme.leading_em, max_height, first_indent=theme.first_indent,
        can_hyphenate=theme.can_hyphenate,
    )  # fmt: skip


def draw_run_in_paragraph(theme, width, max_height):
    """Draw a paragraph that starts with a bold phrase, inline or in a margin column."""
    rng, font = theme.rng, theme.font
    lead_font = font.derive_font(is_bold=True)
    lead = theme.lexicon.make_phrase(rng.randint(1, 2)) + rng.choose_from(".|:|")
    indent = lead_font.measure_text(lead) + font.size * rng.uniform(0.3, 1.2)
    if indent > width / 2:
        return Block()
    body = layout_text(
        theme.lexicon.make_paragraph(rng.sample_count(8, 80), theme.number_rate), font, width,
        theme.alignment, theme.leading_em, max_height, first_indent=indent,
        hanging_indent=indent * rng.flip_coin(0.2),
    )  # fmt: skip
    if body.runs:
        body.runs.insert(0, Run(0, body.runs[0].baseline, lead, lead_font))
    return body


def draw_signatures(theme, width, max_height):
    rng, font, block = theme.rng, theme.font, Block()
    count = max(1, min(rng.randint(2, 3), int(width / font.size / 14)))
    for index in range(count):
        lines = [theme.lexicon.make_person_name(), theme.lexicon.make_phrase(2, "title"), "Date:"]
        column = layout_text("\n".join(lines), font, width / count - 15)
        column.add_line(0, 0, column.width, 0)
        block.add_block(column, index * width / count, 2 * font.size)
    return block if block.height < max_height else Block()


def draw_questions(theme, width, max_height):
    """Draw numbered questions, each over a line of lettered answers."""
    rng, font = theme.rng, theme.font
    option_count = max(1, min(rng.randint(2, 5), int(width / font.size / 11)))
    marker = rng.choose_from("({})|{}.|{})|[ ]|o")

    def make_question(index):
        text = f"{index + 1}.\t{theme.lexicon.make_sentence(rng.randint(6, 25))[:-1]}?"
        block = layout_text(text, font, width)
        block.height += 1.5 * font.size
        for option in range(option_count):
            answer = f"{marker.format(chr(97 + option))} {theme.lexicon.make_phrase(1)[:12]}"
            x = 1.5 * font.size + option * (width - 1.5 * font.size) / option_count
            block.add_text(x, block.height - 0.3 * font.size, answer, font)
        return block

    return stack_blocks(make_question, rng.randint(2, 8), max_height, font.size / 2)


def draw_heading(theme, width, max_height):
    rng = theme.rng
    number = rng.choose_from(f"|||{rng.randint(1, 9)}.\t|{rng.randint(1, 9)}.{rng.randint(1, 9)}\t")
    text = number + theme.lexicon.make_label(7, rng.choose_from("sentence|title|upper"))
    font = theme.font.derive_font(rng.choice([1, 1.1, 1.2, 1.5]), is_bold=True, color=theme.accent)
    alignment = "left" if number or rng.flip_coin(0.8) else "center"
    block = layout_text(text, font, width, alignment, max_height=max_height)
    if rng.flip_coin(0.1):
        block.add_line(0, block.height, width, block.height, 0.8, theme.accent)
    elif rng.flip_coin(0.08):
        block.add_rectangle(0, -1, width, block.height + 1, rng.sample_color(0.8, 0.93))
    return block


def draw_list(theme, width, max_height):
    rng, font = theme.rng, theme.font
    marker = rng.choose_from("•|•|•|–|o|{0}.|{0})|({1})|{1}.|3.{0}|4.2.{0}|[{0}]")
    word_count, indent = rng.choice([3, 6, 15, 45]), rng.uniform(0, 2) * font.size
    tab = rng.uniform(2.8, 4.5) * font.size if len(marker) > 3 else rng.uniform(1.5, 3) * font.size

    def make_item(index):
        text = theme.lexicon.make_paragraph(rng.sample_count(2, word_count), theme.number_rate)
        body = layout_text(text.rstrip("." * (word_count < 9)), font, width - indent - tab,
                           theme.alignment, theme.leading_em)  # fmt: skip
        item = Block()
        item.add_text(
            indent, body.runs[0].baseline, marker.format(index + 1, chr(97 + index)), font
        )
        item.add_block(body, indent + tab, 0)
        return item

    gap = rng.choice([0, 0.3, 0.8]) * font.size
    return stack_blocks(make_item, rng.sample_count(2, 14), max_height, gap)


def draw_references(theme, width, max_height):
    rng, lexicon, font = theme.rng, theme.lexicon, theme.font.derive_font(0.88)
    marker, start = rng.choose_from("[{}]\t|{}.\t|{}\t|"), rng.randint(1, 60)

    has_links, has_margin_numbers = rng.flip_coin(0.3), rng.flip_coin(0.3)

    def make_reference(index):
        authors = ", ".join(lexicon.make_person_name() for _ in range(rng.randint(1, 4)))
        text = (
            f"{marker.format(start + index)}{authors} ({lexicon.make_year()}). "
            f"{lexicon.make_sentence(rng.randint(5, 14))} {lexicon.make_phrase(2, 'title')} "
            f"{rng.randint(1, 90)}({rng.randint(1, 9)}), "
            f"{rng.randint(1, 400)}–{rng.randint(401, 999)}."
        )
        if has_links and width > 28 * font.size:
            text += f" https://example.org/{lexicon.make_phrase(3, 'lower').replace(' ', '-')[:20]}"
        if has_margin_numbers:
            body = layout_text(text.split("\t")[-1], font, width - 3 * font.size)
            item = Block()
            item.add_text(0, body.runs[0].baseline, str(start + index), font)
            item.add_block(body, 3 * font.size, 0)
            return item
        return layout_text(text, font, width, theme.alignment, hanging_indent=font.size)

    return stack_blocks(make_reference, rng.randint(3, 18), max_height, rng.choice([0, 3, 8]))


def draw_contents(theme, width, max_height):
    rng, font = theme.rng, theme.font
    dot, is_nested = rng.choose_from(".|.|. |||"), rng.flip_coin(0.6)
    template = rng.choose_from("{}|{}.|Chapter {}|Table {}.|Figure {}|Part {}:|||")
    tab = font.measure_text(template.format("88.8") + "  ") if template else 0
    case, word_count = rng.choose_from("sentence|title|title|upper"), rng.choice([4, 7, 14])
    position = {"chapter": 0, "section": 0, "page": rng.randint(1, 9)}
    is_ruled = not dot and rng.flip_coin(0.15)
    is_page_first = not dot and rng.flip_coin(0.25)
    if is_page_first:
        template, tab = "", font.size * rng.uniform(2.5, 4)
    width = min(width, rng.choice([width, width, rng.uniform(20, 35) * font.size]))

    def make_entry(index):
        is_child = is_nested and index > 0 and rng.flip_coin(0.7)
        position["chapter"] += not is_child
        position["section"] = position["section"] + 1 if is_child else 0
        position["page"] += rng.sample_count(1, 15) - 1
        number = f"{position['chapter']}" + (f".{position['section']}" if is_child else "")
        entry_font = font.derive_font(is_bold=is_nested and not is_child)
        indent, entry = is_child * 1.4 * font.size, Block(width)
        text_width = max(6 * font.size, width - indent - tab - 3 * font.size)
        title = layout_text(theme.lexicon.make_label(word_count, case), entry_font, text_width)
        if template:
            entry.add_text(indent, title.runs[0].baseline, template.format(number), entry_font)
        entry.add_block(title, indent + tab, 0)
        last, page = title.runs[-1], str(position["page"])
        end = width - entry_font.measure_text(page + " ")
        if dot and (count := int((end - last.box[2] - 2) / font.measure_text(dot))) > 0:
            entry.add_text(end, last.baseline, dot * count, font, 1)
        if is_page_first:
            entry.runs.insert(0, Run(0, title.runs[0].baseline, page.zfill(2), entry_font))
        else:
            entry.add_text(width, last.baseline, page, entry_font, 1)
        if is_ruled:
            entry.add_line(0, entry.height, width, entry.height, 0.3)
        return entry

    block = Block()
    title = rng.choose_from("Contents|Table of Contents|CONTENTS|List of Tables|")
    if title and max_height > 8 * font.size:
        block = layout_text(title, font.derive_font(1.4, is_bold=True), width, leading_em=2)
    gap = rng.uniform(0, 0.9) * font.size
    block.append_block(stack_blocks(make_entry, rng.randint(6, 25), max_height - block.height, gap))
    return block


def draw_index(theme, width, max_height):
    rng = theme.rng
    entries = sorted(
        theme.lexicon.make_phrase(rng.sample_count(1, 3), "lower")
        + "".join(f", {rng.randint(1, 400)}" for _ in range(rng.sample_count(1, 4)))
        for _ in range(rng.randint(15, 70))
    )
    return layout_text("\n".join(entries), theme.font, width, max_height=max_height,
                       hanging_indent=theme.font.size)  # fmt: skip


def add_frame(rng, block):
    frame = rng.choose_weighted(none=2, box=3, fill=3, rules=1.5, rounded=1)
    if frame == "rounded":
        block.add_rounded_frame(0, 0, block.width, block.height, 3)
    elif frame == "rules":
        for y in (0, block.height):
            block.add_line(0, y, block.width, y)
    elif frame != "none":
        fill = rng.sample_color(0.85, 0.96) if frame == "fill" else None
        block.add_rectangle(0, 0, block.width, block.height, fill, None if fill else BLACK)
        block.shapes.insert(0, block.shapes.pop())


def draw_equation(theme, width, max_height):
    rng = theme.rng
    font = theme.font.derive_font(family="serif", is_italic=True)
    row_count, size = rng.randint(1, 4), font.size
    block = Block(width, (row_count * 1.5 + 0.6) * size)
    if block.height > max_height or width < 18 * size:
        return Block()
    column_count, is_matrix = rng.randint(2, 4), row_count > 1 and rng.flip_coin(0.4)
    x = width * 0.35
    for row in range(row_count):
        baseline = (row + 1) * 1.5 * size
        if is_matrix:
            for col in range(column_count):
                entry = rng.choose_from(f"0|0|1|–1|a{row + 1}{col + 1}|{rng.random():.1f}")
                block.add_text(x + (col + 0.5) * 2.4 * size, baseline, entry, font, 0.5)
            continue
        terms = [rng.choose_from("x|2y|f(x)|αt|0.5|β|log n|(1 – p)|k") for _ in range(column_count)]
        block.add_text(x - size / 2, baseline, rng.choose_from("y|F(t)|z|E[x]|Q"), font, 1)
        block.add_text(x, baseline, "= " + rng.choose_from(" + | – | × ").join(terms), font)
        block.add_text(width, baseline, f"({rng.randint(1, 30)})", theme.font, 1)
    if is_matrix:
        block.add_text(x - size / 2, block.height / 2 + size / 3, "A =", font, 1)
        for edge, tick in ((x, 3), (x + column_count * 2.4 * size, -3)):
            block.add_line(edge, 2, edge, block.height)
            for y in (2, block.height):
                block.add_line(edge, y, edge + tick, y)
    return block


def draw_numbered_lines(theme, width, max_height):
    rng, font = theme.rng, theme.font
    text = "\n".join(theme.lexicon.make_paragraph(rng.randint(10, 90)) for _ in range(4))
    margin, block, start = 3.5 * font.size, Block(), rng.choice([1, rng.randint(1, 900)])
    body = layout_text(
        text, font, width - margin, theme.alignment, rng.uniform(1.2, 2.2), max_height
    )
    for index, run in enumerate(body.runs):
        block.add_text(margin / 2, run.baseline, str(start + index), font, 1)
    block.add_block(body, margin, 0)
    return block


def draw_fields(theme, width, max_height):
    """Draw `label: value` lines, or a form whose values are blanks."""
    rng, lexicon, font = theme.rng, theme.lexicon, theme.font
    blank = rng.choose_weighted(none=6, line=1, underscores=1, box=0.7)
    factories = [make_code_factory(rng), make_date_factory(rng), lexicon.make_person_name]
    label_font = font.derive_font(is_bold=rng.flip_coin())
    labels = [lexicon.make_phrase(rng.randint(1, 2), "title") + ":" for _ in range(7)]
    tab = max(map(label_font.measure_text, labels)) + font.size * rng.uniform(0.4, 2)
    alignment = rng.choose_weighted(inline=4, tab=4, right=1)
    leading = font.size * (rng.uniform(1.15, 1.6) if blank == "none" else rng.uniform(1.7, 2.4))
    block = Block(width)
    for label in labels[: min(rng.randint(2, 7), int(max_height / leading))]:
        value = rng.choice(factories)()
        x = label_font.measure_text(label + " ") if alignment == "inline" else tab
        if x + font.measure_text(value) > width:
            continue
        block.height += leading
        y, is_right = block.height - 0.3 * font.size, alignment == "right"
        block.add_text((tab - 4) * is_right, y, label, label_font, is_right)
        if blank == "line":
            block.add_line(x, y + 1, width, y + 1)
        elif blank == "box":
            block.add_rectangle(x, y - font.size, width, y + 3, stroke=BLACK)
        else:
            underscores = "_" * int((width - x) / font.measure_text("_"))
            block.add_text(x, y, value if blank == "none" else underscores, font)
    return block


def draw_field_columns(theme, width, max_height):
    """Draw columns of fields or address lines, as in a report's metadata or a letter's footer."""
    rng, block = theme.rng, Block(width)
    count = max(1, min(rng.randint(2, 4), int(width / theme.font.size / 15)))
    max_height = min(max_height, rng.uniform(2.5, 6) * theme.font.size)
    for index in range(count):
        draw = rng.choice([draw_fields, draw_fields, draw_fields, draw_addresses])
        block.add_block(draw(theme, width / count - 8, max_height), index * width / count, 0)
    if rng.flip_coin(0.3):
        block.runs = sort_by_line(block.runs)
    for y in rng.choice([(), (), (-2,), (-2, block.height + 2)]) if block.runs else ():
        block.add_line(0, y, width, y)
    return block


def draw_report_header(theme, width, max_height):
    """Draw lines with a left, a centred and a right part, as report writers print them."""
    rng, lexicon, font, block = theme.rng, theme.lexicon, theme.font, Block(width)
    case = rng.choose_from("upper|upper|title")
    factories = [
        lambda: lexicon.make_phrase(rng.randint(1, 3), case),
        lambda: lexicon.make_phrase(rng.randint(1, 3), case),
        lambda: f"{lexicon.make_phrase(1, case)}: {make_date_factory(rng)()}",
        lambda: f"{rng.choose_from('PAGE|Page|REPORT|RUN')} {rng.randint(1, 999):04}",
    ]
    for _ in range(min(rng.randint(2, 5), int(max_height / font.size / 1.2))):
        block.height += 1.2 * font.size
        for anchor in (0, 0.5, 1):
            text = rng.choice(factories)()
            if rng.flip_coin(0.65) and font.measure_text(text) < 0.3 * width:
                block.add_text(anchor * width, block.height - 0.3 * font.size, text, font, anchor)
    return block


def draw_addresses(theme, width, max_height):
    """Draw address or author blocks side by side."""
    rng, block = theme.rng, Block()
    count = rng.randint(1, max(1, min(4, int(width / theme.font.size / 14))))
    alignment = rng.choose_from("left|left|center")
    for index in range(count):
        text = "\n".join(theme.lexicon.make_address())
        address = layout_text(
            text, theme.font, width / count - 10, alignment, max_height=max_height
        )
        block.add_block(address, index * width / count, 0)
    return block


def draw_callout(theme, width, max_height):
    padding, block = theme.font.size * theme.rng.uniform(0.4, 1), Block(width)
    for draw in (draw_heading, theme.rng.choice([draw_paragraph, draw_list])):
        remaining = max(0, max_height - block.height - 2 * padding)
        block.append_block(draw(theme, width - 2 * padding, remaining), padding / 2, padding)
    block.height += padding
    add_frame(theme.rng, block)
    return block


def draw_cards(theme, width, max_height):
    """Draw a row of slide cards: a heading or a large figure over a short text."""
    rng, font, block = theme.rng, theme.font, Block()
    count = rng.randint(1, max(1, min(4, int(width / font.size / 11))))
    gap, has_figures = font.size * rng.uniform(1, 2.5), rng.flip_coin(0.4)
    card_width, alignment = (width - gap * (count - 1)) / count, rng.choose_from("left|center")
    title_font = font.derive_font(2 if has_figures else 1.15, is_bold=True, color=theme.accent)
    for index in range(count):
        title = f"{rng.randint(2, 99)}%" if has_figures else theme.lexicon.make_phrase(1)
        card = layout_text(title, title_font, card_width - 8, alignment, 1.6)
        text = theme.lexicon.make_paragraph(rng.randint(3, 25))
        card.append_block(layout_text(text, font, card_width - 8, alignment))
        block.add_block(card, index * (card_width + gap) + 4, 0)
    block.height += 4
    if rng.flip_coin(0.6):
        fill = rng.sample_color(0.85, 0.95)
        for index in range(count):
            x = index * (card_width + gap)
            block.add_rectangle(x, 0, x + card_width, block.height, fill)
    return block if block.height <= max_height else Block()
