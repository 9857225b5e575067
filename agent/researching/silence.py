"""What to say when there is no evidence: what was tried, and whether the search or the sources failed."""

from collections import Counter

from deepthink.agent.researching.record import ResearchRecord
from deepthink.engine.errors import DeepthinkError, NoEvidence, SearchDown
from deepthink.engine.text import counted


def no_evidence(record: ResearchRecord) -> DeepthinkError:
    searches, fates = record.searches.values(), Counter(each.fate for each in record.sources.values())
    causes = [each.error for each in searches if each.error]
    if searches and len(causes) == len(searches):
        also = ", and your own sources have no evidence" if fates else ""
        return SearchDown(f"Search is down{also}, so there is no report: {causes[0]}")
    read = fates.total() - fates["unreadable"] - fates["rejected"]
    counts = (
        (len(causes), "search failed", "searches failed"),
        (len(searches) - len(causes), *_searched(any(each.results for each in searches))),
        (read, "source was read", "sources were read"),
        (fates["rejected"], "source was rejected", "sources were rejected"),
        (fates["unreadable"], "source could not be read", "sources could not be read"),
    )
    done = ", ".join(counted(count, one, many) for count, one, many in counts if count)
    if not done:
        return NoEvidence("The question names no subject to search for; say what it is about, or give files.")
    if fates["rejected"] and not read:
        remedy = "lower the least credibility, or trust a site"
    else:
        remedy = "see the problems" if fates and not read else "reword it, or give other sources"
    return NoEvidence(f"No evidence was found for the question, so there is no report ({done}); {remedy}.")


def tried(record: ResearchRecord) -> list[str]:
    """Each search and each source, with what came of it."""
    return [each.told for each in record.searches.values()] + [each.told for each in record.sources.values()]


def _searched(has_results: bool) -> tuple[str, str]:
    return (
        ("search was made", "searches were made")
        if has_results
        else ("search had no results", "searches had no results")
    )
