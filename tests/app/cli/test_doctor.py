"""`doctor`, with pieces really taken away."""

import importlib.util
import re
import sys
import tomllib
from pathlib import Path

from deepthink.agent.checkup import remedies, system
from deepthink.agent.checkup.check import checked
from deepthink.engine import error_log

ROOT = Path(__file__).parents[3]


def by_name(result):
    return {check["name"]: (check["status"], check["detail"]) for check in result["checks"]}


def test_models_use_saves_a_proven_model_and_doctor_tries_everything(deepthink, scripted):
    _, used = deepthink("models", "use", "openai-compat", "--base-url", scripted.base_url)
    code, result = deepthink("doctor")
    checks = by_name(result)
    assert (used["model"], code, result["ok"]) == ("scripted", 0, True) and "Hello there." in checks["model"][
        1
    ]
    fine = (
        "settings",
        "database",
        "journal",
        "browser",
        "model",
        "libraries",
        "window",
        "fonts",
        "error-log",
    )
    assert {checks[name][0] for name in (*fine, "git", "ocr")} == {"ok"}
    assert {checks[name][0] for name in ("encoders", "keyring", "network")} == {"warning"}


def test_each_missing_piece_is_named_with_its_remedy(deepthink, home, tmp_path, monkeypatch):
    (programs := tmp_path / "programs").mkdir()
    (programs / "apt-get").touch(0o755)
    (fonts := tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(programs))
    monkeypatch.setenv("FONTCONFIG_FILE", str(fonts))
    monkeypatch.setenv("QT_QPA_PLATFORM", "none-such")
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    monkeypatch.setitem(system._LIBRARIES, "libnone-such.so.1", "libnone-such1")
    error_log.record(KeyError())
    code, result = deepthink("doctor", "--offline")
    checks = by_name(result)
    expected = {
        "browser": ("failed", "install Chrome"),
        "libraries": ("warning", "apt-get install libnone-such1`"),
        "window": ("warning", "cannot be opened"),
        "fonts": ("warning", "apt-get install fonts-noto-core"),
        "error-log": ("warning", str(home.data / "errors.log")),
        "git": ("optional", "apt-get install git"),
        "bubblewrap": ("optional", "apt-get install bubblewrap"),
        "ocr": ("optional", "ocr`"),
    }
    for name, (status, remedy) in expected.items():
        assert checks[name][0] == status and remedy in checks[name][1], checks[name]
    assert code == 1 and "network" not in checks


def test_a_home_that_does_not_open_is_a_finding_among_the_others(deepthink, home):
    home.database.write_bytes(b"Not a database, though long enough to be taken for one.")
    code, result = deepthink("doctor", "--offline")
    checks = by_name(result)
    assert (code, checks["database"][0], checks["git"][0]) == (1, "failed", "ok")
    home.settings.write_text("provider = ")
    assert by_name(deepthink("doctor", "--offline")[1])["settings"][0] == "failed"


def test_an_extra_is_added_in_the_way_that_deepthink_was_installed(tmp_path, monkeypatch):
    (tmp_path / "uv").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert re.fullmatch(r"run `uv sync .* --extra ocr`", remedies.for_extra("ocr", "rapidocr"))
    monkeypatch.setattr(remedies, "_CHECKOUT", tmp_path)
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    assert f"uv pip install --python {sys.executable} rapidocr" in remedies.for_extra("ocr", "rapidocr")
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: True)
    assert f"{sys.executable} -m pip install rapidocr" in remedies.for_extra("ocr", "rapidocr")
    monkeypatch.setattr(remedies, "IS_FROZEN", True)
    assert remedies.for_extra("ocr", "rapidocr") == "install Deepthink again"


def test_the_extras_are_those_of_the_project():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    packages = {extra: [each.partition(">")[0] for each in wanted] for extra, wanted in listed.items()}
    assert packages == {extra: [package] for extra, (_, package, _) in system._EXTRAS.items()}


async def test_a_check_that_breaks_is_a_finding_and_is_logged():
    async def broken():
        raise ZeroDivisionError

    assert "ZeroDivisionError" in (await checked("fonts", broken())).detail
    assert len(error_log.times(error_log.path())) == 1
