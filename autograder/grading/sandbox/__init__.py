"""Running student code where it can reach nothing. Only inputs go in, and only JSON comes out."""

import sys
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import msgspec

from autograder.files import write_atomically
from autograder.grading.sandbox.protocol import Job, Limits, NoSandboxError, Run


@dataclass(frozen=True)
class Sandbox:
    python: Path | None = None
    """By default, the one that runs us."""
    limits: Limits = Limits()  # noqa: RUF009
    private: tuple[Path, ...] = ()
    """Folders to hide besides the home folder, even if they lie among the system's."""
    memory: Path | None = None
    """Where runs are kept, to be used again while nothing that they depend on has changed."""
    jobs: list[Job] = field(default_factory=list)
    """Those that it has been asked to run."""

    def fingerprint(self) -> str:
        """It changes with all that could change a run, apart from the job."""
        from autograder.grading.sandbox.bubblewrap import prepare

        try:
            return f"{prepare(self.python or Path(sys.executable), self.private)[1]} {self.limits}"
        except NoSandboxError as error:
            return str(error)

    def run(self, job: Job) -> Run:
        """Raises `NoSandboxError`, having run nothing, on a machine that has none."""
        # Most classes type their answers, and should not wait for these imports.
        from autograder.grading.sandbox.bubblewrap import prepare
        from autograder.grading.sandbox.supervisor import supervise

        self.jobs.append(job)
        command, fingerprint = prepare(self.python or Path(sys.executable), self.private)
        if self.memory is None:
            return supervise(command, job, self.limits)
        digest = sha256(msgspec.json.encode([fingerprint, self.limits, job])).hexdigest()
        kept = self.memory / f"{digest[:32]}.json"
        try:
            return msgspec.json.decode(kept.read_bytes(), type=Run)
        except (FileNotFoundError, msgspec.DecodeError):
            run = supervise(command, job, self.limits)
        # A sandbox that never reached the first cell says nothing about the notebook.
        if all(step.cell >= 0 for step in run.cells):
            write_atomically(kept, msgspec.json.encode(run))
        return run


__all__ = ["Job", "Limits", "NoSandboxError", "Run", "Sandbox"]
