"""The address of a git repository: a URL, `user@host:path`, or a local folder."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_DEFAULT_PORTS = {"https": 443, "http": 80, "ssh": 22, "git": 9418}
_SCP_LIKE = re.compile(r"(?:(?P<user>[^/@]*)@)?(?P<host>[^/\\:@]{2,}):(?P<path>.*)")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+")
_CREDENTIALS = re.compile(r"(?<=://)\S*@")


class Address(NamedTuple):
    scheme: str
    """"file" for a local folder."""
    host: str
    """With its port, unless that is the usual one."""
    path: str
    public: str
    """The address as it may be shown and cached: without a password or token."""


def parse_address(text: str) -> Address:
    """Raises ValueError, without quoting `text`, for anything that git could take for more than a place."""
    if not text or text.startswith("-") or not text.isprintable() or re.match(r"[\w+.-]+::", text):
        raise ValueError("it is not the address of a repository")
    if "://" in text:
        return _from_url(text)
    if scp := _SCP_LIKE.fullmatch(text):
        if not _HOST.fullmatch(scp["host"]) or ":" in (scp["user"] or "") or scp["path"].startswith("-"):
            raise ValueError("it is not of the form user@host:path")
        return Address("ssh", scp["host"].lower(), scp["path"], text)
    return Address("file", "", text, text)


def without_credentials(message: str, address: str) -> str:
    """For git's messages, which may quote the address or a part of it."""
    message = _CREDENTIALS.sub("", message)
    if "://" in address and (password := urlsplit(address).password):
        message = message.replace(password, "…").replace(unquote(password), "…")
    return message


def _from_url(text: str) -> Address:
    try:
        url = urlsplit(text)
        port = url.port
    except ValueError:
        raise ValueError("it is not a valid URL") from None
    if url.scheme == "file":
        from urllib.request import url2pathname

        return Address("file", "", url2pathname(url.path), f"file://{url.path}")
    if url.scheme not in _DEFAULT_PORTS:
        raise ValueError("it must use https, http, ssh, git or file")
    # Git and Python could read such an address differently, and so disagree on whom it contacts.
    is_unclear = re.search(r"[\\\s?#]", text) or "@" in url.path or url.netloc.startswith("-")
    if is_unclear or not _HOST.fullmatch(url.hostname or "") or (url.scheme == "ssh" and "%" in url.netloc):
        raise ValueError("it is not a plain URL of the form scheme://host/path")
    host = url.hostname or ""
    if port not in (None, _DEFAULT_PORTS[url.scheme]):
        host += f":{port}"
    # Over HTTP, a token often stands in the user's place.
    user = f"{url.username}@" if url.username and url.scheme == "ssh" else ""
    return Address(
        url.scheme, host, url.path, f"{url.scheme}://{user}{url.netloc.rpartition('@')[2]}{url.path}"
    )
