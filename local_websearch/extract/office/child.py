"""Run as a program: a Word, PowerPoint, Excel, OpenDocument or EPUB file on stdin, marked Markdown on stdout."""

import io
import re
import sys
import zipfile
import zlib
from xml.parsers import expat

import anydoc

from local_websearch.extract.office.typed_code import TypedCode
from local_websearch.extract.office.writing import marked_text

_MAX_EXPANDED_MB = 100
_CONTENT = re.compile(r"(xl/worksheets|ppt/slides)/[^/]+\.xml|.+\.x?html?")


def _check_archive(data: bytes) -> None:
    """By the sizes that it declares. anydoc has limits of its own for one that lies."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        sys.exit("the zip archive is damaged or cut short")
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        sys.exit("encrypted")
    if sum(member.file_size for member in members) > _MAX_EXPANDED_MB << 20:
        sys.exit(f"oversized: it expands to more than {_MAX_EXPANDED_MB} MB")
    # anydoc passes over a sheet, slide or chapter that it can't read, and doesn't say so.
    for member in (each for each in members if _CONTENT.fullmatch(each.filename)):
        try:
            # No more than it declares, however far it would expand.
            with archive.open(member) as file:
                content = file.read(member.file_size + 1)
            if member.filename.endswith(".xml"):
                expat.ParserCreate().Parse(content, True)
        except (zipfile.BadZipFile, zlib.error, EOFError, expat.ExpatError):
            sys.exit(f"its part {member.filename!a} is damaged")


def main() -> None:
    data = sys.stdin.buffer.read()
    if data.startswith(b"PK"):
        _check_archive(data)
    try:
        document = anydoc.to_document(data)
    except anydoc.EncryptedError:
        sys.exit("encrypted")
    except anydoc.ResourceLimitError as error:
        sys.exit(f"oversized: {error}")
    except anydoc.UnsupportedError:
        # The wrapper round an encrypted Office file says nothing of the format inside.
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in data
        sys.exit("encrypted" if is_encrypted else "it is damaged, or in no format that can be read")
    except anydoc.ConvertError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(marked_text(document, TypedCode(data)).encode(errors="surrogatepass"))


if __name__ == "__main__":
    main()
