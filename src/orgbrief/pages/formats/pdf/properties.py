"""A PDF's properties. PDFium gives only the standard ones, and a sensitivity label is among the others."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pypdf
import pypdfium2


def properties_of(pdf: pypdfium2.PdfDocument) -> list[tuple[str, str]]:
    # PDFium mends a damaged file, and opens one that only forbids editing, so pypdf is given its copy.
    copy = io.BytesIO()
    pdf.save(copy, flags=pypdfium2.raw.FPDF_REMOVE_SECURITY)
    reader = pypdf.PdfReader(copy)
    information: dict[Any, Any] = reader.metadata or {}
    return [
        *((key.removeprefix("/"), str(information[key])) for key in information),
        *_xmp_properties(reader),
    ]


def _xmp_properties(reader: pypdf.PdfReader) -> Iterator[tuple[str, str]]:
    with suppress(pypdf.errors.PdfReadError):  # many programs write XMP that is not well-formed
        if xmp := reader.xmp_metadata:
            yield from ((key, str(value)) for key, value in xmp.custom_properties.items())
            yield from (("xmp.subject", value) for value in (xmp.dc_description or {}).values())
            yield from (("xmp.tags", value) for value in [xmp.pdf_keywords or "", *(xmp.dc_subject or ())])
