"""From a file's text to a page. Every exit gets its pages here, so none can miss the gate or the mask."""

from orgbrief.budget import clip
from orgbrief.pages.card import card_of
from orgbrief.pages.cleaning import cleaned_card, cleaned_fields, cleaned_values, secret_findings
from orgbrief.pages.dates import review_date
from orgbrief.pages.earlier import earlier_text
from orgbrief.pages.formats.markdown import read_prose
from orgbrief.pages.frontmatter import read_header, without_header_comments
from orgbrief.pages.gate import Policy, why_withheld
from orgbrief.pages.hidden import visible_text, with_html_unbroken
from orgbrief.pages.page import Finding, Page, Withheld
from orgbrief.pages.secrets import mask_secrets
from orgbrief.quoting import inert, without_controls


def parse_page(path: str, raw: str, policy: Policy) -> Page | Withheld:
    source = without_controls(raw)
    header = read_header(source)
    findings = [Finding(path, "header", inert(header.fault), 1)] if header.fault else []
    shown = header._replace(values=cleaned_values(header.values))
    if reason := why_withheld(header, policy):
        return Withheld(path, reason, clip(shown.first("notice"), 300), findings)

    head = without_header_comments(visible_text(source[: header.end]).text, header)
    body = source[header.end :]
    head_lines = head.count("\n")
    visible = visible_text(body)
    if visible.unclosed_line:
        message = "a comment or hidden element is never closed, so the rest of the page is not served"
        findings.append(Finding(path, "comment", message, head_lines + visible.unclosed_line))

    unmasked = head + visible.text
    masked = mask_secrets(unmasked)
    masked_body = masked.split("\n", head_lines)[-1] if visible.text else ""
    fields = read_prose(with_html_unbroken(body, masked_body), head_lines + 1)
    served_fields = cleaned_fields(fields)
    findings += secret_findings(path, unmasked, masked, fields, served_fields)

    stale_after, date_fault = review_date(shown)
    if date_fault:
        findings.append(Finding(path, "date", date_fault, 1))
    card = cleaned_card(card_of(path, shown, served_fields, stale_after))
    text = inert(masked)
    return Page(card, text, served_fields, shown.values, findings, earlier_text(raw, text))
