"""The process behind `Oracle`. It imports TensorFlow once and forks, so that a crash costs little."""

import os
import pickle
import signal
from typing import IO, Any, NoReturn

from opcanon_conformance.backends.tensorflow import TensorFlowBackend
from opcanon_conformance.errors import UserError
from opcanon_conformance.recording.signatures import tensorflow_signature
from opcanon_conformance.runner import Outcome, run_case

SECONDS_PER_CASE = 30


def serve(requests: IO[bytes], replies: IO[bytes], backend: TensorFlowBackend | UserError) -> NoReturn:
    status = 1
    try:
        while True:
            request = pickle.load(requests)
            signal.alarm(SECONDS_PER_CASE)
            reply = answer(request, backend)
            signal.alarm(0)
            send(replies, reply)
    except EOFError:
        status = 0
    finally:
        os._exit(status)


def answer(request: Any, backend: TensorFlowBackend | UserError) -> Any:
    if isinstance(backend, UserError):
        return backend
    try:
        return tensorflow_signature(request) if isinstance(request, str) else run_case(backend, request)
    except UserError as error:
        return error


def send(replies: IO[bytes], reply: Any) -> None:
    pickle.dump(reply, replies)
    replies.flush()


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    try:
        backend: TensorFlowBackend | UserError = TensorFlowBackend()
    except UserError as error:
        backend = error
    while True:
        child = os.fork()
        if child == 0:
            serve(requests, replies, backend)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status >= 0:
            os._exit(status)
        hung = -status == signal.SIGALRM
        send(replies, Outcome("timeout" if hung else "crash", f"TensorFlow died of {signal.Signals(-status).name}"))


if __name__ == "__main__":
    main()
