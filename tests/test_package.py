import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from support import autograder, tree

ROOT = Path(__file__).parents[1]
PACKAGES = {
    "autograder": "autograder",
    "templates": "autograder/templates",
    "question_bank": "autograder/question_bank",
    "course": "autograder/sample_course",
}


def test_the_wheel_holds_every_file_and_runs_the_demo(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in PACKAGES:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        name.replace(old, new, 1) for old, new in PACKAGES.items() for name in tree(source, old)
    }
    build = f"from setuptools.build_meta import build_wheel; build_wheel({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=source, capture_output=True, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(site)
    # Only a run that uses the wheel's own files can show this.
    (site / "autograder/templates/style.css").write_text("/* from the wheel */")
    autograder("demo", cwd=tmp_path, env={"PYTHONPATH": str(site)})
    assert (
        b"from the wheel" in (tmp_path / "autograder-demo/keys/hw1/s01/hw1-key.html").read_bytes()
    )
