"""browser-use's side of the speed benchmark. It runs in that library's own environment.

Its settings are the defaults, but that it sends no screenshot, asks no judge and reaches only loopback.
"""

import asyncio
import os
import sys

from browser_use import Agent, Browser, ChatOpenAI


async def main(goal, base_url, executable):
    size = {"width": 1280, "height": 720}
    browser = Browser(
        executable_path=executable,
        headless=True,
        viewport=size,
        window_size=size,
        enable_default_extensions=False,
        chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
        args=["--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"],
    )
    model = ChatOpenAI(model="scripted", base_url=base_url, api_key="none")
    await Agent(goal, model, browser=browser, use_vision=False, use_judge=False).run(max_steps=40)


asyncio.run(main(*sys.argv[1:]))
