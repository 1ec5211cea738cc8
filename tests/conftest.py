import os
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import settings
from support import Classroom

from autograder.grading.sandbox import Job, NoSandboxError, Sandbox

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Count a skipped test as a failure.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture
def room(tmp_path):
    """A course of three students, with nothing generated yet."""
    return Classroom(tmp_path / "course")


@pytest.fixture(scope="session")
def _released(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("released") / "course")
    room.generate()
    return room


@pytest.fixture
def released(_released, tmp_path):
    """The same, with hw1 generated."""
    return Classroom(shutil.copytree(_released.root, tmp_path / "course"), exists=True)


@pytest.fixture(scope="session")
def pdflatex():
    return shutil.which("pdflatex") or pytest.skip("needs pdflatex, from TeX")


@pytest.fixture(scope="session")
def sandbox():
    try:
        Sandbox(Path(sys.executable)).run(Job([], False, [], []))
    except NoSandboxError as error:
        pytest.skip(f"needs bubblewrap: {error}")


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setenv("PATH", "")


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    if firefox := os.environ.get("FIREFOX"):
        with sync_playwright() as playwright:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        return
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        if os.environ.get("PORTAL_TLS"):
            flags.append("--ignore-certificate-errors")
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="session")
def axe():
    """`axe(page)` lists what axe-core finds wrong with a page of the browser."""
    source = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")

    def violations(page, **options):
        if page.evaluate("!window.axe"):
            page.evaluate(source)
        # Without preloading, axe-core requests nothing.
        settings = {"resultTypes": ["violations"], "preload": False} | options
        found = page.evaluate("async o => (await axe.run(o)).violations", settings)
        return [f"{rule['id']}: {node['html'][:200]}" for rule in found for node in rule["nodes"]]

    return violations
