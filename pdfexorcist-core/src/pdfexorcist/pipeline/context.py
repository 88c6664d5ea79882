"""The state of one page while it is read: its job, its workers and its problems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.model.errors import PdfexorcistError, UsageError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.report import Problem
from pdfexorcist.pipeline.job import Job
from pdfexorcist.runtime.pool import WorkerPool
from pdfexorcist.runtime.registry import Engine
from pdfexorcist.runtime.worker import WorkerError

TEXT_TIMEOUT_SECONDS = 60.0
OCR_TIMEOUT_SECONDS = 600.0
MODEL_TIMEOUT_SECONDS = 3600.0
MAX_MESSAGE_LENGTH = 300


@dataclass(frozen=True)
class PageContext:
    job: Job
    workers: WorkerPool
    number: int
    """The page number, from 1."""
    problems: list[Problem] = field(default_factory=list)

    def call_engine[T](
        self, engine: Engine, function: Callable[..., T], *args: Any, loss: str = "its vote"
    ) -> T | None:
        """Run `function(*args)` in a worker, with the limits of `engine`.

        A failure is reported with what the engine lost by it, `loss`, and returns None.
        Raises `UsageError` if the engine rejects an option.
        """
        dedicated_to = engine.name if engine.capability.single_instance else ""
        timeout = self.job.options.timeout or _get_default_timeout(engine)
        try:
            return self.workers.call(function, *args, timeout=timeout, dedicated_to=dedicated_to)
        except UsageError:
            raise
        except PdfexorcistError as error:
            kind, failure = "failed", f"failed ({error.cause.rstrip('.')})"
            if isinstance(error, WorkerError):
                kind, failure = error.kind, error.cause
            cause = f"{engine.name} {self._redact_message(failure)} and lost {loss}."
            fix = self._redact_message(error.fix)
            self.report_problem("warning", f"engine-{kind}", cause, fix, engine.name)
            return None

    def map_engines[T](
        self, engines: Sequence[Engine], function: Callable[[Engine], T | None]
    ) -> dict[str, T]:
        """Apply `function` to `engines` concurrently. Return the results that are not None."""
        results = zip(engines, self.workers.map(function, engines), strict=True)
        return {engine.name: result for engine, result in results if result is not None}

    def check_quorum(self, engine_set: EngineSet, present: Sequence[str] | None = None) -> bool:
        """Return whether the `present` engines, by default the ready ones, can verify a value.

        Reports `too-few-engines` if not.
        """
        names = [engine.name for engine in engine_set.ready] if present is None else present
        if engine_set.rule.count_votes(names) >= engine_set.min_agree:
            return True
        error = engine_set.build_quorum_error(names)
        self.report_problem("error", "too-few-engines", error.cause, error.fix)
        return False

    def report_problem(
        self,
        level: Literal["warning", "error"],
        kind: str,
        cause: str,
        fix: str = "",
        engine: str | None = None,
        box: Box | None = None,
    ) -> None:
        problem = Problem(
            level=level, kind=kind, cause=cause, fix=fix, page=self.number, engine=engine, box=box
        )
        if problem not in self.problems:
            self.problems.append(problem)

    def _redact_message(self, message: str) -> str:
        """Truncate `message` and mask the password, which an engine's command line contains."""
        if password := self.job.source.password:
            for spelling in (password, " ".join(password.split()), repr(password)[1:-1]):
                message = message.replace(spelling, "***") if spelling else message
        return message if len(message) <= MAX_MESSAGE_LENGTH else f"{message[:MAX_MESSAGE_LENGTH]}…"


def _get_default_timeout(engine: Engine) -> float:
    if engine.capability.single_instance:
        return MODEL_TIMEOUT_SECONDS
    return OCR_TIMEOUT_SECONDS if engine.capability.reads == "pixels" else TEXT_TIMEOUT_SECONDS
