"""How the guided policy reads a goal against a screen, with no browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.browsing.task.guided import aiming, dragging, filling, sending
from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.dates import date_of
from deepthink.agent.browsing.task.guided.parsing import clauses_of
from deepthink.agent.browsing.task.guided.screen import Screen
from deepthink.agent.browsing.task.guided.vocabulary import vocabulary
from deepthink.browser.view import Element, View


def field(name, kind="text", **more):
    return {"role": "textbox", "name": name, "kind": kind, "secret": kind == "password"} | more


def box(name, role="checkbox", **more):
    return {"role": role, "name": name, "checked": False} | more


def listed(name, *options):
    return {"role": "combobox", "name": name, "kind": "select", "options": options}


def button(name, context="", **more):
    return {"role": "button", "name": name, "context": context} | more


def link(name, **more):
    return {"role": "link", "name": name, "url": f"https://example.org/{len(name)}"} | more


def meeting(goal, elements, title="A page"):
    clause = clauses_of(goal, "en")[-1]
    made = [Element(ref, **each) for ref, each in enumerate(elements)]
    text = "\n".join(f"{each.context} [{each.ref} {each.role}: {each.name}]" for each in made)
    return Attempt(clause), Screen(View("https://example.org/", title, text, made), clause.words)


PROFILE = [
    *(
        field("Full name"),
        field("E-mail", "email"),
        field("Company"),
        field("City"),
        field("About you", "textarea"),
    ),
    *(listed("Country", "Chad", "New Zealand", "Papua New Guinea"), field("Age", "number")),
    *(box("Monthly", "radio"), box("Yearly", "radio"), box("I agree to the privacy policy")),
    *(box("Send me offers", checked=True), field("Username"), field("Password", "password")),
]
ROWS = [
    *(link("Settings"), link("Sign out"), link("Privacy settings"), button("Delete account")),
    *(
        button(name, row)
        for row in ("Invoice 1041 March", "Invoice 1042 April")
        for name in ("Edit", "Delete")
    ),
    *(button("", row, hint="icon archive") for row in ("Ines Duarte Lunch?", "Omar Haddad Report")),
    *(button("Buy", row) for row in ("Morning ticket €1,200.00", "Evening ticket €310.50")),
    *(button("Mute", row) for row in ("Ines Duarte Lunch?", "Omar Haddad Report")),
]


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("Open Settings, tick Salt and Pepper, then save.", ["open", "choose", "deed"]),
        ("Find the note from Ines and archive it", ["deed"]),
        ("My name is Dr. Ada Byrne. Sign me up. What does it cost?", ["deed", "ask"]),
        ('Type "stop, and go. Now" in the box but do not send it', ["enter", "never"]),
        ("Choose File > Export > PDF", ["unfold", "unfold", "press"]),
        ("Click Back, then Start, and duplicate it", ["press", "press", ""]),
        ("Sende das Formular nicht ab", ["never"]),
        ("Could you please cancel my order 77?", ["deed"]),
        ("Pick the red one and complete the purchase", ["choose", "deed"]),
        ("Melde dich an und lade die Rechnung herunter", ["deed", "deed"]),
        ("Busca sartenes y abre el primer resultado", ["search", "open"]),
        ("Search for tea and coffee and tell me the price", ["search", "ask"]),
    ],
)
def test_a_goal_is_cut_into_clauses(goal, expected):
    assert [clause.verb for clause in clauses_of(goal, "en")] == expected


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        (
            "Fill in name Ada Byrne, company Mill & Sons, city York",
            {"Full name": "Ada Byrne", "Company": "Mill & Sons", "City": "York"},
        ),
        ("Put New York in the City field", {"City": "New York"}),
        ('Type "Acme" as company and "Oslo" as town', {"Company": "Acme", "City": "Oslo"}),
        ('Set "City" to "Le Havre"', {"City": "Le Havre"}),
        ("Set my age to 41 and the country to New Zealand", {"Age": "41", "Country": "New Zealand"}),
        (
            "Register with username a.byrne and password Tr0ub4dor&3",
            {"Username": "a.byrne", "Password": "Tr0ub4dor&3"},
        ),
        ("Log in as abyrne with password hunter2.", {"Username": "abyrne", "Password": "hunter2"}),
        ("Subscribe ada@example.org to the yearly plan", {"E-mail": "ada@example.org", "Yearly": True}),
        ("Sign up. I'm Ada Byrne and my city is York.", {"Full name": "Ada Byrne", "City": "York"}),
        ("Accept the privacy policy", {"I agree to the privacy policy": True}),
        ("Update the city guide", {}),
        ("Uncheck offers", {"Send me offers": False}),
        ("Pick monthly billing without offers", {"Monthly": True, "Send me offers": False}),
        ("Tick all the boxes", {"I agree to the privacy policy": True, "Send me offers": True}),
        ("Ändere den Ort auf Bad Tölz", {"City": "Bad Tölz"}),
        ("Escribe Sevilla en el campo ciudad", {"City": "Sevilla"}),
        ("Enter the code from the letter in the City field", {}),
    ],
)
def test_values_find_their_fields(goal, expected):
    settings = filling.settings_of(*meeting(goal, PROFILE), [])
    assert {each.item.label: each.value for each in settings} == expected


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("Open my preferences", 0),
        ("go to the privacy settings", 2),
        ("Log out", 1),
        ("Remove invoice 1042", 7),
        ("Delete the March invoice", 5),
        ("Click Edit next to invoice 1042", 6),
        ("Press the second Edit button", 6),
        ("Archive the message from Omar", 9),
        ("Lösche die Rechnung 1041", 5),
        ("Delete my account", 3),
        ("Buy the cheapest ticket", 11),
        ("Mute Omar", 13),
        ("Delete invoice 1043", None),
        ("Delete the draft", None),
        ("Delete the invoice", None),
        ("Open my account", None),
        ('Click "Publish"', None),
    ],
)
def test_the_right_element_is_pressed_or_none(goal, expected):
    options = aiming.targets(*meeting(goal, ROWS))
    assert next((option.call.arguments["ref"] for option in options), None) == expected


def test_a_form_is_never_sent_by_a_grave_button_that_was_not_asked_for():
    buttons = [button(name, submits=True) for name in ("Pay now", "Cancel", "Delete", "Save")]
    _, screen = meeting("Set the city to York", [field("City"), *buttons])
    assert [option.label for option in sending.senders(screen, screen.items[0])] == ["Save"]


@pytest.mark.parametrize(
    ("goal", "refs"), [("Drag Milk onto Eggs", (1, 0)), ("Move Milk to the bottom", (1, 2))]
)
def test_a_drag_has_both_its_ends(goal, refs):
    things = [{"role": "draggable", "name": name} for name in ("Eggs", "Milk", "Tea")]
    assert tuple(dragging.drags(*meeting(goal, things))[0].call.arguments.values()) == refs


WORDS = (
    'click set to the and then , . ? > " Ada 12 city name as saying find delete last not in 1/2/2030 button'
)


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=12).map(" ".join))
def test_any_goal_can_be_read(goal):
    for clause in clauses_of(goal, "en"):
        assert clause.text in goal and clause.query in goal
        attempt, screen = Attempt(clause), meeting("Look", PROFILE + ROWS)[1]
        filling.next_setting(attempt, screen, filling.settings_of(attempt, screen, []))
        filling.places_for_a_loose_value(attempt, screen, [])
        aiming.targets(attempt, screen)
        dragging.drags(attempt, screen)


def test_a_number_too_long_for_a_year_is_no_date():
    assert date_of("March 3 " + "9" * 30, vocabulary("en")) is None
