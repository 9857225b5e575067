"""What is decided about a plan without a browser."""

import pytest

from deepthink.agent.browsing.routines.likeness import Fit, fit
from deepthink.agent.browsing.routines.parameters import slotted_move
from deepthink.agent.browsing.routines.progress import Progress
from deepthink.agent.browsing.routines.resuming import left_by
from deepthink.agent.browsing.task.events import Landmark, Move, StepTaken, Suspended
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.browser.view import Element
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.runs.approvals import Approval, ApprovalAnswered

PAGE = "https://shop.test/"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Add to cart|Kettle $20", "Add to cart|Kettle $20", Fit.SURE),
        ("Add to cart|Kettle $20", "Add to cart|Kettle $22", Fit.LIKELY),
        ("Add to cart|Kettle", "Add to basket|Kettle", Fit.REWORDED),
        ("Sign in|", "Log in|", Fit.REWORDED),
        ("Add to cart|… Kettle …", "Add to cart|Kettle, steel", Fit.LIKELY),
        ("Add to cart|Kettle", "Add to cart|Kettle descaler", Fit.NONE),
        ("Add to cart|Kettle descaler", "Add to cart|Kettle", Fit.NONE),
        ("Edit|… Ann … 17 …", "Edit|Ann Invoice 18", Fit.NONE),
        ("Blue kettle|…", "Blue kettle|Steel", Fit.LIKELY),
        ("Blue kettle|…", "Blue kettle descaler|", Fit.NONE),
        ("Delete|Invoice 17", "Delete|Invoice 18", Fit.NONE),
        ("Delete|Ann $20", "Delete|Ann $50", Fit.NONE),
        ("Delete|Invoice 17", "Delete|", Fit.NONE),
        ("Delete|", "Delete all|", Fit.NONE),
        ("Preview|", "Buy|", Fit.NONE),
        ("Save|", "Don't save|", Fit.NONE),
        ("Sign in|", "Sign up|", Fit.NONE),
        ("Next page|", "Previous page|", Fit.NONE),
        ("Page 2|", "Page 3|", Fit.NONE),
        ("Get PDF|", "Get CSV|", Fit.NONE),
    ],
)
def test_a_button_with_the_same_id_fits_only_if_it_means_the_same(old, new, expected):
    (name, context), (new_name, new_context) = old.split("|"), new.split("|")
    element = Element(1, "button", new_name, context=new_context, hint="go")
    assert (
        fit(Landmark(role="button", name=name, context=context, hint="go"), element, [], None, "en")
        == expected
    )


def test_a_box_in_the_only_row_that_is_left_is_another():
    element = Element(1, "checkbox", "Select", context="Invoice 18")
    mark = Landmark(role="checkbox", name="Select", context="Invoice 17")
    assert fit(mark, element, [element], None, "en") == Fit.NONE


def test_a_quantity_picks_out_no_row():
    mark = Landmark(role="button", name="Buy", context="Kettle, 2 litres")
    moves = [move("type", "Quantity", text="2"), Move(action="click", landmarks={"ref": mark})]
    typed, clicked = (slotted_move(each, {"count": "2"}, moves) for each in moves)
    assert (typed.arguments, clicked.landmarks) == ({"text": "{{count}}"}, {"ref": mark})


def move(action, name, url=PAGE, **arguments):
    return Move(action=action, arguments=arguments, landmarks={"ref": Landmark(role="x", name=name)}, url=url)


def step(made, *kinds, by="model", planned=None, subject=f"{PAGE}next"):
    observed = [Observation(kind=kind, text="", subject=subject) for kind in kinds]
    return StepTaken(
        **dict(made), number=1, ok=True, text="", observed=observed, by=by, planned=planned, seconds=0
    )


PLAN = [
    move("type", "Name", text="Ann"),
    move("type", "Town", text="Ely"),
    move("click", "Send"),
    Move(action="done"),
]


@pytest.mark.parametrize(
    ("detour", "position"),
    [
        ([step(move("click", "Close"))], 0),
        ([step(move("type", "Who", text="Ann"))], 1),
        ([step(move("type", "Who", text="Ann")), step(move("type", "Town", text="Ely"))], 2),
        ([step(move("click", "Off it goes"), "sent")], 3),
    ],
)
def test_the_plan_goes_on_after_what_the_model_has_done(detour, position):
    assert Progress(PLAN, detour).position == position


def left_after(*history):
    steps = [each for each in history if isinstance(each, StepTaken)]
    return left_by(TaskRecord("run", history=list(history), steps=steps))


def test_after_a_kill_the_steps_tell_the_page_and_what_was_filled_in():
    left = left_after(step(PLAN[0]), step(PLAN[2], "sent"), step(PLAN[1]))
    assert (left.tabs, left.redone, left.move) == ([PAGE], [PLAN[1]], None)


def test_nothing_is_redone_once_a_send_was_let_go():
    approval = Approval(id="1", kind="send", action="Send", origin=PAGE)
    left = left_after(step(PLAN[0]), ApprovalAnswered(approval=approval, approved=True, by="flag"))
    assert (left.may_have_sent, left.redone) == (True, [])


def test_a_link_that_deleted_is_not_opened_again():
    deleting = step(move("click", "Delete"), "sent", "opened", subject=f"{PAGE}delete?id=1")
    assert left_after(deleting, Suspended(move=None, tabs=[f"{PAGE}delete?id=1"])).tabs == [PAGE]


def test_a_leg_that_ended_on_its_way_back_changes_nothing():
    first = Suspended(move=PLAN[2], tabs=["https://other.test/", PAGE])
    left = left_after(step(PLAN[0]), first, step(PLAN[0], by="plan"), Suspended(move=None, tabs=[]))
    assert (left.tabs, left.redone, left.move) == (first.tabs, [PLAN[0]], PLAN[2])
