"""OCR engines that classify a line by its width, and read a single digit as a script says.

`FAKE_OCR_SCRIPT` names a JSON file with each engine's page reading and close-up reading.
"""

import json
import os
from pathlib import Path

from fake_engines import trace

from pdfexorcist import Capability, ReadError, Reading, Word, hookimpl


class ScriptedEngine:
    capabilities = ()

    @property
    def name(self):
        return type(self).__name__.lower()

    @property
    def script(self):
        texts = json.loads(Path(os.environ["FAKE_OCR_SCRIPT"]).read_text())[self.name]
        if texts is None:
            raise ReadError("it has no model")
        return texts

    @hookimpl
    def capability(self):
        fields = dict(self.capabilities)
        return Capability(name=self.name, reads="pixels", use="named", cache_version="1", **fields)

    @hookimpl
    def family(self):
        return self.name

    @hookimpl
    def read_page(self, request):
        trace(self.name, "close" if request.close_up else "page", len(request.lines))
        digit = self.script[request.close_up]

        def get_text(line):
            if line.width < line.height:
                return digit
            return "1234" if line.width < 3 * line.height else "Plot"

        words = (Word(get_text(line), line) for line in request.lines)
        return Reading(words=[word for word in words if word.text])


class Left(ScriptedEngine):
    pass


class Right(ScriptedEngine):
    pass


class Lines(ScriptedEngine):
    capabilities = (("reads_lines", True), ("slow", True))


class Third(ScriptedEngine):
    capabilities = (("tie_breaker", True), ("unfiltered_image", True))


class Unpositioned(ScriptedEngine):
    capabilities = (("positions", False),)

    @hookimpl
    def read_page(self, request):
        trace(self.name, "page", len(request.lines))
        rows = [["Plot", "1234", "1234"] for _ in range(4)]
        rows[2][1] = self.script[0]
        return Reading(tables=[rows])
