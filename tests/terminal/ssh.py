"""An OpenSSH server on loopback with throw-away keys, and a slow line to it."""

import contextlib
import os
import queue
import shlex
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

from tests.support import COMMAND

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


@contextlib.contextmanager
def server(folder):
    """Yields its port."""
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {
        "ListenAddress": f"127.0.0.1:{port}", "HostKey": folder / "host", "AuthorizedKeysFile": folder / "user.pub",
        "StrictModes": "no", "PasswordAuthentication": "no", "KbdInteractiveAuthentication": "no", "PidFile": "none",
    }  # fmt: skip
    arguments = [SSHD, "-D", "-e", "-f", os.devnull, *(f"-o{name}={value}" for name, value in options.items())]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "listening" in (said := process.stderr.readline()), said
            yield port
        finally:
            process.terminate()


def client(folder: Path, port, *arguments):
    """The command that runs the dashboard there."""
    variables = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("XDG_")]
    remote = shlex.join(["env", "LANG=C.UTF-8", *variables, *COMMAND, *map(str, arguments)])
    options = [
        "StrictHostKeyChecking=no",
        f"UserKnownHostsFile={folder / 'known'}",
        "IdentitiesOnly=yes",
        "BatchMode=yes",
    ]
    return [
        "ssh",
        "-tt",
        "-F",
        os.devnull,
        "-i",
        folder / "user",
        "-p",
        str(port),
        *(f"-o{o}" for o in options),
        "127.0.0.1",
        remote,
    ]


@contextlib.contextmanager
def slow_line(port, bytes_per_second, delay):
    """Yields the port of a relay for one connection. Like a real line, it queues without limit."""

    def carry(source, sink):
        waiting = queue.SimpleQueue()

        def deliver():
            with contextlib.suppress(OSError):
                while (item := waiting.get())[1]:
                    time.sleep(max(0, item[0] - time.monotonic()))
                    sink.sendall(item[1])
                sink.shutdown(socket.SHUT_RDWR)

        threading.Thread(target=deliver, daemon=True).start()
        free_at = 0
        with contextlib.suppress(OSError):
            while data := source.recv(512):
                free_at = max(free_at, time.monotonic()) + len(data) / bytes_per_second
                waiting.put((free_at + delay, data))
        waiting.put((0, b""))

    def relay():
        with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:
            near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, args=[far, near], daemon=True).start()
            carry(near, far)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield listener.getsockname()[1]
