import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deepthink.engine.errors import InputError
from deepthink.engine.web import folders as folders_module
from deepthink.engine.web.folders import Folders, manual_folder, site_name
from tests.support.loop import wait


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "My Nötes"
    (root / "part").mkdir(parents=True)
    (root / "part" / "a b#.html").write_text("<p>Größe</p>", encoding="utf-8")
    (root / ".hidden.txt").write_text("secret")
    (tmp_path / "outside.txt").write_text("secret")
    return root


@pytest.fixture
def folders():
    return Folders()


def test_a_folder_has_a_stable_origin_of_its_own(folders, root):
    start = folders.mount(root)
    assert start == Folders().mount(root / "part" / "..") != folders.mount(root / "part")
    assert site_name(start) == "my-notes"
    assert folders.serves(f"{start}anything")
    assert not Folders().serves(start)
    assert not folders.serves("about:blank")


def test_a_site_is_named_by_its_host():
    assert site_name("https://www.site.example:8443/a") == "site.example"


@pytest.mark.parametrize("name", ["missing", "empty", "picture.png"])
def test_what_has_no_pages_is_refused(folders, root, name):
    (root / "empty").mkdir()
    (root / "picture.png").write_bytes(b"\x89PNG")
    with pytest.raises(InputError, match=name):
        folders.mount(root / name)


async def test_a_file_is_the_start_page_and_has_a_lasting_address(folders, root):
    file = root / "part" / "a b#.html"
    start = folders.mount(file)
    reply = await folders.respond(f"{start}?q=1")
    assert (reply.status, reply.body) == (200, file.read_bytes())
    assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    assert folders.lasting_url(f"{start}#:~:text=Gr") == f"{file.resolve().as_uri()}#:~:text=Gr"
    assert folders.lasting_url("https://site.example/#a") == "https://site.example/#a"


async def test_a_folder_shows_its_best_index(folders, root):
    start = folders.mount(root)
    listing = (await folders.respond(start)).body
    assert b'href="part/"' in listing
    assert b"hidden" not in listing
    assert b'href="a%20b%23.html"' in (await folders.respond(f"{start}part/")).body
    for name in ("README.md", "index.md", "index.html"):
        (root / name).write_text(f"This is {name}")
        assert f"This is {name}".encode() in (await folders.respond(start)).body
        assert folders.lasting_url(start).endswith(name)


async def test_markdown_becomes_a_page_without_its_raw_html(folders, root):
    text = "---\ntags: x\n---\n# The `gc` café\n\n<script>go()</script>\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    (root / "NOTE.MD").write_bytes(text.encode("cp1252"))
    page = (await folders.respond(folders.mount(root / "NOTE.MD"))).body.decode()
    assert "<title>The gc café</title>" in page
    assert "<td>1</td>" in page
    assert "<script>" not in page
    assert "tags:" not in page


async def test_a_page_in_another_encoding_keeps_its_own_declaration(folders, root):
    (root / "old.html").write_bytes("<meta charset=latin1>Größe".encode("latin-1"))
    assert (await folders.respond(folders.mount(root / "old.html"))).headers["Content-Type"] == "text/html"


STEPS = ["..", "%2e%2e", "%252e%252e", ".", "", "part", "..%2f", "..%5c", "%00", "%ff", "x" * 300, "C:"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(STEPS), max_size=4),
    st.sampled_from(["outside.txt", ".hidden.txt", "%2ehidden.txt"]),
)
def test_no_path_leads_out_or_to_a_dot_file(folders, root, steps, name):
    url = folders.mount(root) + "/".join([*steps, name])
    assert wait(folders.respond(url)).status == 404
    assert folders.lasting_url(url)


@pytest.mark.parametrize(
    ("link", "target", "status"),
    [
        ("link.txt", "../outside.txt", 404),
        ("link.js", "../outside.txt", 404),
        ("link.txt", ".hidden.txt", 404),
        ("link", "..", 404),
        ("link.html", "link.html", 404),
        ("link.js", "../shared.js", 200),
        ("link.html", "part/a b#.html", 200),
    ],
)
async def test_only_assets_may_be_linked_from_outside(folders, root, link, target, status):
    (root.parent / "shared.js").write_text("go()")
    (root / link).symlink_to(target)
    assert (await folders.respond(folders.mount(root) + link)).status == status


async def test_a_large_file_is_refused(folders, root, monkeypatch):
    monkeypatch.setattr(folders_module, "LARGEST_FILE", 4)
    assert (await folders.respond(folders.mount(root / "part" / "a b#.html"))).status == 413


async def test_the_manual_starts_at_its_index(folders):
    start = folders.mount_manual()
    assert b"<h1" in (await folders.respond(start)).body
    assert site_name(start) == "manual"
    assert folders.lasting_url(start) == (manual_folder() / "index.md").resolve().as_uri()
