"""From a file's text to a page. Every exit gets its pages here, so none can miss the gate or the mask."""

from orgbrief.budget import clip
from orgbrief.pages.card import card_of
from orgbrief.pages.dates import iso_date
from orgbrief.pages.formats.markdown import read_prose
from orgbrief.pages.frontmatter import read_header
from orgbrief.pages.gate import Policy, why_withheld
from orgbrief.pages.page import Field, Finding, Page, Withheld
from orgbrief.pages.secrets import mask_secrets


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
    return Page(card_of(path, shown, fields, stale_after), head + body, fields, values, findings)


def _masked(field: Field) -> Field:
    blocks = [block._replace(text=mask_secrets(block.text)) for block in field.blocks]
    return field._replace(heading=mask_secrets(field.heading), blocks=blocks)
