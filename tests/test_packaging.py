"""What can be checked of the builds without making one. tests/installed tries a real build."""

import importlib.util
import os
import shutil
import subprocess
from importlib import metadata

import pytest

from tests.support.reference import ROOT

UV = shutil.which("uv") or shutil.which("uv", path=ROOT / ".tools/bin")


@pytest.fixture(scope="module")
def notices():
    spec = importlib.util.spec_from_file_location("notices", ROOT / "packaging/freeze/notices.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.mark.parametrize(
    ("licence", "is_refused"),
    [
        ("GPL-3.0-or-later", True),
        ("GNU Affero General Public License v3", True),
        ("MIT AND GPL-2.0-only", True),
        ("LGPL-3.0-only OR GPL-2.0-only OR GPL-3.0-only", False),
        ("GNU Lesser General Public License v3 (LGPLv3)", False),
        ("Apache-2.0", False),
    ],
)
def test_a_licence_is_refused_only_if_it_leaves_no_choice(notices, licence, is_refused):
    assert notices.is_copyleft(licence) == is_refused


def test_no_package_is_under_the_gpl_and_such_a_library_is_noticed(notices):
    packages = [each for each in metadata.distributions() if not each.name.startswith("pyinstaller")]
    notices.refuse_copyleft(packages, ["libz.so.1"])
    with pytest.raises(notices.LicenceError, match="libreadline"):
        notices.refuse_copyleft([], ["lib/libreadline.so.8"])


def wheels_for(platform, folder):
    command = [UV, "sync", "--frozen", "--offline", "--dry-run", "--no-build", "--no-install-project"]
    command += ["--all-extras", "--no-dev", "--group=build", f"--python-platform={platform}"]
    environment = {"UV_PROJECT_ENVIRONMENT": str(folder / "venv"), "MACOSX_DEPLOYMENT_TARGET": "15.0"}
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.skipif(not UV, reason="needs uv")
@pytest.mark.parametrize("platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"])
def test_the_lock_has_a_wheel_of_every_package(platform, tmp_path):
    done = wheels_for(platform, tmp_path)
    assert done.returncode == 0 and "pyside6-essentials" in done.stderr, done.stderr
