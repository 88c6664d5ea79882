"""The sources of the real pages: producers, splits and the manifest."""

import csv
import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

MANIFEST = Path(__file__).with_name("real_pages.tsv")
TEST_PERCENT, VALIDATION_PERCENT = 14, 18  # of the producers
COLLECTIONS = {
    "Anukriti12/PDF-Accessibility-Benchmark",
    "GSA/CFO.gov",
    "UglyToad/PdfPig",
    "blackorbird/APT_REPORT",
    "enggsajjad/techDatasheets",
    "jacobdjwilson/awesome-annual-security-reports",
    "juliocesarfort/public-pentesting-reports",
    "kbandla/APTnotes",
    "mayubo2333/MMLongBench-Doc",
    "mozilla/pdf.js",
    "openpreserve/format-corpus",
    "patronus-ai/financebench",
}
"""Repositories of documents by many organisations. So are the election result archives."""
_GENERIC_WORD_PATTERN = re.compile(r"the|issue|bug|report|final|annual|fy|pdf|state|of|\d+", re.I)


class PageSource(NamedTuple):
    repository: str
    path: str
    page: int
    licence: str
    """The repository's own licence. Documents that it collects may have other terms."""

    @property
    def producer(self):
        """The repository or, in a collection, the repository and the first word of the name."""
        if self.repository not in COLLECTIONS and "openelections" not in self.repository:
            return self.repository
        path = PurePosixPath(self.path)
        is_by_directory = "pentesting" in self.repository
        words = re.findall(r"[^\W\d_]{2,}", path.parts[0] if is_by_directory else path.stem)
        names = [word for word in words if not _GENERIC_WORD_PATTERN.fullmatch(word)]
        return f"{self.repository}:{names[0] if names else path.stem}".lower()

    @property
    def split(self):
        return compute_split(self.producer)

    @property
    def name(self):
        """A unique file stem."""
        prefix = re.sub(r"[^a-z0-9]+", "-", self.repository.partition("/")[2].lower())[:20]
        digest = compute_hash(f"{self.repository}:{self.path}") % 16**8
        return f"{prefix}_{digest:08x}_p{self.page}"


def compute_hash(text):
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def compute_split(producer):
    """Return the split of `producer`, fixed by its hash so that adding sources moves no page."""
    percentile = compute_hash(producer) % 100
    if percentile < TEST_PERCENT:
        return "test"
    return "validation" if percentile < TEST_PERCENT + VALIDATION_PERCENT else "train"


def read_manifest(path):
    """Return the pages of a manifest, which has one line for each document."""
    with path.open(encoding="utf-8", newline="") as file:
        return [
            PageSource(row["repository"], row["path"], int(page), row["licence"])
            for row in csv.DictReader(file, delimiter="\t")
            for page in row["pages"].split()
        ]


def write_manifest(path, sources):
    documents = {}
    for source in sorted(sources):
        documents.setdefault(source._replace(page=0), []).append(str(source.page))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["repository", "path", "pages", "split", "licence"])
        writer.writerows(
            [source.repository, source.path, " ".join(pages), source.split, source.licence]
            for source, pages in documents.items()
        )
