"""Control codes spelled out, so that a label cannot move a terminal's cursor or recolour its text."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]

ESCAPES = {chr(code): ascii(chr(code))[1:-1] for code in _CONTROLS}

_ALL_BUT_NEWLINES = {ord(control): escape for control, escape in ESCAPES.items() if control != "\n"}


def visible(text: str) -> str:
    r"""Return the text with each control code but the newline as an escape, such as `\x1b`."""
    return text.translate(_ALL_BUT_NEWLINES)
