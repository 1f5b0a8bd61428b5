"""Letting a Ray node read a file on the driver, block by block, so that a film is never loaded or sent whole."""

import asyncio
import io
import os
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

_BLOCK = 2**20  # bytes


class _Relay:
    """An actor that passes the nodes' requests to the driver, since a node cannot call the driver itself."""

    def __init__(self) -> None:
        self._requests: asyncio.Queue[tuple[int, int, int] | None] = asyncio.Queue()
        self._replies: dict[int, asyncio.Future[bytes | OSError]] = {}

    async def read(self, file: int, block: int) -> bytes | OSError:
        reply = asyncio.get_running_loop().create_future()
        self._replies[id(reply)] = reply
        self._requests.put_nowait((id(reply), file, block))
        return await self._replies[id(reply)]

    async def next_request(self) -> tuple[int, int, int] | None:
        return await self._requests.get()

    async def stop(self) -> None:
        self._requests.put_nowait(None)

    async def answer(self, request: int, content: bytes | OSError) -> None:
        if reply := self._replies.pop(request, None):
            reply.set_result(content)


class Lender:
    """Answers the requests, on the driver. Nodes name a file by its number, so they can read only those lent."""

    def __init__(self) -> None:
        self._files: list[Path] = []
        self._relay: Any = None
        self._server = threading.Thread(target=self._serve, daemon=True)
        self._lock, self._is_closed = threading.Lock(), False

    def lend(self, video: Path) -> "LentFile":
        import ray

        with self._lock:
            if self._is_closed:
                raise CancelledError
            if self._relay is None:
                actor: Any = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Relay)
                self._relay = actor.remote()
                self._server.start()
            self._files.append(video)
            return LentFile(str(video), video.stat(), self._relay, len(self._files) - 1)

    def _serve(self) -> None:
        import ray

        with suppress(Exception):  # a lost cluster fails the tasks too, which report it
            while asked := ray.get(self._relay.next_request.remote()):
                request, file, block = asked
                self._relay.answer.remote(request, _block_of(self._files[file], block))

    def close(self) -> None:
        import ray

        with self._lock:
            self._is_closed = True
        if self._relay is not None:
            self._relay.stop.remote()
            self._server.join(timeout=30)  # Ray crashes if it is shut down while a thread waits on it
            ray.kill(self._relay)


def _block_of(file: Path, block: int) -> bytes | OSError:
    try:
        with file.open("rb") as content:
            content.seek(block * _BLOCK)
            return content.read(_BLOCK)
    except OSError as error:
        return error


@dataclass(frozen=True)
class LentFile:
    """A file on the driver, with the methods of a path that the decoder uses."""

    name: str
    status: os.stat_result
    relay: Any
    number: int

    def __str__(self) -> str:
        return self.name

    def is_dir(self) -> bool:
        return False

    def stat(self) -> os.stat_result:
        return self.status

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(_LentReader(self))

    @lru_cache(maxsize=32)  # noqa: B019  # a decoder goes back to the header, and opens a file several times
    def block(self, number: int) -> bytes:
        import ray

        content: bytes | OSError = ray.get(self.relay.read.remote(self.number, number))
        if isinstance(content, OSError):
            raise content
        return content


class _LentReader(io.RawIOBase):
    def __init__(self, file: LentFile) -> None:
        self.name, self._file, self._place = file.name, file, 0  # FFmpeg goes by the name where the content is unclear

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = offset + (0, self._place, self._file.status.st_size)[whence]
        return self._place

    def readinto(self, buffer: Any) -> int:
        block, offset = divmod(self._place, _BLOCK)
        content = self._file.block(block)[offset : offset + len(buffer)]
        buffer[: len(content)] = content
        self._place += len(content)
        return len(content)
