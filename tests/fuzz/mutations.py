"""Seeded mutations of text, JSON data and layouts."""

import copy
import re
from dataclasses import replace

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Fill, Layout, Ruling, Token

JSON_VALUES = [None, True, 0, -1, 1, 3, 10**6, 10**30, 0.0, 1e-300, 1e300, "", "x", [], {}, [[]]]
WORDS = ["12", "3.5", "(7)", "1,204", "2020", "$", "%", "-", "North", "of", "Table", "1.", "....",
         "•", "²", "表", "عدد", "\ufffd", "Total", "a" * 80]  # fmt: skip


def mutate_text(rng, text, fragments):
    """Delete, repeat, swap or replace a few lexemes of `text`, or truncate it."""
    lexemes = re.findall(r"[\w.]+|\s+|.", text)
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, other = rng.randrange(len(lexemes)), rng.randrange(len(lexemes))
        match rng.randrange(12):
            case 0:
                del lexemes[start + 1 :]
            case 1:
                lexemes[start] = rng.choice(fragments) * 3000
            case 2 | 3:
                lexemes[start] = ""
            case 4:
                lexemes[start:start] = lexemes[other : other + rng.randint(1, 20)]
            case 5:
                lexemes[start], lexemes[other] = lexemes[other], lexemes[start]
            case 6 | 7 | 8:
                lexemes[start] = rng.choice(fragments)
            case _:
                lexemes[start] += rng.choice(fragments)
    return "".join(lexemes)


def mutate_data(rng, data, values=JSON_VALUES):
    """Return nested lists and dicts with one or two items deleted or replaced from `values`."""
    data = copy.deepcopy(data)
    for _ in range(rng.randint(1, 2)):
        parent, key, node = None, None, data
        while isinstance(node, dict | list) and node and (parent is None or rng.random() < 0.9):
            parent = node
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            node = node[key]
        if parent is not None and rng.random() < 0.15:
            del parent[key]
        elif parent is not None:
            parent[key] = copy.deepcopy(rng.choice(values))
    return data


def build_layout(rng):
    """Return a page with a regular table, whose words may touch, and perhaps rulings."""
    row_count, column_count = rng.randint(1, 9), rng.randint(1, 6)
    column_pitch, row_pitch = rng.choice([25, 40, 70]), rng.choice([8, 10, 14])
    tokens = []
    for row in range(row_count):
        for col in range(column_count):
            text = rng.choice(WORDS[:4] if row and col and rng.random() < 0.9 else WORDS[:-1])
            x, y = 50 + column_pitch * col, 50 + row_pitch * row
            tokens.append(Token(text, Box(x, y, x + 5 * len(text), y + 10), 10))
    xs = [50 + column_pitch * col for col in range(0, column_count + 1, rng.choice([1, 1, 2]))]
    ys = [50 + row_pitch * row for row in range(0, row_count + 1, rng.choice([1, 1, 3]))]
    rulings = [Ruling(Box(xs[0], y, xs[-1], y)) for y in ys] * rng.randint(0, 1)
    rulings += [Ruling(Box(x, ys[0], x, ys[-1])) for x in xs] * rng.randint(0, 1)
    return Layout(width=600, height=700, tokens=tuple(tokens), rulings=tuple(rulings))


def mutate_layout(rng, layout):
    """Add touching, overlapping, empty, rotated and distant words, and many rulings or fills."""
    tokens = list(layout.tokens)
    share = rng.choice([0.02, 0.2, 1])
    kinds = rng.sample(range(10), rng.randint(1, 3))
    for index in rng.sample(range(len(tokens)), max(1, int(share * len(tokens)))):
        token = tokens[index]
        x0, top, x1, bottom = token.box
        match rng.choice(kinds):
            case 0:
                tokens.append(Token(rng.choice(WORDS), Box(x1, top, x1 + 15, bottom), token.size))
            case 1:
                tokens.append(token)
            case 2:
                tokens[index] = token._replace(box=Box(x0, top, x0, bottom))
            case 3:
                tokens[index] = token._replace(box=Box(x0, top, x1, top))
            case 4:
                tokens[index] = token._replace(size=rng.choice([0.01, 1, 400]))
            case 5:
                tokens[index] = token._replace(turn=rng.randint(-1, 3))
            case 6:
                tokens[index] = token._replace(box=token.box.expand(rng.choice([3, 30, 300])))
            case 7:
                offset = rng.choice([-1e4, -20, 3, 1e4])
                tokens[index] = token._replace(box=Box(x0 + offset, top, x1 + offset, bottom))
            case 8:
                tokens[index] = token._replace(box=Box(x0, top, x0, top), size=0)
            case _:
                tokens[index] = token._replace(text=rng.choice(WORDS))

    def sample_box():
        x, y = rng.uniform(40, 400), rng.uniform(40, 200)
        width, height = rng.sample([rng.choice([0, 0.5, 12]), rng.choice([0, 5, 60, 400])], 2)
        return Box(x, y, x + width, y + height)

    ruling_count, fill_count = rng.choices([0, 5, 60, 3000], [40, 10, 5, 1], k=2)
    return replace(
        layout,
        tokens=tuple(tokens),
        rulings=(*layout.rulings, *(Ruling(sample_box()) for _ in range(ruling_count))),
        fills=(*layout.fills, *(Fill(sample_box(), (200, 200, 200)) for _ in range(fill_count))),
    )
