"""The floor of the speed benchmark: bare Playwright, and one pass over the viewport.

It has no guard, record or model library, and ignores frames, what is covered, and settling.
"""

import json
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

LOOK = """() => {
  const seen = [];
  const visit = (element) => {
    const box = element.getBoundingClientRect();
    if (box.height && (box.bottom < 0 || box.top > innerHeight)) return;
    for (const node of element.childNodes) {
      if (node.nodeType === 3) seen.push(node.data.trim());
      else if (node.nodeType === 1 && node.localName !== "script") visit(node);
    }
  };
  for (const child of document.body.children) visit(child);
  return `${location.href} ${seen.filter(Boolean).join(" ").slice(0, 6000)}`;
}"""
SCROLL = "(by) => { scrollBy({ top: by, behavior: 'instant' }); return new Promise(requestAnimationFrame); }"


def ask(base_url, text):
    server = HTTPConnection(urlsplit(base_url).netloc)
    server.request("POST", "/v1/chat/completions", json.dumps({"messages": [{"content": text}]}))
    return json.loads(json.load(server.getresponse())["choices"][0]["message"]["content"])["actions"][0]


def main(goal, base_url, executable):
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=executable, args=[offline]).new_page()
        while (action := ask(base_url, f"{goal} {page.evaluate(LOOK)}"))["action"] != "done":
            if action["action"] == "open":
                page.goto(action["url"], wait_until="domcontentloaded")
            else:
                page.evaluate(SCROLL, 600 if action["direction"] == "down" else -600)


main(*sys.argv[1:])
