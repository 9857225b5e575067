import httpx
import pytest
from PySide6.QtWidgets import QApplication

from deepthink.engine.settings_file import change_settings
from tests.support.loop import until
from tests.support.proxies import HELLO, PLAIN


async def test_the_switch_serves_and_requests_show_in_the_history(open_window, offline_home, scripted):
    usual = PLAIN | {"port": 0, "require_key": True}
    change_settings(offline_home.settings, {f"server.{name}": value for name, value in usual.items()})
    window = await open_window(**scripted.choice)
    pane, service = window.settings("Server"), window.panes.service
    pane.choose("server.on", "on")
    url = (await until(lambda: service.server)).url
    pane.server.copy.click()
    assert f'base_url="{url}/v1"' in QApplication.clipboard().text()
    pane.server.copy_key.click()
    await until(lambda: pane.server.copy_key.text() == "Copied")
    async with httpx.AsyncClient(
        headers={"x-api-key": QApplication.clipboard().text()}, timeout=60
    ) as client:
        assert (await client.post(f"{url}/v1/messages", json={"messages": HELLO})).status_code == 200
        (fold,) = await until(lambda: [each for each in pane.requests.folds if each.head.ok])
        fold.head.click()
        await until(lambda: "Answered: Hello there." in fold.body.accessibleName())
        pane.choose("server.on", "off")
        await until(lambda: service.server is None)
        with pytest.raises(httpx.ConnectError):
            await client.get(f"{url}/health")


async def test_a_port_in_use_is_told_and_another_can_be_chosen(open_window, offline_home, scripted):
    change_settings(offline_home.settings, {"server.on": True, "server.port": scripted.port})
    window = await open_window(**scripted.choice)
    await until(lambda: window.panes.service.problem)
    pane = window.panes.settings
    assert "is in use" in pane.server.problem.text()
    pane.controls["server.port"].setValue(0)
    await until(lambda: "Serving at" in pane.server.state.text())
    assert pane.server.problem.isHidden()
