"""How a navigation ended, in words."""

import re

from deepthink.browser.guard.traffic import Visit
from deepthink.browser.outcome import Outcome
from deepthink.engine.errors import CertificateFailed, Unreachable, WebError
from deepthink.engine.evidence.observations import Observation


def arrival(visit: Visit, url: str, title: str, note: str) -> Outcome:
    page, ok = f"“{title}” at {url}" if title else url, visit.status < 400
    opened = f"Opened {'the PDF ' if visit.kind == 'pdf' else ''}{page}. {note}".strip()
    text = opened if ok else f"{page} answered with HTTP {visit.status}."
    return Outcome.seen(
        Observation(kind="opened", ok=ok, text=text, subject=url, value=title, status=visit.status or None)
    )


def explained(url: str, network_error: str) -> WebError:
    if "ERR_CERT" in network_error:
        return CertificateFailed(
            f"The certificate of {url} is not trusted; if your network inspects traffic, "
            "add its certificate to the system's store."
        )
    if re.search("CONNECTION_|NAME_NOT_RESOLVED|INTERNET_DISCONNECTED|NETWORK_CHANGED", network_error):
        return Unreachable(f"The connection for {url} failed; check the address and your connection.")
    reason = network_error.removeprefix("net::ERR_").replace("_", " ").lower() or "no reason given"
    return WebError(f"{url} could not be loaded ({reason}); open another page.")
