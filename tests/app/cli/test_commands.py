import re

import pytest

from deepthink.app.cli import commands, memory
from deepthink.app.cli.shared import engine_for
from deepthink.app.cli.terminal import Terminal
from deepthink.engine import error_log
from tests.support.site import Site


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["wander"], "wander"),
        (["explore", "--steps", "many"], "--steps"),
        (["explore", "--pace", "lazy"], "pace"),
        (["explore", "--provider", "nobody"], "nobody"),
        (["routine", "run", "any", "--param", "a=1", "--param", "a=2"], "twice"),
        (["read", "no-such-file.pdf"], "no-such-file.pdf"),
    ],
)
def test_bad_input_exits_2_with_its_cause(deepthink, arguments, cause):
    code, result = deepthink(*arguments)
    assert code == 2 and cause in result["error"] and result["cause"] in ("input", "settings")


def test_the_help_leads_with_the_three_main_jobs_and_names_every_command(run_command):
    code, printed = run_command("--help")
    named = re.findall(r"(?m)^  ([a-z]+) ", printed)
    assert (code, named[:3], set(named)) == (0, ["explore", "ask", "research"], set(commands.COMMANDS))
    assert "opens its window" in " ".join(printed.split())


def test_a_group_alone_lists_what_it_holds(deepthink):
    assert deepthink("runs") == (0, {"runs": []}) and deepthink("tools", "servers") == (0, {"servers": []})


def test_an_unexpected_error_is_logged_and_its_message_is_kept_from_both(monkeypatch, capsys):
    def fail(*_):
        raise ValueError("sk-secret")

    monkeypatch.setattr(memory, "with_engine", fail)
    assert commands.run(["memory", "list"]) == 1
    said, logged = capsys.readouterr().err, error_log.path().read_text()
    assert str(error_log.path()) in said and "list_memories" in logged and "sk-secret" not in said + logged


def test_a_pair_with_no_name_is_not_repeated_since_it_may_be_a_secret(deepthink):
    code, result = deepthink("tools", "servers", "add", "docs", "http://docs.test", "--header", "sk-secret")
    assert code == 2 and "NAME=VALUE" in result["error"] and "sk-secret" not in result["error"]


async def test_a_pace_stands_in_for_the_setting_and_is_not_saved(offline_home, lent_workers):
    async with engine_for(None, pace="brisk") as engine:
        assert engine.settings.browser.pace == "brisk"
    assert "brisk" not in offline_home.settings.read_text()


def test_the_process_exits_with_the_commands_code(deepthink_process):
    code, result = deepthink_process("runs", "show", "ffff\udcff")
    assert code == 2 and "ffff" in result["error"]


def test_read_takes_an_address_that_the_user_names(deepthink):
    with Site({"/": "<title>Owls</title><p>Owls hunt at dusk.</p>"}) as site:
        code, result = deepthink("read", site.url)
    assert (code, result["title"]) == (0, "Owls") and "Owls hunt at dusk." in result["text"]


def test_a_pages_control_codes_do_not_reach_the_terminal(capsys):
    terminal = Terminal(as_json=False)
    terminal.result({}, "one\x1b[2J\ntwo")
    terminal.say("three\x9b\x07")
    assert tuple(capsys.readouterr()) == ("one[2J\ntwo\n", "three\n")


def test_with_no_keyring_a_key_is_not_claimed_to_be_kept(deepthink):
    code, result = deepthink("keys", "set", "openai", stdin="sk-secret\n")
    assert code == 1 and "OPENAI_API_KEY" in result["error"]


def test_a_stored_key_goes_to_its_own_endpoint_and_nowhere_else(deepthink, secret_service, scripted, home):
    own, other = scripted.base_url, scripted.base_url.replace("127.0.0.1", "localhost")
    assert deepthink("keys", "set", "openai-compat", "--base-url", own, stdin="sk-secret\n")[0] == 0
    sent = []
    for url in (own, other):
        assert deepthink("models", "test", "--provider", "openai-compat", "--base-url", url)[0] == 0
        sent.append(scripted.requests[-1].headers.get("authorization"))
    assert sent[0] == "Bearer sk-secret" != sent[1]
    assert not [path for path in home.data.rglob("*") if path.is_file() and b"sk-secret" in path.read_bytes()]
    removals = [
        deepthink("keys", "delete", "openai-compat", "--base-url", own)[1]["deleted"] for _ in range(2)
    ]
    assert removals == [True, False]


def test_an_encoder_is_deleted_by_the_name_that_is_listed(deepthink, home):
    name = deepthink("models", "list")[1]["encoders"][0]["name"]
    (folder := home.cache / "models" / name).mkdir(parents=True)
    (folder / "half.part").write_bytes(b"x")
    assert deepthink("models", "delete", name) == (0, {"model": name, "deleted": True})
    assert not folder.exists()
