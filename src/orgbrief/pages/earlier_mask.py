"""The mask of 0.1.0, by whose output its stored notes are keyed. What it masks must never change."""

import re

_MASK = "[secret masked]"


def _token(prefix: str, rest: str) -> re.Pattern[str]:
    # A literal start lets `re` skip ahead; the word boundary is checked after it.
    return re.compile(f"{prefix}(?<![A-Za-z0-9]{prefix}){rest}")


# Markdown editors save `_` as `\_`.
_U = r"\\?_"
_WORD = r"(?:[A-Za-z0-9-]|\\?_)"
_KEY_LINE = (
    r"(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]+(?=[ \t]*(?:\n|\Z))|(?:Proc-Type|DEK-Info|Version|Comment):.*)"
)
_PATTERNS = (
    # Up to the end marker or, in a key that was pasted in part, as far as it looks like a key.
    re.compile(
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?s:(?:(?!-----(?:BEGIN|END) ).){0,20000}+)-----END [A-Z0-9 ]{0,40}-----"
        rf"|(?:(?:[\s>]|\\n)++{_KEY_LINE})*)"
    ),
    _token("AKIA", "[A-Z0-9]{16}"),
    _token("ASIA", r"[A-Z0-9]{16}\b"),
    _token("gh", f"[pousr]{_U}[A-Za-z0-9]{{30,}}"),
    _token("github", f"{_U}pat{_U}{_WORD}{{22,}}"),
    _token("glpat-", f"{_WORD}{{20,}}"),
    _token("xox", "[abeprs]-[A-Za-z0-9-]{10,}"),
    _token("xapp-", r"\d-[A-Za-z0-9-]{10,}"),
    _token("hooks.slack.com/services/", "T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{16,}"),
    _token("sk-", f"(?:(?:ant|proj|svcacct|admin|or)-{_WORD}{{20,}}|[A-Za-z0-9]{{32,}})"),
    _token("sk", f"{_U}(?:live|test){_U}[A-Za-z0-9]{{16,}}"),
    _token("rk", f"{_U}(?:live|test){_U}[A-Za-z0-9]{{16,}}"),
    _token("AIza", f"{_WORD}{{35}}"),
    _token("GOCSPX-", f"{_WORD}{{20,}}"),
    _token("npm", f"{_U}[A-Za-z0-9]{{36,}}"),
    _token("pypi-AgE", f"{_WORD}{{40,}}"),
    _token("hf", f"{_U}[A-Za-z0-9]{{30,}}"),
    _token("SG", rf"\.{_WORD}{{16,64}}\.{_WORD}{{16,}}"),
    _token("AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    _token("eyJ", rf"(?<![_-]eyJ){_WORD}{{8,}}+\.eyJ{_WORD}{{8,}}+\.{_WORD}{{8,}}"),
)
# Secrets known by what stands before them, which is kept.
_LABELLED = (
    re.compile(r"(://[^\s/:@]{1,64}:)(?![$<{*\[])[^\s/@]{6,200}(?=@)"),
    *(
        re.compile(rf"({label}[\"']?[ \t]*[:=][ \t]*[\"']?)[A-Za-z0-9/+]{{40}}")
        for label in ("secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey")
    ),
    re.compile(r"(AccountKey=)[A-Za-z0-9/+]{60,}=*"),
)


# Each token above has 15 such characters in a row, and the other patterns need one of these words.
_AS_ONE_LETTER = re.sub(rb"[\w\\./-]", b"t", re.sub(rb"[^\w\\./-]", b" ", bytes(range(256))))
_LONG_RUN = re.compile(b"t" * 15 + b"t*")
_OTHER_CUES = ("PRIVATE KEY", "_access_key", "_ACCESS_KEY", "AccessKey", "AccountKey=")


def masked_as_in_0_1_0(text: str) -> str:
    return _masked(text) if _may_mask(text) else text


def _may_mask(text: str) -> bool:
    """Trying the patterns on the long words alone spares most pages their cost."""
    kinds = text.encode("ascii", "replace").translate(_AS_ONE_LETTER)
    long_words = " ".join(text[run.start() : run.end()] for run in _LONG_RUN.finditer(kinds))
    return (
        any(pattern.search(long_words) for pattern in _PATTERNS)
        or any(cue in text for cue in _OTHER_CUES)
        or bool(_LABELLED[0].search(text))
    )


def _masked(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(lambda found: _MASK + "\n" * found[0].count("\n"), text)
    for pattern in _LABELLED:
        text = pattern.sub(rf"\1{_MASK}", text)
    return text
