"""The operations of a content stream that place text, for the interpreters of pdfminer and playa.

Their own lexers take a Python call per token, which is most of their time. Here a regular
expression skips the drawing operators, whose operands are never parsed.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

type Operation = tuple[bytes, list[Any]]
"""An operator and its operands. Those of `TJ` are the items of its array."""

OPERAND_COUNTS = {
    **dict.fromkeys((b"q", b"Q", b"BT", b"T*"), 0),
    **dict.fromkeys((b"Tc", b"Tw", b"Tz", b"TL", b"Ts", b"Do", b"gs"), 1),
    **dict.fromkeys((b"Tf", b"Td", b"TD"), 2),
    **dict.fromkeys((b"cm", b"Tm"), 6),
}
"""The operators, other than `TJ`, that `parse_text_operations` returns."""
_SHOWING_OPERATORS = (b"TJ", b"Tj", b"'", b'"')
_INLINE_IMAGE_OPERATOR = b"ID"

_NAME = rb"/[^\s/<>\[\]()%{}\0]*+"
_STRING = rb"\((?:[^()\\]++|\\.|\((?:[^()\\]++|\\.)*+\))*+\)"
_HEX_STRING = rb"<[0-9A-Fa-f\s]*+>"
_OPERANDS = rb"[-+.\d\s\[\]]*+(?:(?:%b|%b|<<|%b|>>)[-+.\d\s\[\]]*+)*+" % (
    _STRING,
    _NAME,
    _HEX_STRING,
)
_LETTER = rb"[A-Za-z'\"*]"
_KEPT_OPERATOR = b"|".join(
    map(re.escape, (*_SHOWING_OPERATORS, *OPERAND_COUNTS, _INLINE_IMAGE_OPERATOR))
)
_SKIPPED = rb"(?:%b(?!(?:%b)(?!%b))%b++|\s*+%%[^\r\n]*+)*+" % (
    _OPERANDS,
    _KEPT_OPERATOR,
    _LETTER,
    _LETTER,
)
# Groups: the operands, and the operator or a byte that this grammar does not cover.
_OPERATION = re.compile(rb"%b(%b)(%b++|.|\Z)" % (_SKIPPED, _OPERANDS, _LETTER), re.DOTALL)
_OPERAND = re.compile(rb"%b|%b|%b|[-+]?(?:\d+\.?\d*|\.\d+)" % (_HEX_STRING, _STRING, _NAME), re.S)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.DOTALL)
_NAME_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")
_ESCAPED_BYTES = dict(zip(b"nrtbf", b"\n\r\t\b\f", strict=True))


def parse_text_operations(
    streams: Iterable[bytes], intern_name: Callable[[bytes], Any]
) -> list[Operation] | None:
    """Return the operations of the concatenated `streams` that affect a glyph's text or position.

    `Tj`, `'` and `"` are expanded to their equivalents with `TJ`. `intern_name` makes the library's
    name object. Returns None for an inline image or unusual syntax, which the library must parse.
    """
    if (sources := _split_operations(b"\n".join(streams))) is None:
        return None
    operations: list[Operation] = []
    parsed: dict[bytes, list[Any]] = {}
    for source, operator in sources:
        if (operands := parsed.get(source)) is None:
            operands = parsed[source] = _parse_operands(source, intern_name)
        if (count := OPERAND_COUNTS.get(operator)) is not None:
            if len(operands) == count:
                operations.append((operator, operands))
            elif len(operands) > count:
                operations.append((operator, operands[len(operands) - count :]))
        elif operator == b"TJ":
            operations.append((operator, operands))
        elif len(operands) >= (3 if operator == b'"' else 1):
            if operator == b'"':
                operations += (b"Tw", operands[-3:-2]), (b"Tc", operands[-2:-1])
            if operator != b"Tj":
                operations.append((b"T*", []))
            operations.append((b"TJ", operands[-1:]))
    return operations


def _split_operations(content: bytes) -> list[tuple[bytes, bytes]] | None:
    """Return each operation's unparsed operands and operator, less `q`...`Q` without text."""
    operations: list[tuple[bytes, bytes]] = []
    group_starts: list[int] = []
    shown_count = 0  # of operations, up to the last that can show text
    for match in _OPERATION.finditer(content):
        operands, operator = match.groups()
        if operator == b"q":
            group_starts.append(len(operations))
        elif operator == b"Q":
            if group_starts and (start := group_starts.pop()) >= shown_count:
                del operations[start:]
                continue
        elif operator in _SHOWING_OPERATORS or operator == b"Do":
            shown_count = len(operations) + 1
        elif operator not in OPERAND_COUNTS:
            if operator or operands.strip():
                return None
            continue
        operations.append((operands, operator))
    return operations


def _parse_operands(source: bytes, intern_name: Callable[[bytes], Any]) -> list[Any]:
    """Return the numbers, strings and names in `source`, ignoring array brackets."""
    operands: list[Any] = []
    for token in _OPERAND.findall(source):
        match token[0]:
            case 0x28:  # (
                string = token[1:-1]
                operands.append(_ESCAPE.sub(_decode_escape, string) if b"\\" in string else string)
            case 0x3C:  # <
                digits = b"".join(token[1:-1].split())
                operands.append(bytes.fromhex(digits + b"0" * (len(digits) % 2)))
            case 0x2F:  # /
                name = _NAME_ESCAPE.sub(lambda escape: bytes.fromhex(escape[1]), token[1:])
                operands.append(intern_name(name))
            case _:
                operands.append(float(token))
    return operands


def _decode_escape(match: re.Match[bytes]) -> bytes:
    escaped = match[1]
    if escaped[0] in b"01234567":
        return bytes([int(escaped, 8) & 0xFF])
    return b"" if escaped[0] in b"\r\n" else bytes([_ESCAPED_BYTES.get(escaped[0], escaped[0])])
