import asyncio
import hashlib
import random
import shutil
import threading
from contextlib import suppress

import pytest

from deepthink.engine.errors import ModelError, ModelUnreachable, StorageError, Unreachable
from deepthink.engine.models.catalog import Entry, Source
from deepthink.engine.models.hub import Hub, NotOnHub
from tests.support.loop import until
from tests.support.site import Response, Site
from tests.support.tiny_models import lay_out, publish

CONTENT = random.Random(0).randbytes(3_000_000)
SOURCES = (Source("maker/ready", ("weights.gguf",)), Source("other/copy", ("sub/weights.gguf", "words.json")))
ENTRY = Entry("sample", "Sample", len(CONTENT), "MIT", sources=SOURCES)
ADDRESS = "/maker/ready/resolve/main/weights.gguf"


@pytest.fixture
def site():
    with Site() as site:
        publish(site, "maker/ready", "weights.gguf", CONTENT)
        yield site


@pytest.fixture
def hub(home, site):
    return Hub(home.cache, site.url)


async def install(hub, report=lambda _: None):
    weights = hub.folder(ENTRY) / "model.gguf"
    await hub.install(ENTRY, weights, None, report)
    return weights.read_bytes()


def ranges(site):
    return [each.headers.get("range") for each in site.requests if each.path.startswith("/storage")]


async def test_a_download_states_its_size_and_leaves_only_the_model(hub):
    reports = []
    assert await install(hub, reports.append) == CONTENT
    assert {(each.label, each.total) for each in reports} == {("Downloading Sample (3 MB)", len(CONTENT))}
    assert (reports[0].done, reports[-1].done) == (0, len(CONTENT))
    assert [path.name for path in hub.folder(ENTRY).iterdir()] == ["model.gguf"]


async def test_a_cached_model_needs_no_network(hub, site):
    await install(hub)
    site.requests.clear()
    assert await install(hub) == CONTENT
    assert site.requests == []


async def test_a_cut_download_goes_on_where_it_stopped(hub, site):
    publish(site, "maker/ready", "weights.gguf", CONTENT, send=lambda due: due[:1_000_000])
    assert await install(hub) == CONTENT
    assert ranges(site) == [None, "bytes=1000000-", "bytes=2000000-"]


async def test_a_server_that_cannot_resume_still_gives_the_whole_file(hub, site):
    bodies = iter([CONTENT[:1_000_000], CONTENT])
    headers = {"Content-Length": str(len(CONTENT))}
    site.pages["/storage/maker/ready/weights.gguf"] = lambda _: Response(next(bodies), headers=headers)
    assert await install(hub) == CONTENT


@pytest.mark.parametrize("changed", [False, True])
async def test_a_cancelled_download_resumes_unless_the_file_changed(hub, site, changed):
    released, reports = threading.Event(), []

    def stalling(due):
        yield due[:1000]
        released.wait()

    publish(site, "maker/ready", "weights.gguf", CONTENT, send=stalling)
    task = asyncio.create_task(install(hub, reports.append))
    await until(lambda: any(path.stat().st_size for path in hub.folder(ENTRY).rglob("*.part")))
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
    released.set()
    content = CONTENT[::-1] if changed else CONTENT
    publish(site, "maker/ready", "weights.gguf", content)
    assert await install(hub) == content
    assert ranges(site) == [None, None if changed else "bytes=1000-"]


async def test_a_download_that_gets_nowhere_ends(hub, site):
    publish(site, "maker/ready", "weights.gguf", CONTENT, send=lambda _: b"")
    with pytest.raises(ModelUnreachable, match="cut off"):
        await install(hub)


async def test_a_damaged_download_is_refused_and_not_kept(hub, site):
    publish(site, "maker/ready", "weights.gguf", CONTENT, send=lambda due: due[::-1])
    with pytest.raises(ModelError, match="checksum"):
        await install(hub)
    publish(site, "maker/ready", "weights.gguf", CONTENT)
    assert await install(hub) == CONTENT


async def test_a_small_file_is_checked_by_its_git_hash(hub, site):
    headers = {"X-Repo-Commit": "c" * 40, "ETag": '"' + hashlib.sha1(b"blob 5\0small").hexdigest() + '"'}
    site.pages[ADDRESS] = Response(b"smell", headers=headers)
    with pytest.raises(ModelError, match="checksum"):
        await install(hub)
    site.pages[ADDRESS] = Response(b"small", headers=headers)
    assert await install(hub) == b"small"


async def test_a_plain_servers_tag_is_not_taken_for_a_checksum(hub, site):
    site.pages[ADDRESS] = Response(b"", 307, {"Location": "/file"})
    site.pages["/file"] = Response(CONTENT, headers={"ETag": f'"{"a" * 40}"'})
    assert await install(hub) == CONTENT


async def test_a_networks_sign_in_page_is_not_taken_for_a_model(hub, site):
    site.pages[ADDRESS] = "<h1>Sign in to the hotel's network</h1>"
    with pytest.raises(ModelUnreachable, match="web page"):
        await install(hub)


async def test_the_next_source_is_used_when_the_first_is_refused(hub, site):
    site.pages[ADDRESS] = Response("No", 403)
    with pytest.raises(NotOnHub, match=r"maker/ready/weights.gguf \(HTTP 403\)"):
        await install(hub)
    publish(site, "other/copy", "sub/weights.gguf", CONTENT)
    publish(site, "other/copy", "words.json", b"[]")
    assert await install(hub) == CONTENT
    assert (hub.folder(ENTRY) / "words.json").read_bytes() == b"[]"


async def test_a_busy_hub_is_no_reason_to_take_another_source(hub, site):
    site.pages[ADDRESS] = Response("Later", 503)
    with pytest.raises(ModelUnreachable, match="busy"):
        await install(hub)
    assert site.paths == [ADDRESS]


async def test_a_hub_that_is_away_is_named(home):
    with Site() as gone:
        hub = Hub(home.cache, gone.url)
    with pytest.raises(Unreachable, match=r"127\.0\.0\.1 does not answer"):
        await install(hub)


async def test_room_is_checked_before_any_byte_is_fetched(hub, site, tmp_path):
    site.pages[ADDRESS].headers["X-Linked-Size"] = str(2 * shutil.disk_usage(tmp_path).total)
    with pytest.raises(StorageError, match="free some space"):
        await install(hub)
    assert ranges(site) == []


async def test_two_fetches_at_once_download_once(hub, site):
    reports = []
    other = Hub(hub.cache, site.url)
    assert await asyncio.gather(install(hub, reports.append), install(other, reports.append)) == [CONTENT] * 2
    assert ranges(site) == [None]
    assert any(each.label.startswith("Waiting") for each in reports)


async def test_a_folder_serves_as_a_mirror_and_is_left_alone(home, tmp_path):
    hub = Hub(home.cache, str(tmp_path / "mirror"))
    with pytest.raises(NotOnHub, match=r"has no maker/ready/weights\.gguf"):
        await install(hub)
    lay_out(tmp_path / "mirror", {"maker/ready/weights.gguf": CONTENT})
    assert await install(hub) == CONTENT
    await hub.remove(ENTRY)
    assert not hub.folder(ENTRY).exists()
    assert (tmp_path / "mirror/maker/ready/weights.gguf").exists()


async def test_the_usual_variable_names_the_hub_unless_a_mirror_does(home, site, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", site.url + "/")
    assert await install(Hub(home.cache)) == CONTENT
    assert Hub(home.cache, "models").address == "models"
