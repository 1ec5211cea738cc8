"""The bubblewrap command that confines the guest.

The sandbox starts empty, in namespaces of its own, and is shown only the system's programs and
libraries and one Python environment, all read-only.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from itertools import chain
from pathlib import Path

from autograder.errors import InputError
from autograder.grading.sandbox.protocol import DISK_MB, NoSandboxError

_GUEST = Path(__file__).with_name("guest.py")
_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share"),
    *("/usr/local/lib", "/etc/alternatives", "/etc/ld.so.cache"),
)
_ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}
_DESCRIBE = (
    "import json, sys; print(json.dumps([sys.executable, sys.prefix, sys.base_prefix, sys.path]))"
)
_ELSEWHERE = "copy the course to Linux or WSL with bubblewrap 0.8 or later, and grade again there."

Mounts = dict[Path, list[str]]


def prepare(python: Path, private: tuple[Path, ...]) -> tuple[list[str], str]:
    """The command, and a fingerprint that changes when the guest or the installed packages do."""
    if sys.platform != "linux":
        raise NoSandboxError(f"This system has no sandbox. To finish, {_ELSEWHERE}")
    if not (bwrap := shutil.which("bwrap")):
        raise NoSandboxError("There is no sandbox. To finish, install bubblewrap and grade again.")
    command, folders, problem = _probed(bwrap, python, private)
    if problem:
        raise NoSandboxError(problem)
    changed = [folder.stat().st_mtime_ns for folder in folders if folder.exists()]
    return command, sha256(repr([command[-3:], changed]).encode() + _GUEST.read_bytes()).hexdigest()


@cache
def _probed(
    bwrap: str, python: Path, private: tuple[Path, ...]
) -> tuple[list[str], list[Path], str]:
    """A problem is returned, not raised, so that it is cached too."""
    executable, prefixes, search_path = _describe(python)
    home = Path(os.environ.get("HOME", "/")).resolve()
    mounts = _mounts(executable, prefixes, (*private, home))
    variables = _ENVIRONMENT | {"PATH": f"{executable.parent}:/usr/bin:/bin"}
    confine = [
        *(_as_nobody(bwrap, mounts) if os.geteuid() == 0 else []),
        *(bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
        *("--die-with-parent", "--new-session", "--hostname", "sandbox", "--clearenv"),
        *chain(*[("--setenv", *variable) for variable in variables.items()]),
        *("--proc", "/proc", "--dev", "/dev", "--size", str(16 * 2**20), "--tmpfs", "/dev/shm"),
        *("--size", str(DISK_MB * 2**20), "--tmpfs", "/tmp"),
        *_arguments(mounts),
        *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"),
    ]
    trial = subprocess.run(
        [*confine, str(executable), "-S", "-c", f"open({str(_GUEST)!r})"],
        env={},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if trial.returncode:
        said = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return (
            [],
            [],
            (
                f"The sandbox does not start here ({said}). "
                f"To finish, allow user namespaces, or {_ELSEWHERE}"
            ),
        )
    return [*confine, str(executable), "-s", str(_GUEST)], search_path, ""


def _describe(python: Path) -> tuple[Path, list[Path], list[Path]]:
    try:
        said = subprocess.run([python, "-I", "-c", _DESCRIBE], capture_output=True, check=True)
        executable, *prefixes, search_path = json.loads(said.stdout)
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise InputError(f"{python} does not run as Python. Correct it in course.toml.") from None
    return Path(executable), [*map(Path, prefixes)], [*map(Path, search_path)]


def _mounts(executable: Path, prefixes: list[Path], private: tuple[Path, ...]) -> Mounts:
    # A prefix can be a home folder or the course itself, so only these parts of it are shown.
    own = [
        place / part
        for prefix in prefixes
        for place in (prefix, prefix.resolve())
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    shown = [path for path in dict.fromkeys([*map(Path, _SYSTEM), *own, _GUEST]) if path.exists()]
    mounts: Mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    for link in _links(executable):
        if not any(link.is_relative_to(path) for path in shown):
            mounts[link] = ["--symlink", str(link.readlink()), str(link)]
    for path in shown:
        # Our own package holds the solvers.
        solvers = [*path.glob("python3*/*-packages/autograder")]
        inside = [f.relative_to(path.resolve()) for f in private if path.resolve() in f.parents]
        for hidden in [*solvers, *[path / folder for folder in inside]]:
            mounts[hidden] = ["--tmpfs", str(hidden)]
    return mounts


def _links(path: Path) -> Iterator[Path]:
    while path.is_symlink():
        yield path
        path = Path(os.path.normpath(path.parent / path.readlink()))


def _arguments(mounts: Mounts) -> list[str]:
    arguments = []
    for path in sorted(mounts):
        # Left to itself, bubblewrap would copy the permissions of a folder such as /root.
        arguments += ["--perms", "0755", "--dir", str(path.parent), *mounts[path]]
    covers = [path for path in sorted(mounts) if mounts[path][0] == "--tmpfs"]
    return arguments + [word for path in covers for word in ("--remount-ro", str(path))]


def _as_nobody(bwrap: str, mounts: Mounts) -> list[str]:
    """Root is exempt from the limit on processes, so it gives up its identity first.

    Nobody else can enter root's folders, hence this outer sandbox to bring the mounts in reach.
    """
    setpriv = shutil.which("setpriv", path=os.defpath) or "setpriv"
    return [
        *(bwrap, "--unshare-pid", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"),
        # The kernel mounts /proc for a user only if an uncovered one is in view.
        *("--bind", "/proc", "/uncovered-proc", "--perms", "0755", "--dir", "/tmp"),
        *_arguments({**mounts, Path(bwrap): ["--ro-bind", bwrap, bwrap]}),
        *(setpriv, "--reuid=65534", "--regid=65534", "--clear-groups"),
    ]
