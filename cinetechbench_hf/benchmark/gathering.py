"""Gathering a benchmark's stills and clips in one folder: checked, copied, cut, downloaded or saved by hand."""

import hashlib
import json
import math
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from PIL import Image

from ..errors import InputError, shorten, some
from ..feedback import log, progress
from ..formats.files import (
    STILL_SUFFIXES,
    VIDEO_SUFFIXES,
    check_outside_hub_cache,
    file_key,
    name_key,
    replacing,
    walk,
    write_bytes,
    write_text,
)
from ..formats.run_files import locked
from ..formats.text import read_json
from ..media.pictures import check_still, encode
from ..media.video import read_frames, sample_frames
from ..media.video.cutting import Timecode, check_source, cut_clip
from ..records import Item, StrPath
from .sources import Data, MediaFolder, Source, open_source

STATUSES = ("present", "missing", "damaged")
TERMS = (
    "The stills and clips belong to their studios, and each site has its own terms of use. "
    "Honouring those terms, and the copyright, is up to you."
)
_MAX_THREADS = 8
_FORBIDDEN_IN_NAME = re.compile(r'[\0-\x1f\ud800-\udfff<>:"|?*]' if os.name == "nt" else r"[\0-\x1f\ud800-\udfff]")
_LONGEST_NAME = 230  # bytes; room is left for "_first_frame.png"
_YOUTUBE_ID = re.compile(r"(?:[?&]v=|youtu\.be/|/shorts/|/embed/)([\w-]{11})(?![\w-])")
_H264_CONTAINERS = (".mp4", ".mov", ".m4v", ".mkv")
_SAVED_STILL_SUFFIXES = (*STILL_SUFFIXES, ".jfif", ".jpe")  # Windows gives a JPEG either of the last two
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=(?:\.\w+)*$)")  # "name (1).jpg", a browser's second copy


@dataclass(frozen=True)
class MediaFile:
    id: str
    kind: str  # "still" or "clip"
    status: str  # "present", "missing" or "damaged"
    source_url: str
    path: str | None = None
    note: str = ""  # what was done for it, or what went wrong
    failed: bool = False  # it is damaged, or a cut or download of it went wrong


@dataclass(frozen=True)
class MediaReport:
    folder: str
    files: tuple[MediaFile, ...]
    checklist: str | None = None  # the page that lists the stills to save by hand, while any are lacking

    @property
    def counts(self) -> dict[str, int]:
        statuses = Counter(file.status for file in self.files)
        return {status: statuses[status] for status in STATUSES} | {"failed": sum(f.failed for f in self.files)}

    def to_dict(self) -> dict[str, Any]:
        files = [asdict(file) for file in self.files]
        return {"folder": self.folder, "counts": self.counts, "files": files, "checklist": self.checklist}


def prepare_media(
    out: StrPath,
    *,
    data: Data = None,
    config: str | None = None,
    raw: StrPath | None = None,
    images: StrPath | None = None,
    clips: StrPath | None = None,
    download: bool = False,
    delay: float = 1.0,
) -> MediaReport:
    """Fill `out`/images and `out`/clips, write each clip's end frames and prompt, and report on every file.

    `raw` holds whole source videos to cut; `images` and `clips` hold finished files to copy. With `download`, the
    rest is fetched from its links, `delay` seconds apart; the sites' terms are then yours to honour. Stills
    that are lacking after that are listed in `out`/missing_stills.html, to be saved by hand.
    """
    if not 0 <= delay < math.inf:
        raise InputError(f"The delay must be 0 seconds or more, not {delay}.")
    layout = Layout(Path(out))
    if layout.folder.exists() and not layout.folder.is_dir():
        raise InputError(f"{out} is not a folder.", "Give {out} a folder.")
    check_outside_hub_cache(layout.prompts)
    source = open_source(data, images=images, clips=clips)
    items = _distinct_items(source, config)
    source.gather_media(items)
    gatherer = _Gatherer(layout, source, items, None if raw is None else Path(raw), Path(images) if images else None)
    with locked(layout.folder / "media"):
        for folder in (layout.images, layout.clips):
            folder.mkdir(exist_ok=True)
        try:
            files = _gather(gatherer, items, delay if download else None)
        finally:
            gatherer.save_checks()
        _write_prompts(layout, source, items, files)
        checklist = _write_checklist(gatherer, items, files)
    return MediaReport(str(layout.folder), tuple(files), checklist)


class Layout:
    """Where each file goes in the output folder.

    Source videos and unfinished downloads are in hidden folders, so that they are never mistaken for clips.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.images, self.clips, self.frames = folder / "images", folder / "clips", folder / "frames"
        self.prompts, self.checklist = folder / "prompts.jsonl", folder / "missing_stills.html"
        self.sources, self.unfinished = folder / ".sources", folder / ".unfinished"
        self.checked = folder / ".checked.json"

    def target(self, item: Item) -> Path:
        return (self.clips if item.is_clip else self.images) / file_name(item)

    def cut_target(self, item: Item) -> Path:
        target = self.target(item)
        return target if target.suffix.lower() in _H264_CONTAINERS else target.with_suffix(".mp4")

    def end_frames(self, item: Item) -> tuple[Path, Path]:
        stem = self.target(item).stem
        return self.frames / f"{stem}_first_frame.png", self.frames / f"{stem}_last_frame.png"

    def downloaded_source(self, item: Item) -> Path:
        """Clips with one link share one download."""
        return self.sources / f"{hashlib.sha256(item.source_url.encode('utf-8', 'replace')).hexdigest()[:16]}.mp4"


def file_name(item: Item) -> str:
    """Only an id's last part is used, as in matching, so that no id leads out of the folder."""
    name = item.media_name.replace("\\", "/").rstrip("/").rpartition("/")[2].strip()
    if not name or name.startswith(".") or _FORBIDDEN_IN_NAME.search(name) or len(name.encode()) > _LONGEST_NAME:
        raise InputError(f"The id '{shorten(item.media_name)}' cannot be a file name. Mend it in the annotations.")
    if name.lower().endswith(VIDEO_SUFFIXES if item.is_clip else STILL_SUFFIXES):
        return name
    return name + (".mp4" if item.is_clip else ".jpg")


class SourceVideos:
    """The user's whole videos, found by a clip's name, its link's video id or file name, or its film's number."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = {file: _stem(file.name) for file in files if file.suffix.lower() in VIDEO_SUFFIXES}

    def find(self, item: Item) -> Path | None:
        named = [file for file, stem in self._files.items() if stem == name_key(item.media_name)]
        video_id = _YOUTUBE_ID.search(item.source_url)
        linked = file_key(unquote(re.split("[?#]", item.source_url)[0]))
        number = re.match(r"([0-9]{1,9})_", name_key(item.media_name))
        for found in (
            [file for file in named if file_key(file.name) == file_key(item.media_name)],
            named,
            [file for file in self._files if video_id and video_id[1] in file.stem],
            [file for file in self._files if file_key(file.name) == linked],
            [file for file, stem in self._files.items() if number and stem.lstrip("0") == number[1].lstrip("0")],
        ):
            if len(found) > 1:
                raise InputError(f"Its source could be any of {some(found)}. Keep one.")
            if found:
                return found[0]
        return None


def _stem(name: str) -> str:
    """yt-dlp adds its own extension to a name that has one: `clip.mp4.webm`."""
    return name_key(name.rpartition(".")[0])


class SavedStills:
    """Stills that the user saved by hand, whose names a browser may have changed. `unmatched` lists other pictures."""

    def __init__(self, files: Iterable[Path], items: Iterable[Item]) -> None:
        exact = {name_key(item.media_name) for item in items if not item.is_clip}
        owners: dict[str, list[str]] = defaultdict(list)
        for key in exact:
            owners[_words(key)].append(key)
        self._files: dict[str, list[Path]] = defaultdict(list)
        self.unmatched: list[Path] = []
        for file in files:
            keys = [name_key(file.name)] if name_key(file.name) in exact else owners[_words(_unnumbered(file))]
            if len(keys) == 1 and (file.suffix.lower() in _SAVED_STILL_SUFFIXES or not file.suffix):
                self._files[keys[0]].append(file)
            elif file.suffix.lower() in _SAVED_STILL_SUFFIXES:
                self.unmatched.append(file)

    def find(self, item: Item) -> Path | None:
        found = self._files[name_key(item.media_name)]
        if len(found) > 1 and len({file.read_bytes() for file in found}) > 1:
            raise InputError(f"It could be any of {some(found)}. Keep one.")
        return found[0] if found else None


def _unnumbered(file: Path) -> str:
    name = _COPY_NUMBER.sub("", file_key(file.name))
    return name_key(name.rpartition(".")[0] if name.endswith(_SAVED_STILL_SUFFIXES) else name)


def _words(name: str) -> str:
    """A browser puts `_` or `-` for each character that some file system forbids."""
    return " ".join(re.findall(r"[^\W_]+", name))


class _Gatherer:
    """Fills the output folder, one item at a time, from the user's folders and from downloads."""

    def __init__(
        self, layout: Layout, source: Source, items: Sequence[Item], raw: Path | None, images: Path | None
    ) -> None:
        self.layout = layout
        ours = (layout.images.resolve(), layout.clips.resolve(), layout.frames.resolve())
        if raw is not None and not raw.is_dir():
            raise InputError(f"{raw} is not a folder.", "Give {raw} the folder that holds the source videos.")
        if raw is not None and any(raw.resolve().is_relative_to(folder) for folder in ours):
            raise InputError(f"{raw} is where the finished files go. Move the source videos to another folder.")
        raw_files = [file for file in (walk(raw) if raw else ()) if file.parent.resolve() not in ours]
        self._sources, self._raw_stills = SourceVideos(raw_files), MediaFolder(raw_files)
        beside_checklist = filter(Path.is_file, sorted(layout.folder.glob("[!.]*")))
        self.saved = SavedStills([*walk(layout.images), *beside_checklist, *(walk(images) if images else ())], items)
        self._kept = MediaFolder([*walk(layout.images), *walk(layout.clips)])
        # Source videos go by their clips' names, and may well lie in the annotations' folder.
        uncut = {file.resolve() for file in raw_files}
        supplied = {(item.config, item.id): path for item in items if (path := source.media(item))}
        self._supplied = {key: path for key, path in supplied.items() if path.resolve() not in uncut}
        self._checked: dict[str, Any] = {}
        with suppress(InputError, TypeError, ValueError):
            self._checked = dict(read_json(layout.checked))

    def save_checks(self) -> None:
        with suppress(InputError):  # it only saves time
            write_text(self.layout.checked, json.dumps(self._checked))

    def obtain(self, item: Item, note: str = "") -> MediaFile:
        """Get an item's file by the first way that works: keep the one that is there, copy one, or cut it."""
        file = MediaFile(item.media_name, "clip" if item.is_clip else "still", "missing", item.source_url)
        problems = []
        for way in (self._keep, self._copy, self._cut):
            try:
                if done := way(item):
                    return replace(
                        file, status="present", path=str(done[0]), note="; ".join(filter(None, (note, done[1])))
                    )
            except InputError as error:
                problems.append(error.message())
                if way != self._cut and (self._existing(item) or self._supplied_file(item)):
                    file = replace(file, status="damaged")
        return replace(file, note=" ".join(dict.fromkeys(problems)), failed=bool(problems))

    def download(self, item: Item, fetch: Callable[[str, Path, Callable[[Path], object]], None]) -> None:
        target = self._existing(item) or self.layout.target(item)
        if not item.is_clip:
            fetch(item.source_url, target, check_still)
            return
        if item.start or item.end:  # check the timecodes first, so as not to download what cannot be cut
            Timecode.parse(item.start), Timecode.parse(item.end)
        whole = self.layout.downloaded_source(item)
        try:
            check_source(whole)
        except InputError:
            fetch(item.source_url, whole, check_source)

    def _existing(self, item: Item) -> Path | None:
        with suppress(InputError):
            written = [self.layout.target(item)]
            if item.is_clip:
                written.append(self.layout.cut_target(item))
            return next((path for path in written if path.is_file()), None) or self._kept.find(item)
        return None

    def _supplied_file(self, item: Item) -> Path | None:
        return self._supplied.get((item.config, item.id))

    def _keep(self, item: Item) -> tuple[Path, str] | None:
        self.layout.target(item)  # an id that can be no file name is reported as that
        path = self._existing(item) or self._kept.find(item)
        return (path, self._finish(item, path)) if path else None

    def _copy(self, item: Item) -> tuple[Path, str] | None:
        original = self._supplied_file(item) or (
            None if item.is_clip else self._raw_stills.find(item) or self.saved.find(item)
        )
        return self._copy_from(item, original) if original else None

    def _copy_from(self, item: Item, original: Path) -> tuple[Path, str]:
        if item.is_clip:
            _decoded_seconds(original)  # fails on a damaged clip
        else:
            check_still(original)
        target = self._existing(item) or self.layout.target(item)
        with replacing(target) as scratch:
            shutil.copyfile(original, scratch)
        return target, "; ".join(filter(None, ("copied", self._finish(item, target))))

    def _cut(self, item: Item) -> tuple[Path, str] | None:
        if not item.is_clip:
            return None
        whole = self._sources.find(item)
        fetched = self.layout.downloaded_source(item)
        problem = None
        for source in filter(None, (whole, fetched if fetched.is_file() else None)):
            try:
                if not (item.start or item.end):  # a link without timecodes is the clip itself
                    return self._copy_from(item, source)
                target = self.layout.cut_target(item)
                cut_clip(source, item.start, item.end, target)
            except InputError as error:
                problem = error
            else:
                self._finish(item, target)
                return target, f"cut from {source.name if source == whole else 'its link'}"
        if problem:
            raise problem
        return None

    def _finish(self, item: Item, path: Path) -> str:
        """Check a file and write a clip's end frames, unless that was done since it last changed. Give any warning."""
        key, stat = f"{path.parent.name}/{path.name}", path.stat()
        stamp, known = [stat.st_size, stat.st_mtime_ns], self._checked.get(key)
        if not item.is_clip:
            if known != stamp:
                check_still(path)
                self._checked[key] = stamp
            return ""
        ends = self.layout.end_frames(item)
        if not (isinstance(known, list) and known[:-1] == stamp and all(end.is_file() for end in ends)):
            seconds = _decoded_seconds(path)
            for end, frame in zip(ends, sample_frames(path, 2), strict=True):
                write_bytes(end, encode(Image.fromarray(frame.pixels), "PNG").content)
            known = self._checked[key] = [*stamp, seconds]
        return _length_warning(item, known[-1])


def _decoded_seconds(clip: Path) -> float:
    """Decode a clip to its end, and give its last frame's time."""
    return max(frame.time for frame in read_frames(clip, max_side=16, gray=True))


def _length_warning(item: Item, seconds: float) -> str:
    """A whole source video under a clip's name would be scored as the clip."""
    with suppress(InputError):
        expected = Timecode.parse(item.end).seconds - Timecode.parse(item.start).seconds
        if abs(seconds - expected) > 2:
            doubt = f"it lasts {seconds:.0f} s, but its timecodes span about {expected} s"
            log.warning("%s: %s. If it is a whole source video, give its folder as --raw.", shorten(item.id), doubt)
            return doubt
    return ""


def _distinct_items(source: Source, config: str | None) -> list[Item]:
    """Configs share their media. Of an item's rows, take one that has a link."""
    chosen: dict[tuple[bool, str], Item] = {}
    for item in (item for each in ([config] if config else source.configs) for item in source.items(each)):
        key = item.is_clip, file_key(item.media_name)
        if key not in chosen or (item.source_url and not chosen[key].source_url):
            chosen[key] = item
    return sorted(chosen.values(), key=lambda item: item.is_clip)


def _gather(gatherer: _Gatherer, items: Sequence[Item], delay: float | None) -> list[MediaFile]:
    """Check and cut in parallel. Downloads go one at a time, and each is cut while the next one downloads."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        files = []
        with progress("Checking and cutting", len(items), "file") as bar:
            for file in pool.map(gatherer.obtain, items):
                files.append(file)
                bar.update()
        wanted = [place for place, file in enumerate(files) if file.status != "present" and file.source_url]
        if delay is None or not wanted:
            return files
        from ..media.download import Downloader, DownloadError

        log.warning(TERMS)
        pending: dict[int, Future[MediaFile]] = {}
        with (
            closing(Downloader(gatherer.layout.unfinished, delay)) as site,
            progress("Downloading", len(wanted), "file") as bar,
        ):
            for place in wanted:
                try:
                    gatherer.download(items[place], site.video if items[place].is_clip else site.still)
                    pending[place] = pool.submit(gatherer.obtain, items[place], "downloaded")
                except (DownloadError, InputError) as error:
                    files[place] = replace(files[place], note=f"The download failed: {error}", failed=True)
                bar.update()
        return [pending[place].result() if place in pending else file for place, file in enumerate(files)]
    finally:
        pool.shutdown(cancel_futures=True)


def _write_checklist(gatherer: _Gatherer, items: Sequence[Item], files: Sequence[MediaFile]) -> str | None:
    layout, wanted = gatherer.layout, []
    if all(item.is_clip for item in items):  # a run for clips alone knows nothing of the stills
        return None
    for item, file in zip(items, files, strict=True):
        if not item.is_clip and file.status != "present":
            with suppress(InputError):  # an id that can be no file name is reported as that
                wanted.append((layout.target(item).name, item.source_url))
    if not wanted:
        layout.checklist.unlink(missing_ok=True)
        return None
    if unmatched := [file.name for file in gatherer.saved.unmatched if file.is_relative_to(layout.folder)]:
        log.warning(
            "These pictures in %s have no listed still's name, and are not used: %s.", layout.folder, some(unmatched)
        )
    write_text(layout.checklist, _checklist_page(wanted, layout.images))
    return str(layout.checklist)


def _write_prompts(layout: Layout, source: Source, items: Sequence[Item], files: Sequence[MediaFile]) -> None:
    present = {
        item.media_name: file.path for item, file in zip(items, files, strict=True) if item.is_clip and file.path
    }
    if "generation" not in source.configs or not any(item.is_clip for item in items):
        return

    def rows() -> Iterator[dict[str, str]]:
        for item in source.items("generation"):
            if clip := present.get(item.media_name):
                first, last = (frame.relative_to(layout.folder).as_posix() for frame in layout.end_frames(item))
                original = Path(clip).relative_to(layout.folder).as_posix()
                yield {"id": item.id, "prompt": item.prompt, "first_frame": first, "last_frame": last, "clip": original}

    write_text(layout.prompts, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows()))


_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Stills to save</title>
<style>
:root {{ color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }}
body {{ max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }}
table {{ border-collapse: collapse; width: 100%; }}
th, td {{ border-bottom: 1px solid #8884; padding: .3rem .6rem; text-align: left; }}
a, code {{ overflow-wrap: anywhere; }}
code {{ user-select: all; white-space: pre-wrap; }}
tr:has(:checked) {{ opacity: .45; }}
</style>
<h1>Stills to save: {count}</h1>
<ol>
<li>Click a file name below, which selects it, and copy it.
<li>Open the link beside it, and save the picture itself, not the page, under that name in <code>{folder}</code>.
<li>Run the same <code>cinetechbench media</code> command again. It checks each file, and shortens this list.
</ol>
<p>If you saved them in another folder, add <code>--images</code> and that folder.
The stills belong to their studios, and each site's terms of use are yours to honour.</p>
<table>
<tr><th>Done<th>File name<th>Link
{rows}
</table>
</html>
"""


def _checklist_page(wanted: Sequence[tuple[str, str]], folder: Path) -> str:
    """Give a page, which has no script and loads nothing, from each still's file name and link."""
    rows = (
        f'<tr><td><input type="checkbox" aria-label="Done"><td><code>{_escaped(name)}</code><td>{_link(url)}'
        for name, url in wanted
    )
    return _PAGE.format(count=len(wanted), folder=_escaped(str(folder.resolve())), rows="\n".join(rows))


def _link(url: str) -> str:
    if url.lower().startswith(("http://", "https://")):
        return f'<a href="{_escaped(url)}" target="_blank" rel="noreferrer">{_escaped(url)}</a>'
    return _escaped(url) or "The annotations give no link."


def _escaped(text: str) -> str:
    return escape(shorten(text, len(text)))
