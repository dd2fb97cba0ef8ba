"""Real TensorFlow, with oneDNN off and on, in processes of its own."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, Self, cast

from opcanon_conformance.cases import Case
from opcanon_conformance.errors import UserError
from opcanon_conformance.recording.signatures import Json
from opcanon_conformance.runner import Outcome


class _Server:
    def __init__(self, onednn: bool) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-m", "opcanon_conformance.recording.oracle_server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "TF_ENABLE_ONEDNN_OPTS": str(int(onednn))},
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)

    def ask(self, request: Case | str) -> Any:
        try:
            pickle.dump(request, self.requests)
            self.requests.flush()
            reply = pickle.load(self.replies)
        except (EOFError, BrokenPipeError):
            raise UserError("TensorFlow's process ended before it answered") from None
        if isinstance(reply, UserError):
            raise reply
        return reply


class Oracle:
    """Runs cases on TensorFlow. A case that kills TensorFlow gets the verdict `crash`, and the rest go on."""

    def __enter__(self) -> Self:
        self._servers = {"off": _Server(onednn=False), "on": _Server(onednn=True)}
        return self

    def __exit__(self, *exception: object) -> None:
        for server in self._servers.values():
            server.process.communicate()

    def signature(self, op: str) -> Json:
        return self._servers["off"].ask(op)

    def outcomes(self, cases: Sequence[Case]) -> list[dict[str, Outcome]]:
        """For each case, its outcome by oneDNN's setting. A case that needs oneDNN has only that one."""
        with ThreadPoolExecutor() as pool:
            off, on = pool.map(lambda server: [server.ask(case) for case in cases], self._servers.values())
        return [
            {"on": with_it} if case.onednn_only else {"off": without, "on": with_it}
            for case, without, with_it in zip(cases, off, on, strict=True)
        ]
