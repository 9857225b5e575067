"""With the built-in model and a local site, nothing else is contacted, by any process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cut_off import FAR_END
from tests.support.real_models import MODEL_CACHE

APART = ["unshare", "--map-root-user", "--net"]


@pytest.mark.timeout(600)
def test_an_exploration_a_task_a_report_and_a_scan_contact_only_the_site(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    trial = [*APART, "ip", "link", "add", "type", "veth"]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True, check=False).returncode:
        pytest.skip("needs iproute2, and network namespaces")
    monkeypatch.setenv("DEEPTHINK_CACHE", str(MODEL_CACHE))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "others"))
    command = [*APART, sys.executable, "-m", "tests.support.cut_off"]
    seen = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))

    assert seen["contacts"] == [f"{FAR_END} 9 b''"]
    explored, *others, scan = seen["runs"]
    assert explored["pages"] and "/robins.html" in seen["pages"]
    assert explored["usage"]["calls"] and all(run.get("run") for run in others), seen["runs"]
    assert "Robins" in scan["text"]
    # Where onnxruntime keeps the reports that it would send at a later start.
    assert not (tmp_path / "others" / "Microsoft").exists()
