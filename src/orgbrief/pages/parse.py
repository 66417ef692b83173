"""From a file's text to a page. Every exit gets its pages here, so none can miss the gate or the mask."""

import html
import re

from orgbrief.budget import clip
from orgbrief.pages.dates import iso_date
from orgbrief.pages.formats.markdown import read_prose
from orgbrief.pages.frontmatter import Header, read_header
from orgbrief.pages.gate import Policy, why_withheld
from orgbrief.pages.order import without_suffix
from orgbrief.pages.page import Block, Card, Field, Finding, Page, Withheld
from orgbrief.pages.secrets import mask_secrets

_MARKED_STATUSES = ("draft", "deprecated")
_ENTITY = re.compile(r"&#?\w{1,32};")


def parse_page(path: str, raw: str, policy: Policy) -> Page | Withheld:
    header = read_header(raw)
    findings = [Finding(path, "header", header.fault)] if header.fault else []
    values = {mask_secrets(key): [*map(mask_secrets, items)] for key, items in header.values.items()}
    shown = header._replace(values=values)
    if reason := why_withheld(header, policy):
        return Withheld(path, reason, clip(shown.first("notice"), 300), findings)

    head, body = mask_secrets(raw[: header.end]), mask_secrets(raw[header.end :])
    fields = read_prose(body, head.count("\n") + 1)
    # Entities, escapes or emphasis can hide a secret's shape until the Markdown is read.
    prose = "\n".join(
        text for field in fields for text in (field.heading, *(block.text for block in field.blocks))
    )
    hidden_secret = mask_secrets(prose) != prose
    if hidden_secret:
        fields = [_masked(field) for field in fields]
    if hidden_secret or head + body != raw:
        findings.append(Finding(path, "secret", "it holds a private key or token, which is served masked"))

    try:
        stale_after = iso_date(shown.first("stale_after")) if shown.first("stale_after") else ""
    except ValueError as error:
        stale_after = ""
        findings.append(Finding(path, "date", f"stale_after: {shown.first('stale_after')[:40]} {error}"))
    return Page(_card(path, shown, fields, stale_after), head + body, fields, values, findings)


def described(card: Card, description: str) -> Card:
    """The card with `description` as its first field, unless it has one already."""
    if card.description or not description.strip():
        return card
    return card._replace(
        description=clip(" ".join(description.split()), 2000), field_count=card.field_count + 1
    )


def _card(path: str, header: Header, fields: list[Field], stale_after: str) -> Card:
    top_heading = next((field.heading for field in fields[:2] if field.level == 1), "")
    status = header.first("status").casefold()
    with_text = [field for field in fields if field.blocks]
    card = Card(
        path=path,
        title=clip(
            _decoded(header.first("title")) or top_heading or without_suffix(path.rpartition("/")[2]), 200
        ),
        description="",
        opening=_opening(with_text),
        field_count=len(with_text),
        status=status if status in _MARKED_STATUSES else "",
        stale_after=stale_after,
    )
    description = header.first("description")
    if any(mark in description for mark in "[<{"):
        description = " ".join(field.prose for field in read_prose(description))
        return described(card, mask_secrets(description))
    return described(card, _decoded(description))


def _decoded(text: str) -> str:
    """Site generators put a header's values into HTML as they are, so people write `&amp;` there."""
    return mask_secrets(" ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split()))


def _opening(fields: list[Field]) -> str:
    """Without the few words, such as "Back to the index", that often stand first beside a link."""
    if not fields:
        return ""
    blocks = fields[0].blocks[:5]
    is_signpost = fields[0].links and len(blocks[0].text) < 40 and blocks[0].text[-1:] not in ".:。"
    return clip(fields[0]._replace(blocks=blocks[1:] if is_signpost and blocks[1:] else blocks).prose, 160)


def _masked(field: Field) -> Field:
    blocks = [Block(block.line, mask_secrets(block.text), block.is_code) for block in field.blocks]
    return field._replace(heading=mask_secrets(field.heading), blocks=blocks)
