import json
import os
import subprocess
import sys
import time

import pytest


@pytest.fixture
def lab(tmp_path, released):
    """The address of a JupyterLab that serves the inbox."""
    home = tmp_path / "jupyter"
    settings = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *settings],
        cwd=released.inbox,
        env=os.environ | dict.fromkeys(folders, str(home)),
        stderr=subprocess.DEVNULL,
    )
    try:
        opener = wait_for(lambda: next(home.glob("jpserver-*-open.html"), None))
        info = json.loads((home / opener.name.replace("-open.html", ".json")).read_text())
        yield f"{info['url']}lab/tree/hw1.ipynb?token={info['token']}"
    finally:
        server.terminate()
        server.wait()


def wait_for(condition):
    for _ in range(600):
        if result := condition():
            return result
        time.sleep(0.1)
    raise TimeoutError


def test_a_notebook_filled_in_and_saved_in_jupyterlab(browser, released, lab):
    path = released.hand_in(released.hw1.handout("s1", ".ipynb").read_bytes())
    parts = released.parts()
    answers = released.keys() | {
        "q2": repr("-".join(parts["q2"].answer.key_value())),
        "q3c": parts["q3c"].mistakes["not-normalised"].values[0],
    }
    del answers["q4c"]
    page = browser.new_page(viewport={"width": 1100, "height": 9000})
    page.set_default_timeout(90_000)
    page.goto(lab)
    page.get_by_text("| Idle").wait_for()
    for name, text in answers.items():
        page.locator(".cm-line", has_text=f"{name} = ...").click()
        for key in ("End", "Backspace", "Backspace", "Backspace"):
            page.keyboard.press(key)
        page.keyboard.insert_text(text)
    page.get_by_role("menuitem", name="Run").click()
    page.get_by_text("Run All Cells", exact=True).click()
    page.get_by_text(f"q5d: {answers['q5d']}").wait_for()
    pictures = page.locator(".jp-RenderedMarkdown img")
    assert pictures.evaluate_all("all => all.map(img => img.naturalWidth > 50)") == [True] * 5
    assert page.locator("mjx-container").count() > 30
    assert page.locator("mjx-merror").count() == 0
    page.screenshot(path=released.root / "jupyterlab.png")
    page.keyboard.press("ControlOrMeta+s")
    wait_for(lambda: b"q5d: " in path.read_bytes())

    result = released.grade()[0]["s1"]
    missed = {m.name: (m.status, m.mistakes) for m in result.marks if m.status != "correct"}
    assert missed == {"q3c": ("wrong", ["not-normalised"]), "q4c": ("blank", [])}
    assert (result.status, result.score, result.max) == ("graded", 12, 14)
