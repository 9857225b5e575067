import pytest

from deepthink.agent.browsing.explore.leads import Leads, page_key
from deepthink.agent.browsing.explore.site_names import SiteNames, short_titles
from deepthink.browser.reading import Link
from deepthink.engine.evidence.links import link_to_line
from deepthink.engine.evidence.ranking import Query, Ranker


@pytest.fixture
def ranking(engine, real_encoders):
    leads = Leads(Ranker(real_encoders, engine.parser), engine.parser, SiteNames(), lambda _key: 1)

    async def rank(topic, labels):
        links = [Link(f"https://owls.example/{number}", label) for number, label in enumerate(labels)]
        await leads.add(await leads.gather(links, None, Query(topic), "en"), Query(topic), "en")
        return [lead.best.label for lead in leads.ranked()]

    return rank


async def test_the_obvious_link_is_found_at_the_end_of_a_long_list(ranking):
    labels = [f"Minutes of meeting {number}" for number in range(1500)] + ["Silent flight"]
    assert (await ranking("why flight is silent", labels))[0] == "Silent flight"


async def test_the_sites_own_name_promises_nothing_and_its_contents_are_the_way_on(ranking):
    ranked = await ranking("how owls digest", ["Adopt owls", "Owls on stamps", "Table of contents", "Log in"])
    assert ranked[0] == "Table of contents" and "Log in" not in ranked


def test_two_addresses_of_one_page():
    same = [
        "https://a.example/b/",
        "http://www.a.example/b/index.html#top",
        "https://a.example/b?utm_source=c",
    ]
    assert len(set(map(page_key, same))) == 1
    assert page_key("https://a.example/b?page=2") != page_key(same[0])


def test_titles_lose_only_what_they_share():
    titles = {"https://a.example/1": "2.1. Flight — Owls", "https://a.example/2": "Barn - Tyto — Owls"}
    assert list(short_titles(titles | {"https://b.example/": "Up - Down"}).values()) == [
        "Flight",
        "Barn - Tyto",
        "Up - Down",
    ]


def test_a_link_opens_at_the_quoted_line():
    assert link_to_line("https://a.example/b#c", "Well-fed owls, asleep.") == (
        "https://a.example/b#:~:text=Well%2Dfed%20owls%2C%20asleep."
    )
    assert link_to_line("https://a.example/", "a b c d e f g h i j k").endswith(
        "=a%20b%20c%20d%20e,g%20h%20i%20j%20k"
    )


def test_a_route_names_a_page_and_an_anchor_does_not():
    def pages(*fragments):
        return len({page_key(f"https://a.example/{fragment}") for fragment in fragments})

    assert pages("", "#", "#top", "#/", "#!", "#!/", "#/?id=intro", "#:~:text=a") == 1
    assert pages("#/bees", "#!/bees/", "#/bees#dance", "#/bees?id=the-dance", "#/bees:~:text=a") == 1
    assert pages("", "#/bees", "#!owls", "#/bees?id=1", "#/bees?id=a7f3", "#/bees?page=2") == 6
