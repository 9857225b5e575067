"""Runs commands in a network namespace whose only way out leads nowhere, and prints what was sent there.

    unshare --map-root-user --net python -m tests.support.cut_off

Packets are read from the wire, so that no process escapes notice. A name lookup counts wherever it is sent.
"""

import json
import socket
import subprocess
import sys
import tempfile
import threading

from PIL import Image, ImageDraw

from tests.support import fieldnotes
from tests.support.real_models import SMALL_MODEL
from tests.support.site import Site

# Addresses that are set aside for examples. With loopback alone, Chromium would take itself to be offline.
FAR_END = "192.0.2.2"
NETWORK = f"""
link set lo up
link add out type veth peer name nowhere
address add 192.0.2.1/24 dev out
address add 2001:db8::1/64 dev out nodad
link set out arp off up
link set nowhere arp off up
route add default via {FAR_END}
route add ::/0 via 2001:db8::2
"""
IP = {0x0800: (socket.AF_INET, 9, slice(16, 20), 20), 0x86DD: (socket.AF_INET6, 6, slice(24, 40), 40)}
EVERY_PROTOCOL = 3


def commands(url, scan):
    model = ["--provider", "builtin", "--model", SMALL_MODEL]
    browsing = ["--start", url, "--steps", "3", "--pace", "instant", *model]
    return [
        ["explore", fieldnotes.TOPIC, *browsing],
        ["do", "Open the page on robins", *browsing],
        ["research", "What do robins navigate with?", "--url", f"{url}/robins.html", "--no-search", *model],
        ["read", scan],
    ]


def watch(wire, contacts):
    while True:
        packet, (link, protocol, *_) = wire.recvfrom(128)
        if protocol in IP:
            family, kind, address, header = IP[protocol]
            port = int.from_bytes(packet[header + 2 : header + 4])
            if packet[kind] in (socket.IPPROTO_TCP, socket.IPPROTO_UDP) and (link == "out" or port == 53):
                name = packet[header + 20 :].partition(b"\0")[0] if port == 53 else b""
                contacts.add(f"{socket.inet_ntop(family, packet[address])} {port} {name!r}")


def main():
    subprocess.run(["ip", "-batch", "-"], input=NETWORK, text=True, check=True)
    contacts, runs = set(), []
    wire = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(EVERY_PROTOCOL))
    threading.Thread(target=watch, args=(wire, contacts), daemon=True).start()
    # To show that the watch sees what goes out.
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.sendto(b"", (FAR_END, 9))
    with Site(fieldnotes.pages()) as site, tempfile.NamedTemporaryFile(suffix=".png") as scan:
        picture = Image.new("RGB", (400, 100), "white")
        ImageDraw.Draw(picture).text((20, 30), "Robins navigate", "black", font_size=36)
        picture.save(scan.name)
        for arguments in commands(site.url, scan.name):
            command = [sys.executable, "-m", "deepthink.app.main", *arguments, "--json"]
            runs.append(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout))
            print(f"After {arguments[0]}: {sorted(contacts.copy())}", file=sys.stderr)
    print(json.dumps({"contacts": sorted(contacts), "runs": runs, "pages": site.paths}))


if __name__ == "__main__":
    main()
