"""Runs `sortlast rpc`, the process in which the library works for this interpreter."""

import os
import shlex
import shutil
import subprocess
import weakref

from ._errors import ClusterError

_CLOSE_SECONDS = 30
_running: "weakref.WeakSet[ServerProcess]" = weakref.WeakSet()


def _find_command() -> list[str]:
    chosen = os.environ.get("SORTLAST_COMMAND", "").strip()
    if os.path.isfile(chosen):
        return ["node", chosen] if chosen.endswith(".js") else [os.path.abspath(chosen)]
    words = shlex.split(chosen, posix=os.name == "posix") or ["sortlast"]
    return [shutil.which(words[0]) or words[0], *words[1:]]


class ServerProcess:
    """It ends, with its workers, when its standard input does. So it cannot outlive the interpreter."""

    def __init__(self) -> None:
        self._command = _find_command()
        try:
            # In a session of its own, it does not get the Ctrl-C that is meant to interrupt one call.
            self._process = subprocess.Popen(
                [*self._command, "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            raise ClusterError(
                f"Cannot run {shlex.join(self._command)}: {error.strerror}. "
                "Put the sortlast command on the PATH, or name it in SORTLAST_COMMAND."
            ) from None
        _running.add(self)

    def read_address(self) -> str:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            status = self._process.wait()
            raise ClusterError(f'"{shlex.join(self._command)} rpc" ended with status {status} before it was ready.')
        return line.decode(errors="replace")

    def close_pipes(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            if pipe:
                pipe.close()

    def close(self) -> None:
        self.close_pipes()
        try:
            self._process.wait(_CLOSE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _close_inherited_pipes() -> None:
    """A forked child, as in a multiprocessing pool, would otherwise keep the servers alive."""
    for server in _running:
        server.close_pipes()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_inherited_pipes)
