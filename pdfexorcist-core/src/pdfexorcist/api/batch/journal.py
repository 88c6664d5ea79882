"""The record of a batch's written and finished documents, kept in its output for `--resume`.

The journal is append-only, with one JSON record a line. A document's files are recorded before
they are written, and the document as finished afterwards, so a killed run leaves no file that
the next run cannot identify.
"""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from pdfexorcist.api.batch.inputs import InputDocument
from pdfexorcist.api.batch.summary import DocumentSummary
from pdfexorcist.output.writers.output_records import hash_file
from pdfexorcist.runtime.atomic_write import translate_write_errors

VERSION = 1
STATE_DIRECTORY = ".pdfexorcist"

type _Record = dict[str, Any]


def hash_contents(files: Mapping[Path, bytes]) -> dict[Path, str]:
    return {path: sha256(content).hexdigest() for path, content in files.items()}


class Journal:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._path = directory / STATE_DIRECTORY / "journal.jsonl"
        self._record_by_file: dict[tuple[str, str | None], _Record] = {}
        """By relative path and digest, the last record that lists a file."""
        self._record_by_key: dict[str, _Record] = {}

    def load(self) -> None:
        with translate_write_errors(self._path):
            lines = self._path.read_bytes().splitlines() if self._path.exists() else []
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # a line that a kill truncated
                record = json.loads(line)
                if record["version"] == VERSION:
                    self._record_by_file.update(dict.fromkeys(record["files"].items(), record))
                    self._record_by_key[record["key"]] = record

    def find_other_sources(
        self, path: Path, documents: Sequence[InputDocument]
    ) -> list[str] | None:
        """Return the documents, other than `documents`, from which an earlier run wrote `path`.

        Returns None if no run wrote it, or it has changed since.
        """
        if not self._record_by_file:
            return None
        record = self._record_by_file.get((self._make_relative(path), hash_file(path)))
        if record is None:
            return None
        known = {alias for document in documents for alias in self._list_aliases(document)}
        others = [aliases[0] for aliases in _get_sources(record) if known.isdisjoint(aliases)]
        # A document that has moved is recognized by its content.
        if others and "digest" in record and record["digest"] == hash_file(documents[0].path):
            return []
        return others

    def find_finished(
        self, key: str, document: InputDocument, fingerprint: str
    ) -> DocumentSummary | None:
        """Return the summary of a run with the same content and settings whose files exist."""
        record = self._record_by_key.get(key, {})
        if (
            document.source is None
            and record.get("settings") == fingerprint
            and record["digest"] == hash_file(document.path)
            and all((self._directory / name).is_file() for name in record["files"])
        ):
            return DocumentSummary.from_json(record["summary"])
        return None

    def record_files(
        self, key: str, digests: Mapping[Path, str | None], documents: Sequence[InputDocument]
    ) -> None:
        """Record that the files with `digests` are about to be written from `documents`."""
        files = {self._make_relative(path): digest for path, digest in digests.items()}
        sources = list(map(self._list_aliases, documents))
        self._append({"version": VERSION, "key": key, "files": files, "sources": sources})

    def record_finished(
        self, key: str, digest: str, fingerprint: str, summary: DocumentSummary
    ) -> None:
        finished = {"digest": digest, "settings": fingerprint, "summary": asdict(summary)}
        self._append(self._record_by_key[key] | finished)

    def _list_aliases(self, document: InputDocument) -> list[str]:
        """Return its absolute path, and a relative one that survives a move of both directories."""
        if document.source is not None:
            return [document.name]
        path = _resolve_parent(document.path)
        return [str(path), os.path.relpath(path, self._directory.resolve())]

    def _make_relative(self, path: Path) -> str:
        return os.path.relpath(path, self._directory)

    def _append(self, record: _Record) -> None:
        self._record_by_key[record["key"]] = record
        with translate_write_errors(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                # The line break comes first, to terminate a line that a kill truncated.
                file.write("\n" + json.dumps(record))


def _resolve_parent(path: Path) -> Path:
    return path.parent.resolve() / path.name


def _get_sources(record: _Record) -> list[list[str]]:
    """Records of pdfexorcist 0.1 name a document only in its summary, by the path as given."""
    if "sources" in record:
        return list(record["sources"])
    return [[str(_resolve_parent(Path(record["summary"]["file"])))]] if "summary" in record else []
