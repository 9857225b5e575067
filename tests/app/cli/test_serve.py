import json
import signal

import httpx
import pytest

from tests.support.proxies import HELLO


def test_it_serves_until_it_is_told_to_end(started, deepthink, model_flags, monkeypatch):
    monkeypatch.setenv("PORT", "0")
    monkeypatch.setenv("DEEPTHINK_MAX_INFLIGHT", "3")
    process = started("serve", "--depth", 0, "--checks", 0, "--no-code", *model_flags)
    url = json.loads(process.stdout.readline())["url"]
    assert httpx.get(f"{url}/health").json()["max_inflight"] == 3
    response = httpx.post(f"{url}/v1/chat/completions", json={"messages": HELLO}, timeout=120)
    assert response.json()["choices"][0]["message"]["content"] == "Hello there."
    process.send_signal(signal.SIGTERM)
    printed, said = process.communicate(timeout=60)
    assert (process.returncode, printed) == (0, "") and "Traceback" not in said and "dt-" not in said
    (run,) = deepthink("runs", "list")[1]["runs"]
    assert (run["run"], run["kind"]) == (response.headers["x-deepthink-trace-id"], "serve")


@pytest.mark.parametrize("wrong", [["--host", "0.0.0.0"], ["--port", 70_000], ["--max-inflight", 0]])
def test_bad_input_exits_2(deepthink, model_flags, wrong):
    code, result = deepthink("serve", "--port", 0, *wrong, *model_flags)
    assert (code, list(result)) == (2, ["error", "cause"])


def test_a_key_that_cannot_be_kept_is_not_shown(deepthink, monkeypatch):
    assert deepthink("serve", "--show-key")[0] == 1
    monkeypatch.setenv("DEEPTHINK_API_KEY", "sesame")
    assert deepthink("serve", "--show-key") == (0, {"key": "sesame", "source": "environment"})
