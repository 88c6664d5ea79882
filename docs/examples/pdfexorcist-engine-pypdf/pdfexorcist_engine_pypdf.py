"""pypdf as a pdfexorcist engine."""

from pdfexorcist import Capability, PageRequest, Reading, hookimpl


@hookimpl
def capability() -> Capability:
    return Capability(name="pypdf", positions=False, slow=True)


@hookimpl
def family() -> str:
    return "pypdf"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    from pypdf import PdfReader  # here, so that `pdfexorcist engines` stays quick

    with request.path.open("rb") as file:
        page = PdfReader(file, password=request.password).pages[request.page - 1]
        return Reading(lines=page.extract_text().splitlines())
