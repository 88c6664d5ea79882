"""Conversion of the inline LaTeX that models write in table cells to Unicode."""

import re
import unicodedata
from contextlib import suppress

from pdfexorcist.model.characters import TO_SUBSCRIPT, TO_SUPERSCRIPT

_SYMBOLS = {
    **dict(zip(("pm", "mp", "times", "div", "cdot", "circ", "degree"), "±∓×÷·°°", strict=True)),
    **dict(zip(("le", "leq", "leqslant", "ge", "geq", "geqslant"), "≤≤≤≥≥≥", strict=True)),
    **dict(zip(("lt", "gt", "ne", "neq", "approx", "sim", "infty"), "<>≠≠≈~∞", strict=True)),
    **dict(zip(("dagger", "dag", "ddagger", "ast", "prime", "S"), "††‡*′§", strict=True)),
    **dict(zip(("uparrow", "downarrow", "rightarrow", "to", "checkmark"), "↑↓→→✓", strict=True)),
    **dict(zip(("ldots", "dots", "bullet", "triangle", "pounds", "euro"), "……•△£€", strict=True)),
    **dict.fromkeys(("quad", "qquad", ",", ";", ":", " "), " "),
    **dict.fromkeys(("left", "right", "!"), ""),
    **{character: character for character in "%$&#_"},
    "lambda": "λ",
    "Lambda": "Λ",
    "mu": "µ",
    "varepsilon": "ε",
}
_FONT_COMMAND = re.compile(r"(?:text|math)(?:rm|bf|it|sf|tt)?|boldsymbol|bm|operatorname|underline")
_COMMAND = re.compile(r"\\(?:([A-Za-z]+)|(.))")
_SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|([^{}]))")
# Between two dollar signs, only a command, a script or the end of the cell indicates LaTeX.
_INLINE_MATH = re.compile(
    r"\\\((.+?)\\\)|^\$([^$]+)\$$|(?<!\\)\$((?:\\\$|[^$])*?[\\^_](?:\\\$|[^$])*?)(?<!\\)\$(?!\d)"
)


def convert_inline_math(text: str) -> str:
    r"""Convert each `$...$` and `\(...\)` in a cell's `text`."""
    return _INLINE_MATH.sub(lambda match: convert_latex(match[match.lastindex or 0]), text)


def convert_latex(source: str) -> str:
    """Return `source` as text. With an unknown command it is unchanged, so that it wins no vote."""
    text = _SCRIPT.sub(_convert_script, _COMMAND.sub(_convert_command, source.replace("~", " ")))
    return source if "\\" in text else re.sub("[{}]", "", text).replace("\0", "_")


def _convert_command(match: re.Match[str]) -> str:
    name = match[1] or match[2]
    if name in _SYMBOLS:
        return _SYMBOLS[name].replace("_", "\0")
    if _FONT_COMMAND.fullmatch(name):
        return ""
    with suppress(KeyError):
        return unicodedata.lookup(
            f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name}"
        )
    return match[0]


def _convert_script(match: re.Match[str]) -> str:
    content = match[3] if match[2] is None else match[2]
    return content.translate(TO_SUPERSCRIPT if match[1] == "^" else TO_SUBSCRIPT)
