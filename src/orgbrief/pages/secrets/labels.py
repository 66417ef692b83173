"""Secrets that are known by the label before them, which is kept."""

import re
from collections.abc import Iterator

from orgbrief.pages.secrets.cues import Positions
from orgbrief.pages.secrets.shapes import Span
from orgbrief.pages.secrets.values import is_no_word, is_password, is_token

_OTHER_LANGUAGES = (
    *("kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "lösenord", "salasana", "hasło"),
    *("пароль", "パスワード", "密码", "密碼", "비밀번호"),
)
_PASSWORD = (
    r"pass(?:word|wd|phrase|code|ord|wort)|(?:(?<![a-z])|(?<=require)|(?<=store)|(?<=key)|(?-i:(?=Pass)))(?:pass|pwd|pw|psk)"
    r"|(?:(?<=bind)|(?<=root))pw"
    rf"|{'|'.join(_OTHER_LANGUAGES)}"
)
_TOKEN = (
    r"secret|credentials?|token|key(?:.base|.data)?|(?-i:_PAT)|(?<![a-z])auth|salt|session.?id"
    r"|(?<=recovery )code|(?<=[?&;-])(?:sig|signature|code)"
)
_SEPARATOR = (
    r"""(?:: ?&?[Ss]tr(?:ing)? ?= ?)(?=["'])|"""
    r"""(?: (?:for|of|to) [\w .-]{1,40}| \([\w .-]{1,40}\))\**:\** +(?!"[^"\n]{0,80} )|"""
    r"""" \{\s+default *= *|"""
    r"""(?!: *\n)["'`*\]]{0,3}(?:[ \t]*(?::=|=>|=(?!=)|[:：](?: [|>]-?\n)?|\|)|"? value=|,?\s+"?value"?:|>)"""
    r"""\*{0,2}[ \t]*"""
    r"""|["'], *(?=["'])|\((?=["'])|:? *\n(?: +|: )(?=\S+ *(?:\n|\Z))| [-–—] """
    r"|:\**\n\n?```\w*\n(?=\S+\n```)"
    r"|(?: for [\w .-]{1,40}?)? (?:is|er|ist|lautet|est|es):? \**|[ \t]+"
)
_VALUE = (
    r""""(?P<double>[^"\n]{1,8000})"|'(?P<single>[^'\n]{1,8000})'|`(?P<ticked>[^`\n]{1,8000})`"""
    r"""|(?P<bare>[^\s"'`]\S{0,199})"""
)
_LABELLED = re.compile(
    rf"(?:(?P<password>{_PASSWORD})|{_TOKEN})(?:\\?_(?:prod|production|staging|live|dev|old|new|\d))?\d?"
    rf"(?P<separator>{_SEPARATOR})(?={_VALUE})",
    re.IGNORECASE,
)
# Each label starts with one of these.
LABEL_CUES = (
    *("pass", "pw", "psk", *_OTHER_LANGUAGES, "secret", "credential", "token", "key"),
    *("_pat", "auth", "sig", "code", "salt", "session"),
)
# Most keys and some tokens are no secret, so the word before them decides.
_BEFORE_A_SECRET_KEY = re.compile(
    r"(?:(?i:api|access|secret|private|account|signing|encryption|master|licen[cs]e|subscription|app|application"
    r"|client|auth|admin|service"
    r"|shared|storage|role|deploy|routing|integration|recovery)(?:\\?[_ .-])?|[A-Z]_|[?&])\Z"
)
_BEFORE_A_PLAIN_VALUE = re.compile(
    r"(?:page|search|next|continuation|public|publishable|cache|\.svg\?)[_-]?\Z", re.IGNORECASE
)
_BEFORE_A_TOKEN = re.compile(r"(?:\A|[^a-z]|auth|api|access)\Z", re.IGNORECASE)
_STARTS_A_CLAUSE = re.compile(r"(?:^|[,/|])\s*$")
_BEFORE_THE_NOUN_PASS = ("_", "-", ".", '"', "require", "store", "key")
_REST_OF_A_VALUE = re.compile(r"""[^\s"'`<)&;]+""")
_LONGEST_LABEL = 60

_TABLE = re.compile(r"^(\|.*\|)[ \t]*\n\|[ :|-]+\n((?:\|.*\n?)+)", re.MULTILINE)
_PASSWORD_COLUMN = re.compile(rf"[\w *]*(?:{_PASSWORD}|api key|token|secret)[ *]*", re.IGNORECASE)


def labelled_secrets(text: str, cues: Positions) -> Iterator[Span]:
    for word in cues.keys() & LABEL_CUES:
        covered = 0
        for position in cues[word]:
            label = _LABELLED.match(text, position) if position >= covered else None
            if label and (span := _secret_after(label)):
                yield span
                covered = span[1]
    if "|" in text and "\n|" in text:
        yield from _password_columns(text)


def _secret_after(label: re.Match[str]) -> Span | None:
    quoting = next(name for name in ("double", "single", "ticked", "bare") if label[name])
    start, value = label.start(quoting), label[quoting]
    before = label.string[max(label.start() - _LONGEST_LABEL, 0) : label.start()].rpartition("\n")[2]
    if not _names_a_secret(label, before):
        return None
    if value[0] == value[-1] == " ":  # the words between two quotations
        return None
    if quoting == "bare":
        if value.startswith("{") and is_token(inside := value[1:].partition("}")[0]):
            return start + 1, start + 1 + len(inside)  # braces quote a value in a connection string
        value = _without_what_follows(value, before)
        if "](" in value or value.endswith("[secret"):  # a link's words, or what is masked already
            return None
    if label["password"]:
        is_secret = is_password(value, may_be_code=quoting == "bare") and (
            is_no_word(value) or _is_assignment(label, before, quoting, value)
        )
    elif label[0].lower().startswith("secret") and _is_assignment(label, before, quoting, value):
        is_secret = is_token(value) or (is_no_word(value) and is_password(value, may_be_code=True))
    else:
        is_secret = is_token(value) and " " not in value
    if not is_secret:
        return None
    # Only the start of a long bare value was looked at.
    rest = _REST_OF_A_VALUE.match(label.string, label.end("bare")) if value == label["bare"] else None
    return start, rest.end() if rest else start + len(value)


def _value(label: re.Match[str]) -> str:
    return label["double"] or label["single"] or label["ticked"] or label["bare"]


def _names_a_secret(label: re.Match[str], before: str) -> bool:
    name, separator = label[0].lower(), label["separator"]
    if label["password"] in ("PW", "PSK") and not before.endswith("_"):  # these also abbreviate other things
        return is_no_word(_value(label)) and bool(re.search(r"\d", _value(label)))
    if label["password"] in ("pass", "Pass") and not before.endswith(_BEFORE_THE_NOUN_PASS):
        # Otherwise it is the verb.
        return "=" in separator or (":" in separator and _STARTS_A_CLAUSE.search(before) is not None)
    if _BEFORE_A_PLAIN_VALUE.search(before):
        return False
    if name.startswith("key"):
        is_long = re.fullmatch(r"(?=.*[A-Z])[A-Za-z0-9+/=]{32,}", _value(label))
        return bool(
            _BEFORE_A_SECRET_KEY.search(before) or (is_long and not before.lower().endswith("public "))
        )
    return not label[0].startswith("token") or bool(_BEFORE_A_TOKEN.search(before))


def _without_what_follows(value: str, before: str) -> str:
    """An address or a connection string goes on after the value, and a sentence ends."""
    if re.search(r"[?&][\w.-]*$", before):
        value = re.split(r"[&#)>\]]", value)[0]
    value = re.split(r"""["`]|</|;(?=[\w ]+=|\w+$)|&(?=\w+=)|'(?!\w)""", value)[0]
    value = value.removesuffix("**").rstrip(",;|")
    if not value.endswith("..."):
        value = value.rstrip(".:")
    return value if "(" in value else value.rstrip(")")


def _is_assignment(label: re.Match[str], before: str, quoting: str, value: str) -> bool:
    """Whether the value is set as in a settings file or a command, where even a plain word is the secret."""
    separator = label["separator"]
    if quoting in ("double", "single"):
        is_set = bool(re.search("[:=]", separator)) or label["password"] == "PASSWORD"
        is_message = re.fullmatch(r"[\w,.:!?']+(?: [\w,.:!?']+)+", value) and "phrase" not in label[0].lower()
        return (is_set or before.endswith("-")) and not is_message
    if quoting == "ticked":
        return ":" in separator and "`" not in separator
    if separator == ">":
        return label.string.startswith("</", label.start("bare") + len(value))
    if separator == "=" or (separator == " " and re.search(r"(?:--[\w-]*|login \S+ )$", before)):
        return not value.startswith("-") and not re.search(r"[(,] ?\w*$", before)
    ends_line = (
        not label.string[label.start("bare") + len(value) :][:80]
        .partition("\n")[0]
        .partition(" #")[0]
        .strip()
    )
    is_setting = re.fullmatch(r"[ \t-]*[\w.-]*", before) and not label[0].istitle()
    return bool(
        ends_line and re.search("[:=]", separator) and (is_setting or "-" in value or value.isdigit())
    )


def _password_columns(text: str) -> Iterator[Span]:
    for table in _TABLE.finditer(text):
        columns = [
            n for n, name in enumerate(table[1].split("|")[1:]) if _PASSWORD_COLUMN.fullmatch(name[:60])
        ]
        if not columns:
            continue
        for row in re.finditer(".+", table[2]):
            for column, cell in enumerate(re.finditer(r"\|[ `]*([^|`]*)[^|]*", row[0])):
                value = cell[1].rstrip()
                if column in columns and is_no_word(value) and is_password(value, may_be_code=True):
                    start = table.start(2) + row.start() + cell.start(1)
                    yield start, start + len(value)
