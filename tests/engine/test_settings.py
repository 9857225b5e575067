import pytest

from deepthink.engine.errors import InputError
from deepthink.engine.settings_file import change_settings, load_settings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.toml"


def test_a_change_keeps_comments_and_unknown_keys(path):
    path.write_text('# mine\nfuture = "kept"\nmodel = "old"\n\n[explore]\ntabs = 2 # two is plenty\n')
    settings = change_settings(path, {"explore.steps": 7, "model": None, "provider": "ollama"})
    assert (settings.explore.steps, settings.explore.tabs, settings.model) == (7, 2, None)
    assert load_settings(path) == settings and "future" in settings.warning
    assert all(kept in path.read_text() for kept in ("# mine", 'future = "kept"', "# two is plenty"))


def test_a_wrong_change_leaves_the_file_alone(path):
    path.write_text("[explore]\ntabs = 2\n")
    with pytest.raises(InputError, match=r"explore\.tabs"):
        change_settings(path, {"explore.tabs": 0})
    assert path.read_text() == "[explore]\ntabs = 2\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_editors_save_them(path, encoding):
    path.write_bytes('model = "größer"\r\n[explore]\r\ntabs = 5\r\n'.encode(encoding))
    assert (load_settings(path).model, load_settings(path).explore.tabs) == ("größer", 5)


@pytest.mark.parametrize(
    ("text", "cause"), [("model = ", "TOML"), ("explore = 3", "explore"), ("format = 99", "newer")]
)
def test_a_file_that_cannot_be_used_names_itself_and_the_cause(path, text, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause) as raised:
        load_settings(path)
    assert str(path) in str(raised.value)


async def test_an_override_outlasts_changes_and_is_not_stored(engine):
    engine.override_settings(lambda settings: settings.model_copy(update={"language": "de"}))
    await engine.change_settings({"explore.tabs": 2})
    await engine.reload_settings()
    assert (engine.settings.language, engine.settings.explore.tabs) == ("de", 2)
    assert load_settings(engine.home.settings).language is None


@pytest.mark.parametrize(
    "lines",
    [
        "tools.steps = 3\nproviders.ollama.context = 2048\nlanguage = 'de'",
        "tools.steps = 3\nlanguage = 'de'\ntools.network = true",
        "language = 'de'\ntools = { steps = 3 }",
        "language = 'de'\n[tools]\nservers.old.command = 'x'\nsteps = 3",
    ],
)
@pytest.mark.parametrize("name", ["tools.servers.new", "providers.claude.headers"])
def test_a_change_beside_dotted_keys_and_inline_tables_moves_nothing(path, lines, name):
    path.write_text(f"# mine\n{lines} # too\n")
    changed = change_settings(path, {name: {"command": "y"}, "tools.servers.absent": None})
    assert load_settings(path) == changed and changed.warning is None
    assert (changed.language, changed.tools.steps) == ("de", 3)
    assert "new" in changed.tools.servers or changed.providers["claude"].headers
    assert "# mine" in path.read_text() and "# too" in path.read_text()


@pytest.mark.parametrize("key", ["journal.folder", "task.downloads", "models.mirror", "model"])
@pytest.mark.parametrize("folder", [r"D:\temp\notes", r"C:\Users\me"])
def test_a_windows_path_in_double_quotes_is_explained_and_not_misread(path, key, folder):
    path.write_text(f'{key} = "{folder}"\n')
    with pytest.raises(InputError, match="single quotes"):
        load_settings(path)
    path.write_text(f"{key} = '{folder}'\n")
    assert repr(folder) in repr(load_settings(path))


def test_the_only_dotted_key_can_be_removed_from_a_file_with_no_last_line_break(path):
    path.write_text("tools.steps = 3")
    assert change_settings(path, {"tools.steps": None}) == load_settings(path)
