"""A job in a process of its own, so that a crash costs only the item that caused it."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self

from scoreio.errors import MotivicError


class WorkerDiedError(MotivicError):
    """The process ended in the middle of a call."""


class Isolated:
    """Holds ``job`` in one process, which is started when needed and again after it dies."""

    def __init__(self, job: object) -> None:
        self._job = job
        self._process: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._process:
            if failure:
                self._process.kill()
            self._stop()

    def call(self, method: str, *arguments: object) -> Any:
        """What a method of the job returns, or raises."""
        if not self._process:
            self._start()
        try:
            self._pipe.send((method, arguments))
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            status = self._stop()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            hint = "; it may need more memory" * (cause == "Killed")
            raise WorkerDiedError(f"its worker process died ({str(cause).lower()}){hint}") from None
        if error:
            raise error
        return result

    def _start(self) -> None:
        # Numba's and torch's threads do not survive a fork.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, pickled(self._job)))
        with far_end:
            process.start()
        self._process = process

    def _stop(self) -> int:
        process, self._process = self._process, None
        self._pipe.close()
        process.join()
        return process.exitcode


def pickled(job: object) -> bytes:
    """Closures and classes from a script are carried too."""
    import cloudpickle

    return cloudpickle.dumps(job)


def become_worker() -> None:
    """Leave Ctrl-C, which reaches every process of the terminal, to the parent; and end with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    # Searching the libraries' objects for garbage, as they load and at exit, is a fifth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _serve(pipe: Connection, pickled_job: bytes) -> None:
    become_worker()
    warnings.formatwarning = lambda message, *_, **__: f"{message}\n"
    job = pickle.loads(pickled_job)
    answer: tuple[object, Exception | None]
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = pipe.recv()
            try:
                answer = getattr(job, method)(*arguments), None
            except Exception as error:
                answer = None, error
            pipe.send(answer)
