"""The whole pipeline on the user's own files."""

import re

import pytest

from deepthink.agent import kinds, research
from deepthink.agent.researching.audit import faults_of
from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.research import Research
from deepthink.engine.errors import InputError
from deepthink.engine.progress import unreported
from tests.support.engines import Borrowed
from tests.support.inquiries import BEES, BRIDGE, OPENED, honest, numbered_lines, rewriting, written
from tests.support.model import asked_for, refusal
from tests.support.pdf import make_pdf


@pytest.fixture
def ask(engine, scripted, real_encoders, tmp_path):
    engine.encoders = Borrowed(real_encoders)
    scripted.script |= honest()

    async def ask(question, files=None, **options):
        folder = written(tmp_path / "sources", **files or {"bridge_md": BRIDGE, "bees_md": BEES})
        return await research(question, files=folder, search=False, engine=engine, **options)

    return ask


def texts(result):
    return [claim.text for claim in result.claims]


async def test_a_claim_is_worded_checked_cited_and_saved(ask, scripted):
    scripted.script["claims"] = rewriting(lambda text: text.replace("was opened to traffic", "opened"))
    files = {"bridge_md": BRIDGE, "copy_txt": BRIDGE, "bees_md": BEES, "cut_pdf": make_pdf([BEES])[:60]}
    result = await ask(OPENED, files)
    first = result.claims[0]
    assert (result.status, first.text, first.check) == (
        "done",
        "The Varn bridge opened in 1932.",
        "entailment",
    )
    assert [each.quote for each in first.evidence] == ["The Varn bridge was opened to traffic in 1932."]
    assert set(re.findall(r"\[(\d+)\]", result.report)) == {str(each.id) for each in result.sources} == {"1"}
    assert [(each.name[8:], each.standing) for each in result.given] == [
        *[("bees.md", "not relevant"), ("bridge.md", "cited")],
        *[("copy.txt", "not relevant"), ("cut.pdf", "unreadable")],
    ]
    (problem,) = result.problems
    assert "cut.pdf" in problem and problem in result.report
    assert "opened to traffic in 1932" in result.entry.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "lie",
    [
        lambda text: text.replace("1932", "1923"),
        lambda text: text.replace("was opened", "was not opened"),
        lambda text: text.replace(".", " by King Olaf."),
    ],
)
async def test_what_a_model_invents_never_reaches_the_report(ask, scripted, lie):
    scripted.script["claims"] = rewriting(lie)
    result = await ask(OPENED)
    assert texts(result)[0] == "The Varn bridge was opened to traffic in 1932."
    assert not re.search("1923|not opened|Olaf", result.report)


async def test_with_no_evidence_there_is_no_report_and_no_call(ask, scripted, engine):
    result = await ask("Who won the chess championship in Reykjavik?", policy="guided")
    assert (result.status, result.cause, result.report, result.claims) == ("failed", "evidence", "", [])
    assert "2 sources were read" in result.error and len(result.tried) == 2
    assert (scripted.calls, result.entry) == ([], None)


async def test_a_capable_model_may_find_that_near_passages_do_not_answer(ask, scripted):
    scripted.script["claims"] = {"claims": []}
    assert (await ask("Which architect designed the Varn bridge?")).cause == "evidence"


async def test_a_near_miss_is_not_passed_off_as_the_answer(ask, scripted):
    scripted.script["claims"] = rewriting(lambda _: "The passage does not say.")
    assert "does not mention “designed”" in (await ask("Who designed the Varn bridge?")).report


@pytest.mark.parametrize(
    ("question", "text", "first"),
    [
        (
            "Is parking free at the hotel?",
            "Is parking free at the hotel?\n\nNo.",
            "Is parking free at the hotel? No.",
        ),
        ("What should I pack?", "To pack:\n\n- Passport\n- Hat", "To pack: - Passport - Hat"),
        (
            "Do toads cause warts?",
            "## Common myths\n\nToads cause warts.",
            "Common myths: Toads cause warts.",
        ),
        (
            "Do toads cause warts?",
            "## Common myths\n\n### Skin\n\nToads cause warts.",
            "Common myths: Toads cause warts.",
        ),
        (
            "Do toads cause warts?",
            "## Common myths\n\n### The truth\n\n#### Skin\n\nToads cause no warts.",
            "Toads cause no warts.",
        ),
        (
            "Do toads cause warts?",
            "## Common myths\n\n### Eyes\n\n## Skin\n\nToads cause no warts.",
            "Toads cause no warts.",
        ),
        (
            "What is the default timeout?",
            "```\ndefault_timeout = limits[0]\n```",
            "default_timeout = limits[0]",
        ),
        (
            "Summarise this lease",
            "The flat is let for a year at 900 euros a month.",
            "The flat is let for a year",
        ),
    ],
)
async def test_a_passage_comes_with_what_it_depends_on(ask, question, text, first):
    assert texts(await ask(question, {"a_md": text}, max_calls=0))[0].startswith(first)


async def test_a_new_version_of_a_file_is_no_copy(ask):
    rules = " ".join(f"Room {number} must be aired on day {number + 1}." for number in range(60))
    files = {
        f"{name}_txt": f"{rules}\n\nDogs are{word} allowed in the house."
        for name, word in (("a", ""), ("b", " not"))
    }
    result = await ask("Are dogs allowed in the house?", files, max_calls=0)
    assert [each.standing for each in result.given] == ["cited", "cited"] and "disagree" in result.report


async def test_a_small_model_words_the_answer(ask, scripted):
    scripted.script["chat"] = {"answer": "The Varn bridge was opened in 1932."}
    result = await ask(OPENED, policy="guided")
    assert (texts(result)[0], result.usage.calls) == ("The Varn bridge was opened in 1932.", 1)


async def test_sources_that_disagree_are_set_side_by_side(ask):
    other = "The Varn bridge is 450 metres long, as surveyors found.\n\nThe Lund bridge is 90 metres long."
    result = await ask("How long is the Varn bridge?", {"bridge_md": BRIDGE, "survey_txt": other})
    dispute = result.report.partition("disagree")[2].partition("\n## ")[0]
    assert "412" in dispute and "450" in dispute and "Lund" not in dispute


async def test_a_row_is_cited_with_its_header_and_keeps_its_values(ask):
    result = await ask(
        "What is the code of the sprocket?", {"parts_csv": "Part;Code\nFlange;0031\nSprocket;007\n"}
    )
    assert texts(result)[0] == "Part: Sprocket; Code: 007"
    assert [each.quote for each in result.claims[0].evidence] == ["| Sprocket | 007 |", "| Part | Code |"]


async def test_prose_is_checked_after_writing_and_after_repair(ask, scripted):
    def section(request):
        number = next(int(n) for n, text in numbered_lines(request).items() if "412" in text)
        said = ("The Varn bridge has a length of 412 metres.", "The Varn bridge is the longest in Norway.")
        return {"sentences": [{"text": text, "claims": [number]} for text in said]}

    def critique(request):
        faults = [int(n) for n, text in numbered_lines(request).items() if "has a length" in text]
        missing = ["What did the Varn bridge cost to paint?", "Did Olaf sabotage the Varn bridge?"]
        return {"faults": [{"sentence": n, "fault": "Wordy."} for n in faults], "missing": missing}

    scripted.script |= honest("report") | {"section": section, "critique": critique}
    scripted.script["mended"] = {"mended": "The Varn bridge is 500 metres long."}
    result = await ask("Tell me about the Varn bridge")
    assert "The Varn bridge is 412 metres long." in texts(result)
    assert not re.search("Norway|500|has a length|Olaf", result.report)
    roles = [call["messages"][0]["content"] for call in scripted.calls if asked_for(call) == "critique"]
    assert len(set(roles)) == 4 and any(asked_for(call) == "mended" for call in scripted.calls)


@pytest.mark.parametrize(("plainer", "is_kept"), [("about 40 ferries in 1931", True), ("ferries", False)])
async def test_plain_prose_holds_every_number(ask, scripted, plainer, is_kept):
    stiff = "The port of Kelby utilized approximately 40 ferries in 1931."
    scripted.script["plain"] = {"plain": (plain := f"The port of Kelby used {plainer}.")}
    result = await ask("How many ferries did the port of Kelby have?", {"port_txt": stiff}, plain_prose=True)
    assert (texts(result), result.claims[0].evidence[0].quote) == ([plain if is_kept else stiff], stiff)


async def test_a_review_has_a_table_of_papers_with_pages(ask):
    def paper(name, result):
        first = (
            f"Caffeine and sleep in {name}\n\nWe surveyed a sample of 200 {name} about caffeine and sleep."
        )
        last = [
            f"We found that caffeine {result} sleep by an hour a night.",
            "The effect on dreams remains unclear and needs to be studied in a larger group.",
            "References",
            "[1] A. Ash. Caffeine cures all sleep loss in everyone. Sleep, 2001.",
            "[2] B. Birch. More on caffeine and sleep. Sleep, 2003.",
        ]
        pages = [first, "\n\n".join(last)]
        return make_pdf(pages, f"Caffeine and sleep in {name}")

    files = {"a_pdf": paper("nurses", "shortened"), "b_pdf": paper("pilots", "lengthened"), "bees_md": BEES}
    result = await ask("Write a literature review of caffeine and sleep", files, max_calls=0)
    headings = re.findall(r"(?m)^## (.*)", result.report)
    assert headings[0].startswith("Theme") and headings[1:4] == [
        "Where sources disagree",
        "Gaps",
        "The papers",
    ]
    assert re.search(r"\| Caffeine and sleep in nurses .*We surveyed.*p\. 1.*shortened.*p\. 2", result.report)
    assert "remains unclear" in result.report and "cures" not in result.report
    assert "seem not to agree" in result.report


async def test_a_valuation_cites_its_inputs_and_the_prose_keeps_to_it(ask):
    quote = (
        "Acme's stock price is $50.00. Acme's earnings per share are $2.50. Acme's stock has a beta of 1.2."
    )
    result = await ask("Should I buy Acme stock?", {"acme_txt": quote}, figures={"beta": 1.5, "growth": 8})
    # 4.2% and 1.5 times 5.5%.
    assert result.form == "stock" and "12.45%" in result.report
    assert any("$50.00" in each.quote for claim in result.claims for each in claim.evidence)
    assert not any("beta of 1.2" in text for text in texts(result))


async def test_a_dead_model_leaves_quotes_and_a_run_that_resumes(ask, scripted, engine, tmp_path):
    scripted.script["claims"] = refusal(401, "No.")
    failed = await ask(OPENED)
    assert (failed.status, failed.cause, failed.claims[0].check) == ("failed", "model", "verbatim")
    assert "quotes alone" in failed.report
    (tmp_path / "sources" / "bridge.md").write_text("Changed since.")
    scripted.calls.clear()
    scripted.script["claims"] = rewriting(lambda text: text.replace(" to traffic", ""))
    listing = await engine.runs.find(failed.run)
    done = await (await kinds.resuming(engine, listing, {}, attended=False, report=unreported)).go()
    assert (done.status, done.problems, done.entry) == ("done", [], failed.entry)
    assert texts(done)[0] == "The Varn bridge was opened in 1932." and "plan" not in map(
        asked_for, scripted.calls
    )
    assert (await kinds.replay(engine, listing, print)).report == done.report


async def test_a_follow_up_uses_the_stored_sources(ask, engine, tmp_path):
    first = await ask(OPENED)
    (tmp_path / "sources" / "bridge.md").unlink()
    result = await research("How long is it?", follow=first.run, search=False, engine=engine)
    assert texts(result)[0] == "The Varn bridge is 412 metres long."


async def test_it_works_with_no_encoders_and_in_german(engine, tmp_path):
    text = (
        "Die Brücke in Kelby ist 1.234,5 Meter lang. Bienen tanzen, z. B. auf der Wabe, um Blüten anzuzeigen."
    )
    options = {
        "files": written(tmp_path / "de", a_txt=text),
        "search": False,
        "max_calls": 0,
        "engine": engine,
    }
    result = await research("Wie lang ist die Brücke in Kelby?", **options)
    assert texts(result) == ["Die Brücke in Kelby ist 1.234,5 Meter lang."]
    assert any("unavailable" in problem for problem in result.problems)
    assert (await research("Wer war der erste König von Schweden?", **options)).cause == "evidence"


async def test_the_last_check_reads_the_stored_page(engine, tmp_path):
    files = written(tmp_path / "one", a_md=BRIDGE)
    job = Research(engine, ResearchOptions.checked(question=OPENED, files=files, search=False, max_calls=0))
    await job.go()
    report = job.record.report
    forged = report.model_validate_json(report.model_dump_json().replace("1932", "1923"))
    assert await faults_of(report, engine.archive) == []
    assert "stored page does not have" in (await faults_of(forged, engine.archive))[0]
    assert "references" in (await faults_of(report.model_copy(update={"sources": []}), engine.archive))[0]


@pytest.mark.parametrize(
    "options",
    [
        {"search": False},
        {"files": "/no/such.pdf"},
        {"urls": "ftp://a.test/b"},
        {"urls": "http://me:secret@a.test/"},
        {"depth": 4},
        {"trust": "a b["},
    ],
)
async def test_bad_input_makes_no_run(engine, options):
    with pytest.raises(InputError):
        await research(OPENED, engine=engine, **options)
    assert await engine.runs.listings() == []
