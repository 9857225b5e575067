from tests.support.site import Site


def test_a_schedule_from_adding_to_removing(deepthink):
    with Site({"/": "<h1>Kettle</h1><p>It costs $39 today.</p>"}) as site:
        flags = ["--url", site.url, "--zone", "Asia/Tokyo"]
        code, refused = deepthink("schedule", "add", "watch", *flags, "--when", "now and then")
        assert code == 2 and "daily at 08:00" in refused["error"]
        _, added = deepthink("schedule", "add", "watch", "What does it cost?", *flags, "--when", "daily")
        assert added["due"].endswith("T23:00:00Z")
        assert deepthink("schedule", "run", "--due") == (0, {"firings": []})
        assert deepthink("schedule", "run", added["id"][:4])[1]["firings"][0]["status"] == "unchanged"
    assert deepthink("schedule", "run", added["id"])[0] == 1
    assert deepthink("schedule", "run")[0] == 2

    _, shown = deepthink("schedule", "show", added["id"])
    assert [each["status"] for each in shown["firings"]] == ["failed", "unchanged"]
    assert deepthink("schedule", "pause", added["id"])[1]["paused"]
    assert deepthink("schedule", "resume", added["id"])[1]["due"] == added["due"]
    _, edited = deepthink("schedule", "edit", added["id"], "--when", "daily at 9", "--minutes", 5)
    assert edited["due"].endswith("T00:00:00Z") and edited["minutes"] == 5
    assert deepthink("schedule", "edit", added["id"], "--unset", "minutes")[1] == edited | {"minutes": 30}
    assert deepthink("schedule", "edit", added["id"], "--steps", 3)[0] == 2
    assert deepthink("schedule", "list")[1]["schedules"][0]["last"] == shown["firings"][0]
    assert deepthink("schedule", "delete", added["id"])[0] == 0
    assert deepthink("schedule", "list")[1] == {"schedules": [], "today": {"calls": 0, "cost": 0}}
