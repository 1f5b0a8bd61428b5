"""What a file's own bytes say before any decoding: what kind of file it is, and whether it was cut short."""

from pathlib import Path
from typing import BinaryIO

from ...formats.files import file_head

_PNG = b"\x89PNG\r\n\x1a\n"
_FORMS = "Give MP4, MOV, WebM, MKV, GIF or a folder of frames."
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip", b"sidx")
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_MATROSKA_CLUSTER = b"\x1f\x43\xb6\x75"
_MATROSKA_FRAMES = (_MATROSKA_CLUSTER, b"\xa3", b"\xa0")  # a cluster, a simple block and a block group
_MOST_BOXES = 300_000


def is_animation(file: Path) -> bool:
    """Say whether a `.webp` or `.png` file holds a whole clip, as generators' previews often do."""
    return file.suffix.lower() in (".webp", ".png") and _is_animated(file_head(file))


def why_not_a_video(file: Path) -> str:
    """Give the rest of the sentence "FILE is not a video", and a remedy."""
    head = file_head(file)
    if head[8:12] == b"WEBP" and _is_animated(head):
        return f" that can be decoded here, but an animated WebP. {_FORMS}"
    if head.startswith((_PNG, b"\xff\xd8\xff")) or head[8:12] == b"WEBP":
        if any(other != file and other.suffix == file.suffix for other in file.parent.iterdir()):
            return " but a single picture. For a clip of numbered frames, give their folder."
        return " but a single picture, which shows no movement. Give a video."
    if head.startswith(b"version https://git-lfs"):
        return " but a Git LFS pointer. Fetch the video with `git lfs pull`."
    if head.startswith((b"# cinetechbench", b"# time")):
        return " but a saved path. Give the video itself; `score generation` takes saved paths."
    return f", or its header is damaged. {_FORMS}"


def _is_animated(head: bytes) -> bool:
    if head.startswith(_PNG):
        position = len(_PNG)
        while (name := head[position + 4 : position + 8]) not in (b"acTL", b"IDAT", b""):
            position += 12 + int.from_bytes(head[position : position + 4])
        return name == b"acTL" and int.from_bytes(head[position + 8 : position + 12]) > 1
    return head[8:16] == b"WEBPVP8X" and bool(int.from_bytes(head[20:21]) & 2)


def is_truncated(file: BinaryIO, size: int) -> bool:
    """Say whether a container's own header promises more bytes than the file has. FFmpeg does not report that."""
    head = file.read(12)
    if head[4:8] in _MP4_BOXES:
        return _mp4_end(file, size) > size
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _matroska_end(file, size) > size
    if head.startswith(b"RIFF"):
        declared = int.from_bytes(head[4:8], "little")
        return declared != 0xFFFFFFFF and declared + 8 > size + 1  # the last pad byte is often left out
    if head.startswith(b"GIF8"):
        file.seek(max(0, size - 4096))
        return not file.read().rstrip(b"\0\r\n ").endswith(b"\0;")
    return False


def _mp4_end(file: BinaryIO, size: int) -> int:
    position = 0
    for _ in range(_MOST_BOXES):
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:16])
        if len(header) < 8 or length < 8:  # the end, or a box that runs to it
            break
        if position + length > size:
            # Phones append data of their own after the last box.
            return position + length if header[4:8] in _MP4_BOXES else position
        position += length
    return position


def _matroska_end(file: BinaryIO, size: int) -> int:
    file.seek(4)
    file.seek(min(_matroska_length(file), 4096), 1)
    if file.read(4) != _MATROSKA_SEGMENT:
        return 0
    if length := _matroska_length(file):
        return length + file.tell()
    # A live recording states no total length, so walk its elements, and descend into those of unknown length.
    for _ in range(_MOST_BOXES):
        first = file.read(1)
        if not first or first[0] < 0x10:  # the end, or no valid element ID
            break
        name = first + file.read(8 - first[0].bit_length())
        end = _matroska_length(file) + file.tell()
        if end > size:
            return end if name in _MATROSKA_FRAMES else 0
        file.seek(end)
    return 0


def _matroska_length(file: BinaryIO) -> int:
    """Read a variable-length integer. The "unknown" of a live recording gives 0."""
    first = file.read(1)
    if first in (b"", b"\0"):
        return 0
    width = 9 - first[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(first + file.read(width - 1)) & unknown
    return 0 if length == unknown else length
