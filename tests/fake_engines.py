"""Engines that read with PDFium and then misbehave. The `fakes` fixture installs them.

Each is named for its class in lower case. `inject_failure` runs on page 1 only.
"""

import ctypes
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from pdfexorcist import Box, Capability, ReadError, Reading, TableOpinion, Word, hookimpl

CLASSES = {}


def trace(*words):
    """Append a line to the file that `FAKE_TRACE` names, if it is set."""
    if path := os.environ.get("FAKE_TRACE"):
        with Path(path).open("a") as file:
            print(*words, file=file)


class Fake:
    properties = ()

    def __init_subclass__(cls):
        CLASSES[cls.__name__.lower()] = cls.__name__

    @hookimpl
    def capability(self):
        properties = {"name": type(self).__name__.lower(), "use": "named", **dict(self.properties)}
        return Capability(**properties)

    @hookimpl
    def family(self):
        return type(self).__name__

    @hookimpl
    def read_page(self, request):
        from pdfexorcist_engines_text import pdfium

        trace(type(self).__name__.lower(), request.page, os.getpid())
        if request.page == 1:
            self.inject_failure(request)
        return self.alter_reading(pdfium.read_page(request))

    def inject_failure(self, request):
        pass

    def alter_reading(self, reading):
        return reading


class One(Fake):
    pass


class Two(Fake):
    pass


class Three(Fake):
    pass


class Slow(Fake):
    properties = (("slow", True),)


class Model(Fake):
    properties = (("single_instance", True),)


class Absent(Fake):
    properties = (("missing", "its program is not on the PATH"), ("fix", "apt install absent"))


class Misreads(Fake):
    def alter_reading(self, reading):
        return Reading(words=[Word(text.replace("987", "981"), box) for text, box in reading.words])


class MisreadsToo(Misreads):
    pass


class Unplaced(Fake):
    properties = (("positions", False),)

    def alter_reading(self, reading):
        lines = {}
        for text, box in sorted(reading.words, key=lambda word: word.box.x0):
            level = next((y for y in lines if abs(y - box.bottom) < 8), box.bottom)
            lines.setdefault(level, []).append(text)
        return Reading(lines=[" ".join(line) for _, line in sorted(lines.items())])


class UndeclaredLines(Unplaced):
    properties = ()


class EmptyReading(Fake):
    def alter_reading(self, reading):
        return Reading()


class Rethrows(Fake):
    def inject_failure(self, request):
        raise ReadError(OSError("no such font"))


class Segfaults(Fake):
    def inject_failure(self, request):
        ctypes.string_at(0)


class Exits(Fake):
    def inject_failure(self, request):
        sys.exit(3)


class Hangs(Fake):
    def inject_failure(self, request):
        child = subprocess.Popen(["sleep", "600"])
        trace("child", request.page, child.pid)
        re.fullmatch("(a+)+b", "a" * 64)  # holds the GIL, as native code may


class Allocates(Fake):
    def inject_failure(self, request):
        allocations = []
        while len(allocations) < 40:
            allocations.append(b"x" * 20_000_000)
            time.sleep(0.02)


class Prints(Fake):
    def inject_failure(self, request):
        print("chatter")
        os.write(1, b"chatter\n" * 100_000)
        os.write(2, b"chatter\n")


class Raises(Fake):
    def inject_failure(self, request):
        raise RuntimeError(f"cannot run: reader --password {request.password}")


class InvalidBox(Fake):
    def alter_reading(self, reading):
        return Reading(words=[Word("1", Box(float("nan"), 0, 1, 1))])


class Renders(Fake):
    def inject_failure(self, request):
        trace("pixels", *request.image.pixels.size)


class InvalidOpinion(Fake):
    @hookimpl
    def find_tables(self, request):
        trace("opinion", request.page, os.getpid())
        return [TableOpinion(box="everywhere")]


class Downloads(Fake):
    properties = (("pending_download", "1 MB"),)

    @hookimpl
    def download_models(self):
        trace("download", os.getpid())


class DownloadFails(Downloads):
    @hookimpl
    def download_models(self):
        raise ReadError("its model host is unreachable", "Connect to the network.")
