import asyncio
import shutil
import zlib

import psutil
import pytest

from deepthink.engine.errors import InputError, SandboxError
from deepthink.engine.locks import locked, try_lock
from deepthink.engine.sandbox import image
from deepthink.engine.sandbox.limits import LIMITS, Limits
from deepthink.engine.sandbox.sandbox import Sandbox
from tests.support.loop import wait
from tests.support.real_models import MODEL_CACHE


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sandbox").mkdir()
    return tmp_path / "sandbox"


@pytest.fixture
def unbuilt(folder):
    sandbox = Sandbox(folder.parent)
    yield sandbox
    wait(sandbox.close())


def workers():
    return {child for child in psutil.Process().children() if child.cmdline()[-1:] == ["sandbox"]}


async def preparing(sandbox, words):
    """The task, once it has reported these words."""
    seen = asyncio.Event()
    task = asyncio.create_task(sandbox.prepare("python", lambda step: words in step.label and seen.set()))
    await seen.wait()
    return task


async def cancel(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.mark.parametrize(("source", "language"), [("1", "ruby"), ("1", None), (b"1", "py"), (None, "js")])
async def test_bad_input_is_refused_before_any_build(unbuilt, source, language):
    with pytest.raises(InputError):
        await unbuilt.run(source, language)


@pytest.mark.parametrize("hang", ["while True: pass", "import time; time.sleep(600)"])
async def test_the_time_limit_ends_a_program_and_its_process(real_sandbox, monkeypatch, hang):
    await real_sandbox.prepare("python")
    before = workers()
    monkeypatch.setitem(LIMITS, "python", Limits(256, seconds=1.5))
    result = await real_sandbox.run(f"print('begun')\n{hang}")
    assert (result.ok, result.output) == (False, "begun\n") and "time limit" in result.error
    assert len(before - workers()) == 1


async def test_a_hung_program_holds_up_no_other_and_cancelling_kills_it(real_sandbox, monkeypatch):
    monkeypatch.setitem(LIMITS, "python", Limits(256, seconds=600))
    hung = asyncio.create_task(real_sandbox.run("import time; time.sleep(600)"))
    results = await asyncio.gather(*(real_sandbox.run(f"print({number})") for number in range(6)))
    assert [int(result.output) for result in results] == list(range(6)) and not hung.done()
    before = workers()
    await cancel(hung)
    assert len(before - workers()) == 1


def test_a_damaged_or_stale_image_is_not_found(folder, monkeypatch):
    path = folder / image._name(zlib.crc32(b"whole"))
    path.write_bytes(b"whale")
    assert image.find(folder) is None
    path.write_bytes(b"whole")
    assert image.find(folder) == path
    monkeypatch.setattr("platform.machine", lambda: "another")
    assert image.find(folder) is None


async def test_an_image_that_will_not_load_is_rebuilt_and_cancelling_leaves_nothing(unbuilt, folder):
    (folder / image._name(zlib.crc32(b"foreign"))).write_bytes(b"foreign")
    before = workers()
    await cancel(await preparing(unbuilt, "loading its libraries"))
    assert workers() <= before and not image.workshop(folder).exists()
    try_lock(folder / "build.lock").release()


async def test_a_build_by_another_process_is_waited_for(unbuilt, folder):
    async with locked(folder / "build.lock"):
        task = await preparing(unbuilt, "Waiting")
        shutil.copy(image.find(MODEL_CACHE / "sandbox"), folder)
    await task
    assert await unbuilt.built() and (await unbuilt.run("print(1)")).output == "1\n"


async def test_a_cache_that_cannot_be_written_is_an_error(unbuilt, folder):
    folder.rmdir()
    folder.write_text("in the way")
    with pytest.raises(SandboxError, match="Cannot write"):
        await unbuilt.run("print(1)")
