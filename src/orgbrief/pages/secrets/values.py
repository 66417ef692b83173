"""Tells a secret from what stands in for one: a placeholder, a variable, a piece of code or a word."""

import re

_PLACEHOLDER = re.compile(
    r"\$[{(]|\$\w+$|\$env:|\{\{|\{%|#\{|%\(|%\w+%$|%s$|<.*>|<[A-Za-z _-]+$"
    r"|\{[\w .-]*\}?$|\[[\w .-]*\]?$|__\w+__$|@\w+@$"
    r"|.*(?:[xX]{4}|\*{3}|\.{3}|…|•{2}|_{4}|\$\{|\{\{)"
)
# A call, an index or a dotted name: `getpass()`, `env["KEY"]`, `config.db.password`.
_NAME = r"[A-Za-z_@$][A-Za-z_-]*+\d{0,3}"
_CODE = re.compile(rf"{_NAME}(?:(?:\??\.|::|->){_NAME})*+[(\[<].*|{_NAME}(?:(?:\??\.|::|->){_NAME})++")
_PLACE = re.compile(
    r"[a-z][a-z0-9+]*://|(?:arn|vault|ssm|env|file|ref|secret):|(?:~|\.{1,2})?/[\w.-]+/|[A-Z]:\\"
)
_FILE_OR_PATH = re.compile(r"[a-z0-9_.-]+(?:/[a-z0-9_.-]+)+|[\w./-]+\.(?:txt|json|pem|key|env|ya?ml|md)")
# The name of a method, a rule of a form or a time: `WPA2-Personal`, `required|min:8`, `2026-03-01T10:00`.
_DESCRIPTION = re.compile(
    r"(?:[a-z]+[/-])?(?:wpa[23]|tls ?1\.\d|2fa|oauth2|fido2|1password)(?:[/-][a-z]+)?"
    r"|(?:required|nullable)\|.*"
    r"|\d{4}-\d\d-\d\dT[\d:.+Z-]+",
    re.IGNORECASE,
)
_LAST_LATIN_LETTER = "\u024f"
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A value made of plain words with one of these among them names the secret, or the lack of one.
_STAND_IN = re.compile(
    r"(?:my|your)?(?:secret)?(?:pass(?:word|wd)?|pwd|secrets?|token|key|credentials?)"
    r"|your|my|here|example|sample|dummy|fake|test(?:ing)?|placeholder|change(?:me|it)?|replace|insert|enter"
    r"|redacted|masked|hidden|removed|todo|tbd|foo|bar|foobar"
    r"|none|null|nil|true|false|yes|no|str(?:ing)?|text|value|required|optional|default|empty|unset|undefined"
    r"|same|see|ask|use|flag|option|argument|parameter|switch"
    r"|postgres|mysql|root|admin|guest|user(?:name)?|vault|keychain|bitwarden|lastpass|keepass",
    re.IGNORECASE,
)


def is_password(value: str, *, may_be_code: bool = False) -> bool:
    """Whether a value that is labelled as a password is one. It may be a plain word."""
    if len(value) < 4 or not re.search(r"\w", value) or _PLACEHOLDER.match(value):
        return False
    if _PLACE.match(value) or _FILE_OR_PATH.fullmatch(value) or _DESCRIPTION.fullmatch(value):
        return False
    if re.fullmatch(r"[A-Za-z_ .-]+", value):
        if any(map(_STAND_IN.fullmatch, _NAME_PART.findall(value))):
            return looks_random(value)
        if value.isupper() and "_" in value:
            return False
    is_code = may_be_code and _CODE.fullmatch(value)
    is_call = value.endswith((")", "]", "(", "[")) or "('" in value
    return not is_code or (looks_random(value) and not is_call)


def is_token(value: str) -> bool:
    """Whether a value with a weaker label, such as `token` or `key`, is a secret."""
    return is_password(value, may_be_code=True) and len(value) >= 10 and looks_random(value)


def is_no_word(value: str) -> bool:
    """Whether a value could not be the next word of a sentence, as "required", "16+" or "SHA-256" could."""
    if len(value) < 6 or " " in value or max(value) > _LAST_LATIN_LETTER or value[0] in "([":
        return False
    is_term = re.fullmatch(
        r"[A-Z]+-?\d{1,4}|\d+-[a-z]+|[\d-]+|(?i:argon2|pbkdf2|oauth2|sha\d|base64|1password)\w*",
        value,
        re.ASCII,
    )
    has_digit = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return not is_term and bool(has_digit or re.search(r"\w[!@#$%^&*]+\w", value) or looks_random(value))


def looks_random(value: str) -> bool:
    """Names and words have long runs of one kind of character, and what a machine drew has not."""
    if re.fullmatch(r"(?=.*\d)[0-9a-fA-F-]{16,}", value):
        return True
    if re.search(r"[A-Za-z0-9]{16}", value) and len(re.findall(r"\d[A-Za-z]", value)) >= 2:
        return True
    runs = re.findall(rf"{_NAME_PART.pattern}|\d+", value)
    # A name with separators may well have short parts, as `db-v2-eu` has.
    longest_mean_run = 3.2 if re.search(r"[\W_]", value) else 3.6
    return len(runs) >= 4 and sum(map(len, runs)) / len(runs) < longest_mean_run
