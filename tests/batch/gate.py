"""An engine that holds up held.pdf while the file named by $GATE exists, to stop a run midway."""

import os
import time
from pathlib import Path

from pdfexorcist import Capability, hookimpl


@hookimpl
def capability():
    return Capability(name="gate", use="named")


@hookimpl
def family():
    return "gate"


@hookimpl
def read_page(request):
    from pdfexorcist_engines_text import pdfium

    gate = Path(os.environ["GATE"])
    if request.path.name == "held.pdf" and gate.exists():
        gate.write_text(str(os.getpid()))
        while gate.exists():
            time.sleep(0.05)
    return pdfium.read_page(request)
