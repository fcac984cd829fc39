"""Work in a process of its own, which the frame loop talks to without waiting."""

import contextlib
import multiprocessing
import signal
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from foveal.core.errors import FovealError

MAX_UNREAD = 256


class Child:
    """Runs `work(connection, *arguments)`. What that sends collects in `inbox`, oldest first.

    A `FovealError` that it raises arrives as its last message. `spoke` is set with its first
    message or its end, and `ended` once nothing more will arrive.
    """

    def __init__(self, work: Callable[..., None], *arguments: Any) -> None:
        self.inbox: deque[Any] = deque(maxlen=MAX_UNREAD)
        self.spoke = threading.Event()
        self.ended = threading.Event()
        spawn = multiprocessing.get_context("spawn")
        self._connection, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_run, args=(work, theirs, *arguments), daemon=True)
        self._process.start()
        theirs.close()
        self._sender = ThreadPoolExecutor(1)
        threading.Thread(target=self._receive, daemon=True).start()

    def send(self, message: Any) -> None:
        self._sender.submit(self._connection.send, message)

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._sender.shutdown()
        self.ended.wait()
        self._connection.close()

    def _receive(self) -> None:
        try:
            with contextlib.suppress(EOFError, OSError):
                while True:
                    self.inbox.append(self._connection.recv())
                    self.spoke.set()
        finally:
            self.ended.set()
            self.spoke.set()


def _run(work: Callable[..., None], connection: Connection, *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    with contextlib.suppress(EOFError, ConnectionError):  # the parent has gone
        try:
            work(connection, *arguments)
        except FovealError as error:
            connection.send(error)
