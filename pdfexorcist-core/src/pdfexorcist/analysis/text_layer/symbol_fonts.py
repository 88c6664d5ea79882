"""Decoding of symbol fonts, whose glyphs are often mapped to their character code: `a` for α."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pdfexorcist.analysis.text_layer.glyphs import TextLayer
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.parsed_page import Glyph
from pdfexorcist.model.text import is_unmapped_character

_CODES = "".join(map(chr, [*range(0x21, 0x7F), *range(0xA1, 0xFF)]))
_PRIVATE_USE_OFFSET = 0xF000  # Windows maps the codes of symbol fonts to this range
_SYMBOL = (
    "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ"
    "{|}∼ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd"
    "〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_DINGBATS = (
    "✁✂✃✄☎✆✇✈✉☛☞✌✍✎✏✐✑✒✓✔✕✖✗✘✙✚✛✜✝✞✟✠✡✢✣✤✥✦✧★✩✪✫✬✭✮✯✰✱✲✳✴✵✶✷✸✹✺✻✼✽✾✿❀❁❂❃❄❅❆❇❈❉❊❋●❍■❏❐❑❒▲▼◆❖◗❘❙❚"
    "❛❜❝❞❡❢❣❤❥❦❧♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿➀➁➂➃➄➅➆➇➈➉➊➋➌➍➎➏➐➑➒➓➔→↔↕➘➙➚➛➜➝➞➟➠➡➢➣➤➥➦➧➨➩➪➫➬➭➮➯\ufffd"
    "➱➲➳➴➵➶➷➸➹➺➻➼➽➾"
)
_WINGDINGS = dict(zip("Jlnoquv\x9f§¨Øßàáâûüýþ", "☺●■□❑◆❖•▪◻➢←→↑↓✗✓☒☑", strict=True))


def decode_symbols(glyphs: GlyphTable, text: TextLayer) -> GlyphTable:
    """Return `glyphs` with `decode_symbol` applied to their text."""
    unmapped = [ord(char) for char in set(glyphs.text) if is_unmapped_character(char)]
    is_symbol = np.isin(glyphs.codes, unmapped)
    for font in filter(_get_decoding_table, set(glyphs.fonts.tolist())):
        is_symbol |= glyphs.fonts == font
    if not is_symbol.any():
        return glyphs
    codes = glyphs.codes.copy()
    codes[is_symbol] = [ord(decode_symbol(glyph, text)) for glyph in glyphs.select(is_symbol)]
    return replace(glyphs, codes=codes)


def decode_symbol(glyph: Glyph, text: TextLayer) -> str:
    """Return the character that `glyph` shows, if it is a symbol or an unmapped minus sign."""
    char = _get_decoding_table(glyph.font).get(glyph.text, glyph.text)
    if is_unmapped_character(char):
        tight_box = text.get_upright_tight_box(glyph.char_index)
        x0, top, x1, bottom = (edge / glyph.size for edge in tight_box)
        if 0.3 < x1 - x0 < 0.9 and 0.02 < bottom - top < 0.11 and -0.42 < top < -0.2:
            return "−"
    return char


def get_dingbat_code(glyph: Glyph) -> str | None:
    """Return the ZapfDingbats character code of `glyph.text`, or None if it is no dingbat."""
    index = _DINGBATS.find(glyph.text)
    return _CODES[index] if index >= 0 else None


@lru_cache(maxsize=256)
def _get_decoding_table(font: str) -> dict[str, str]:
    name = font.rpartition("+")[2]
    if re.fullmatch(r"Symbol(MT|PS|Std)?([-,].*)?", name):
        encoding = dict(zip(_CODES, _SYMBOL, strict=True))
        # Any other character, such as ± or ×, may already be decoded.
        raw_codes = {c: symbol for c, symbol in encoding.items() if c.isascii() and c.isalpha()}
    elif re.match(r"(ITC)?(Zapf)?Dingbats", name):
        encoding = raw_codes = dict(zip(_CODES, _DINGBATS, strict=True))
    elif re.fullmatch(r"Wingdings(-Regular)?", name):
        encoding = raw_codes = _WINGDINGS
    else:
        return {}
    return raw_codes | {chr(_PRIVATE_USE_OFFSET + ord(c)): char for c, char in encoding.items()}
