"""Draw resources/icons/app.svg into the icon formats of Windows and macOS. Run it after changing that file."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader, QImageWriter

SOURCE = Path(__file__).resolve().parent.parent / "resources" / "icons" / "app.svg"


def png(size: int) -> bytes:
    reader, buffer = QImageReader(str(SOURCE)), QBuffer()
    reader.setScaledSize(QSize(size, size))
    if not QImageWriter(buffer, b"png").write(reader.read()):
        raise OSError(f"{SOURCE}: {reader.errorString()}")
    return bytes(buffer.data().data())


def ico() -> bytes:
    """Return a Windows icon: a table of sizes and offsets, followed by one PNG for each size."""
    images = {size: png(size) for size in (16, 24, 32, 48, 256)}
    header, offset = struct.pack("<3H", 0, 1, len(images)), 6 + 16 * len(images)
    for size, image in images.items():
        header += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(image), offset)
        offset += len(image)
    return header + b"".join(images.values())


def icns() -> bytes:
    """Return a macOS icon: one tagged block with a PNG for each size."""

    def block(kind: bytes, data: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(data)) + data

    sizes = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512}
    return block(b"icns", b"".join(block(kind, png(size)) for kind, size in sizes.items()))


if __name__ == "__main__":
    SOURCE.with_suffix(".ico").write_bytes(ico())
    SOURCE.with_suffix(".icns").write_bytes(icns())
