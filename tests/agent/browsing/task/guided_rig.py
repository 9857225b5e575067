"""Guided tasks that take turns in one browser, which saves a launch for each."""

from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.task import Task
from deepthink.browser.options import BrowserOptions
from deepthink.browser.session import Browser


class Rig:
    def __init__(self, downloads):
        self._downloads = downloads
        self._browser = self._policy = self._task = None

    def task(self, engine, goal, *starts, attended=False, **options):
        usual = {"policy": "guided", "pace": "instant", "language": "en", "seed": 1, "approve": "all"}
        return self.lend(
            Task(engine, TaskOptions(goal=goal, starts=starts, **usual | options), attended=attended)
        )

    def lend(self, task):
        async def launch(_stack, territory, executable):
            self._task = task
            if self._browser is None:
                await self._launch(territory.policy, executable)
            for start in task.record.options.starts:
                self._policy.name(start)
            for tab in self._browser.tabs:
                await self._browser.close_tab(tab)
            self._browser.news()
            task.browser = self._browser
            return self._browser

        task._launch = launch
        return task

    async def close(self):
        if self._browser:
            await self._browser.close()

    async def _launch(self, policy, executable):
        options = BrowserOptions(executable, "instant", 1, conduct="asking", downloads=self._downloads)
        self._policy = policy
        self._browser = await Browser.launch(
            options, policy, read_pdf=None, consent=lambda request: self._task._consent(request)
        )
