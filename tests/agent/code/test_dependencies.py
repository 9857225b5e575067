import json

import pytest

from deepthink.agent.code.dependencies.locks import LOCKS
from tests.support.benches import fill
from tests.support.site import Response, Site

PYTHON = {
    "requirements.txt": "Flask==2.0.0 \\\n  --hash=sha256:00\nPyYAML>=5 # a note\nidle==1\n"
    "own @ git+https://me:hunter2@git.test/own\n",
    "app.py": "import flask, yaml, os, numpy\n",
}
FLAW = {
    "id": "GHSA-1",
    "summary": "Cookies leak",
    "aliases": ["CVE-2000-1", "PYSEC-1"],
    "database_specific": {"severity": "HIGH"},
    "affected": [
        {"package": {"name": "Flask"}, "ranges": [{"type": "ECOSYSTEM", "events": [{"fixed": "2.2.5"}]}]}
    ],
}


@pytest.fixture
def service(engine):
    def batch(request):
        flaws = {"vulns": [{"id": "PYSEC-1"}, {"id": "GHSA-1"}]}
        queries = json.loads(request.body)["queries"]
        return json.dumps(
            {"results": [flaws if each["package"]["name"] == "flask" else {} for each in queries]}
        )

    with Site({"/v1/querybatch": batch, "/v1/vulns/GHSA-1": json.dumps(FLAW)}) as site:
        engine.settings = engine.settings.model_copy(
            update={"tools": engine.settings.tools.model_copy(update={"advisories": site.url})}
        )
        yield site


async def test_offline_it_says_what_it_knows_and_what_it_does_not(call, folder, service):
    fill(folder, PYTHON)
    told = await call.ok("audit_dependencies")
    for fact in (
        "4 dependencies; no lock file",
        "differ: pyyaml >=5\n",
        "): numpy (app.py)\n",
        "name): idle, own\n",
    ):
        assert fact in told
    assert "Vulnerabilities were not checked" in told and "hunter2" not in told
    assert not service.requests and not call.asked


async def test_the_service_is_asked_only_with_approval_and_only_of_public_packages(call, folder, service):
    fill(folder, PYTHON)
    assert "did not approve" in await call.refused("audit_dependencies", online=True)
    assert not service.requests
    assert (call.asked[0].origin, call.asked[0].values) == (service.url, {"packages": "flask 2.0.0, idle 1"})
    call.approves = True
    told = await call.ok("audit_dependencies", online=True)
    assert "1 advisory for 1 of the 2 packages" in told and "exact version: pyyaml" in told
    assert "flask 2.0.0: high, GHSA-1, CVE-2000-1: Cookies leak; fixed in 2.2.5" in told
    first = {"package": {"name": "flask", "ecosystem": "PyPI"}, "version": "2.0.0"}
    assert json.loads(service.requests[0].body)["queries"][0] == first


@pytest.mark.parametrize("answer", [Response("", 503), "<html>", '{"results": []}'])
async def test_a_failed_service_is_no_clean_result(call, folder, service, answer):
    fill(folder, PYTHON)
    service.pages["/v1/querybatch"], call.approves = answer, True
    assert (await call.refused("audit_dependencies", online=True)).startswith(
        "Vulnerabilities were not checked."
    )


async def test_locks_and_environments_are_compared_with_manifests(call, folder):
    packages = {
        "node_modules/a": {
            "version": "1.0.0",
            "license": "GPL-3.0",
            "deprecated": "Old",
            "hasInstallScript": True,
        },
        "node_modules/c/node_modules/a": {"version": "2.0.0"},
    }
    records = ".venv/lib/python3.11/site-packages/odd-1.0.dist-info"
    fill(
        folder,
        {
            "web/package.json": json.dumps({"dependencies": {"a": "^1", "b": "1.0.0"}}),
            "web/package-lock.json": json.dumps({"packages": packages}),
            "web/i.js": "require('a/x'); require('node:fs'); require('@s/d')",
            "pyproject.toml": '[project]\ndependencies = ["odd>=2"]\n',
            f"{records}/METADATA": "Name: odd\nVersion: 1.0\nLicense: MIT\n",
            f"{records}/RECORD": "other/__init__.py,,\n",
            "m.py": "import other\n",
            "go.mod": "module m\nrequire (\n\tx.test/a v1.2.0 // indirect\n)\n",
            "Cargo.toml": '[dependencies]\nserde = "1"\n',
            "pom.xml": "<project><dependencies><dependency><groupId>g</groupId></dependency>"
            "</dependencies></project>",
            "bad/package.json": "{",
        },
    )
    told = await call.ok("audit_dependencies")
    facts = [
        *("not in the lock: b", "a (1.0.0, 2.0.0)", "Deprecated when locked: a 1.0.0", "when installed: a"),
        *("a (GPL-3.0)", "not declared: @s/d (web/i.js)", "odd 1.0 for >=2", "MIT (1)", "(Go): 1 dependency"),
        *("differ: serde 1", "(Maven): 1", "bad/package.json is not valid"),
    ]
    assert [fact for fact in facts if fact not in told] == [] and "other" not in told


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("yarn.lock", '"@s/a@^1", "@s/a@^1.2":\n  version "1.2.3"\n'),
        ("yarn.lock", '"@s/a@npm:^1":\n  version: 1.2.3\n'),
        ("pnpm-lock.yaml", "packages:\n  '@s/a@1.2.3':\n    resolution: {}\n"),
        ("pnpm-lock.yaml", "packages:\n  /@s/a@1.2.3(b@2.0.0):\n    dev: false\n"),
        ("package-lock.json", '{"dependencies": {"@s/a": {"version": "1.2.3"}}}'),
    ],
)
def test_each_form_of_npm_lock(name, text):
    assert [(each.name, each.version, each.is_unlisted) for each in LOCKS["npm"][name](text)] == [
        ("@s/a", "1.2.3", False)
    ]


async def test_a_pin_is_checked_whatever_a_lock_above_it_holds(call, folder, service):
    source = 'source = { registry = "https://pypi.org/simple" }'
    lock = "".join(f'[[package]]\nname = "{name}"\nversion = "5.1"\n{source}\n' for name in ("django", "six"))
    fill(folder, {"uv.lock": lock, "old/requirements.txt": "django==2.2\nsix==5.1.0\n"})
    await call.refused("audit_dependencies", path="old", online=True)
    assert call.asked[0].values == {"packages": "django 2.2, django 5.1, six 5.1"}


async def test_included_requirements_are_followed_or_named(call, folder):
    (folder.parent / "beyond.txt").write_text("hidden\n")
    fill(
        folder,
        {
            "requirements.txt": "-r lists/base.txt\n-r gone.txt\n-r ../beyond.txt\n-c limits.txt\n",
            "requirements-dev.txt": "-rrequirements.txt\n",
            "lists/base.txt": "flask\n--requirement=more.txt\n",
            "lists/more.txt": "rich\n-r base.txt\n",
        },
    )
    told = await call.ok("audit_dependencies")
    assert "2 dependencies" in told and "differ: flask, rich\n" in told
    assert "Not understood: -r gone.txt, -r ../beyond.txt, -c limits.txt\n" in told
