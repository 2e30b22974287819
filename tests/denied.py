"""A folder that is denied, as Windows shows it: nothing can be created there, yet `os.access` says it can."""

import builtins
import errno
import os
import tempfile
import types

import pytest


def deny(folder, monkeypatch):
    attempts = []

    def refuse(path):
        if isinstance(path, int) or not os.path.realpath(path).startswith(os.path.realpath(folder)):
            return
        attempts.append(path)
        if len(attempts) > 50:
            pytest.fail("it keeps trying in a denied folder")
        raise PermissionError(errno.EACCES, "Access is denied", os.fspath(path))

    def mkdir(path, *arguments, real=os.mkdir, **options):
        if not os.path.lexists(path):
            refuse(path)
        return real(path, *arguments, **options)

    def open_descriptor(path, flags, *arguments, real=os.open, **options):
        if flags & os.O_CREAT:
            refuse(path)
        return real(path, flags, *arguments, **options)

    def open_file(path, mode="r", *arguments, real=open, **options):
        if "r" not in mode:
            refuse(path)
        return real(path, mode, *arguments, **options)

    monkeypatch.setattr(os, "mkdir", mkdir)
    monkeypatch.setattr(os, "open", open_descriptor)
    monkeypatch.setattr(builtins, "open", open_file)
    monkeypatch.setattr(tempfile, "_os", types.SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(tempfile, "_O_TMPFILE_WORKS", False)
