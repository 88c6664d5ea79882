"""The names of a document's output files."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from pdfexorcist.runtime.atomic_write import translate_write_errors

_DERIVED_STEM = re.compile(r"(?P<stem>.+)\.(?:t[0-9]+|(?P<review>review(?:\.[0-9]+)?))", re.DOTALL)


def is_derived_name(path: Path) -> bool:
    """Return whether `path` is named like report.t2.csv or report.review.csv."""
    return bool(_DERIVED_STEM.fullmatch(path.stem))


def is_review_path(path: Path) -> bool:
    match = _DERIVED_STEM.fullmatch(path.stem)
    return bool(match and match["review"] and path.suffix == ".csv")


@dataclass(frozen=True)
class OutputPaths:
    path: Path
    """The path of the output if it is a single file, such as report.csv."""
    existing_derived: tuple[Path, ...] = ()
    """Existing files, whoever wrote them, that are named like its tables or review files."""

    def insert_infix(self, infix: str) -> Path:
        return self.path.with_name(self.path.stem + infix + self.path.suffix)

    @property
    def review(self) -> Path:
        return self.path.with_name(f"{self.path.stem}.review.csv")

    @property
    def existing_tables(self) -> list[Path]:
        same_format = (path for path in self.existing_derived if path.suffix == self.path.suffix)
        return [path for path in same_format if not is_review_path(path)]

    @property
    def existing_reviews(self) -> list[Path]:
        return list(filter(is_review_path, self.existing_derived))


def find_output_paths(paths: list[Path]) -> list[OutputPaths]:
    """Return the `OutputPaths` of each of `paths`, listing each directory once."""
    derived = defaultdict(list)
    for directory in {path.parent for path in paths}:
        with translate_write_errors(directory):
            files = sorted(directory.iterdir()) if directory.is_dir() else []
        for file in files:
            if match := _DERIVED_STEM.fullmatch(file.stem):
                derived[directory, match["stem"]].append(file)
    return [OutputPaths(path, tuple(derived[path.parent, path.stem])) for path in paths]
