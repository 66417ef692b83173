"""The zip archive that a Word document is, unpacked within limits."""

import io
import zipfile
import zlib
from xml.etree import ElementTree

from orgbrief.pages.formats.document import FormatError
from orgbrief.pages.formats.signatures import why_not

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MOST_UNPACKED_BYTES = 50_000_000

# "Strict" documents have the same elements under another name.
_STRICT_WORD = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


class Package:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"PK"):
            is_encrypted = _ENCRYPTED_STREAM in data
            raise FormatError("it is encrypted" if is_encrypted else why_not("a Word document", data))
        try:
            self._parts = _unpacked(zipfile.ZipFile(io.BytesIO(data)))
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            raise FormatError("it is damaged: its zip archive cannot be unpacked") from None
        except RuntimeError:  # zipfile's way to ask for a password
            raise FormatError("it is encrypted") from None
        if not self.parts("word/document"):
            raise FormatError("despite its name it is a zip archive with no Word document in it")
        # Entities could swell a part far past its size. Word never declares any.
        if any(b"<!DOCTYPE" in part for part in self._parts.values()):
            raise FormatError("it is damaged: its XML declares entities")

    def parts(self, *prefixes: str) -> list[str]:
        return [name for name in self._parts if name.startswith(prefixes)]

    def xml(self, name: str) -> ElementTree.Element:
        """An empty element for a part that is not there."""
        try:
            part = self._parts.get(name, b"<absent/>")
            return ElementTree.fromstring(part.replace(_STRICT_WORD, WORD.strip("{}").encode()))
        except ElementTree.ParseError:
            raise FormatError("it is damaged: its XML is not well-formed") from None

    def replace(self, name: str, root: ElementTree.Element) -> None:
        self._parts[name] = ElementTree.tostring(root)

    def without_media(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, part in self._parts.items():
                archive.writestr(name, part)
        return packed.getvalue()


def _unpacked(archive: zipfile.ZipFile) -> dict[str, bytes]:
    """Only the XML: pictures are never unpacked."""
    entries = [entry for entry in archive.infolist() if entry.filename.endswith((".xml", ".rels"))]
    if sum(entry.file_size for entry in entries) > MOST_UNPACKED_BYTES:
        raise FormatError(f"unpacked, it inflates past the limit of {MOST_UNPACKED_BYTES:,} bytes")
    parts = {}
    for entry in entries:
        with archive.open(entry) as part:
            parts[entry.filename] = part.read(entry.file_size + 1)  # its stated size may be a lie
    return parts
