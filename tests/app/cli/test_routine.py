from tests.support.site import Site
from tests.support.tasks import click, done, playing, typing

FORM = "<form method=post action=/sent><label>Message <input name=text></label><button>Send</button></form>"


def test_a_task_is_saved_and_run_again_with_no_model(deepthink, scripted, model_flags, offline_home):
    scripted.script["do"] = playing([typing("Message", "Hello"), click("Send")], done("Sent."))
    with Site({"/": FORM, "/sent": "Thank you."}) as site:
        _, task = deepthink("do", "Send Hello", "--start", site.url, "--approve", "all", *model_flags)
        code, refused = deepthink("routine", "save", task["run"], "greet", "--param", "text=Howdy")
        assert code == 2 and "occurs nowhere" in refused["error"]
        assert deepthink("routine", "save", task["run"], "Greet", "--param", "text=Hello")[0] == 0

        code, result = deepthink("routine", "run", "greet", "--param", "text=a=b", "--approve", "all")
        assert (code, result["confirmed"], result["usage"]["calls"]) == (0, True, 0)
        assert b"text=a%3Db" in [each.body for each in site.requests]

    (offline_home.routines / "broken.toml").write_text("steps = [")
    _, listing = deepthink("routine", "list")
    assert [(each["name"], each["parameters"]) for each in listing["routines"]] == [
        ("greet", {"text": "Hello"})
    ]
    assert "broken.toml" in listing["problems"][0]
    assert deepthink("routine", "delete", "greet")[0] == 0
    assert deepthink("routine", "show", "greet")[0] == 2
