"""Run as a program: a Word, PowerPoint, Excel, OpenDocument or EPUB file on stdin, Markdown on stdout."""

import io
import sys
import zipfile

import anydoc

_MAX_EXPANDED_MB = 100


def _check_archive(data: bytes) -> None:
    """By the sizes that it declares. anydoc has limits of its own for one that lies."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile:
        sys.exit("the zip archive is damaged or cut short")
    if any(member.flag_bits & 1 for member in members):
        sys.exit("encrypted")
    if sum(member.file_size for member in members) > _MAX_EXPANDED_MB << 20:
        sys.exit(f"oversized: it expands to more than {_MAX_EXPANDED_MB} MB")


def main() -> None:
    data = sys.stdin.buffer.read()
    if data.startswith(b"PK"):
        _check_archive(data)
    try:
        markdown = anydoc.to_markdown_bytes(data, ocr="reject")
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
    sys.stdout.buffer.write(markdown.encode(errors="replace"))


if __name__ == "__main__":
    main()
