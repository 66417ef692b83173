"""The C half of `json`. The Python half imports `re`, which would be a third of a session's start."""

import _json


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_Defaults)  # type: ignore[arg-type]
_encode = _json.make_encoder(None, str, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True)


def dumps(value: object) -> str:
    """In ASCII, so that no code page can spoil it."""
    return "".join(_encode(value, 0))


def object_in(text: str) -> dict[str, object] | None:
    """None unless `text` is one JSON object."""
    text = text.strip()
    try:
        value, end = _scan(text, 0)
    except Exception:  # without the Python half, a syntax error comes as any of several
        return None
    return value if end == len(text) and isinstance(value, dict) else None
