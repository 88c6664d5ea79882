"""Code listings, which are not tables even where their words align in columns."""

from .drawing import Block
from .lexicon import NOUNS
from .paragraphs import layout_text
from .prose import add_frame

# Line templates, by language. A tab aligns the rest of the line with those of the other lines.
LINE_TEMPLATES = [
    "{0} = {1}({2}, {n});|if ({0} > {n}) {{|}}|return {0};|int   {0} = {n};   // {1} {2}|"
    "for {0} in {1}:|{0}.{1}({n})|# {0} {1} {2}",
    "SELECT\t{0}, {1}|FROM\t{0}|WHERE\t{0} = {n}|AND\t{1} > 0|\t{2},",
    "SELECT\t{0}_{1},|\t{1},|\t{0}_{2}|FROM\t{0}_{1}|WHERE\t{0}='{1}'|ORDER BY\t{2};",
    "CREATE TABLE {0} (|{0}_{1}\tVARCHAR({n})\tNOT NULL,|{0}\tINTEGER,|{1}\tCHAR({n}),|);",
    '"{0}": {n},|"{0}": "{1}",|<{0} {1}="{n}">|</{0}>|{0}:  {n}|$ {0} --{1} {n}',
    "{0}_{1}\t= {n};|{0}\t= {1}.{2}();|{0}\t= {n}\t# {1} {2}|{0}.{1}\t= '{2}'",
    "int\t{0};\t/* {1} {2} */|char\t*{0}[{n}];|struct {0} {{|}};|#define\t{0}_{1}\t{n}",
    "\tmov\tr1, #{n}|{0}:\tldr\tr0, [r2]\t; {1} {2}|\tbne\t{0}|\tadd\tr3, r3, {n}",
    "for each {0} in {1} do|if {0} < {n} then|end if|end for|{0} := {1} + {n}|return {0}|"
    "Input: {0}, {1}|while {0} do\t// {1} {2}",
]


def make_code_lines(rng):
    templates, max_depth = rng.choice(LINE_TEMPLATES), rng.choice([0, 0, 3])
    number, depth, rows = rng.choose_from("||||{:>2}  |{:>2}: "), 0, []
    is_ordered = rng.flip_coin(0.4)
    for index in range(rng.sample_count(3, 18)):
        depth = max(0, min(max_depth, depth + rng.randint(-1, 1)))
        options = templates.split("|")
        template = options[index % len(options)] if is_ordered else rng.choice(options)
        line = template.format(*rng.sample(NOUNS, 3), n=rng.randint(0, 255))
        rows.append((number.format(index + 1) + "   " * depth + line).split("\t"))
    for col in range(2):
        aligned = [row for row in rows if len(row) > col + 1]
        width = max((len(row[col]) for row in aligned), default=0) + rng.randint(1, 5)
        for row in aligned:
            row[col] = row[col].ljust(width)
    return ["".join(row) for row in rows]


def draw_code(theme, width, max_height, has_frame=True):
    rng = theme.rng
    font = theme.font.derive_font(rng.uniform(0.8, 1), family="mono", word_spacing_em=0)
    leading, block = rng.uniform(1.1, 1.4) * font.size, Block(width)
    for line in make_code_lines(rng)[: max(0, int((max_height - 6) / leading))]:
        block.height += leading
        block.add_text(4, block.height, line[: int(width / font.measure_text(" ")) - 2], font)
    block.height += 5
    if has_frame:
        add_frame(rng, block)
    return block


def draw_listing(theme, width, max_height):
    """Draw a code listing between rules, under a caption."""
    rng, lexicon = theme.rng, theme.lexicon
    kind = rng.choose_from("Listing|Algorithm|Example")
    text = f"{kind} {rng.randint(1, 9)}\t{lexicon.make_label(7)}"
    block = layout_text(text, theme.caption_font, width)
    code = draw_code(theme, width, max_height - block.height - 2, rng.flip_coin())
    if not code.runs:
        return Block()
    if not code.shapes:
        for y in (0, code.height):
            code.add_line(0, y, width, y)
        if rng.flip_coin():
            block.add_line(0, -1, width, -1)
    block.append_block(code, 2)
    return block
