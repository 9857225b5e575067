"""The guided policy's turn: see how the last action went, rank the next ones, and ask only if unsure."""

from functools import cached_property

from deepthink.agent.browsing.picks import pick_among
from deepthink.agent.browsing.task.errand import Decision, Errand
from deepthink.agent.browsing.task.events import StepTaken, TakenOver
from deepthink.agent.browsing.task.guided import answering, filling, seeking, sending, setbacks
from deepthink.agent.browsing.task.guided.agenda import Agenda
from deepthink.agent.browsing.task.guided.attempt import Attempt, Done
from deepthink.agent.browsing.task.guided.clauses import SETTING_VERBS
from deepthink.agent.browsing.task.guided.comparing import Comparison, is_comparison
from deepthink.agent.browsing.task.guided.parsing import clauses_of
from deepthink.agent.browsing.task.guided.pursuit import Pursuit
from deepthink.agent.browsing.task.guided.screen import Option, Screen
from deepthink.agent.browsing.task.guided.vocabulary import vocabulary_for
from deepthink.browser.view import View
from deepthink.engine.language import phrases
from deepthink.engine.registry import Call

_MOST_OPTIONS = 4
# The model chooses only among options that code finds nearly as good as its best.
_NEAR = 0.04


class Guided:
    def __init__(self, errand: Errand) -> None:
        self._on = errand
        self._words = vocabulary_for(errand.goal, errand.language)
        self._comparison: Comparison | None = None
        self._answers: list[str] = []
        self._hints: dict[str, Attempt] = {}
        self._sign_ins: dict[str, Attempt] = {}
        self._saving: Attempt | None = None
        # What was last decided, and how many steps there were then.
        self._pending: tuple[Attempt, Option, Screen, int] | None = None
        self._latest: Done | None = None

    @cached_property
    def _agenda(self) -> Agenda:
        """Made on first use, so that it knows what a routine has done by then."""
        return Agenda(self._on.record)

    async def choose(self, view: View) -> Decision:
        on, screen = self._on, Screen(view, self._words)
        self._take_note()
        self._agenda.hear()
        if view.dialog is not None:
            return Decision([setbacks.reply_to_dialog(on, self._latest, self._agenda)], "code")
        if cause := setbacks.failure(on.record, self._latest, screen):
            return self._end("task_failed", cause=cause)
        if self._agenda.is_called_off:
            return self._end("task_stuck", part=on.goal)
        for attempt, options in await self._before_the_goal(screen):
            if options := list(filter(self._agenda.allows, options)):
                return await self._take(attempt, options, screen)
        return await self._compare(screen) or await self._pursue(screen)

    def _take_note(self) -> None:
        """A step that was dropped by a pause has left no trace, and may be chosen again."""
        if self._pending is None:
            return
        (attempt, option, screen, count), self._pending = self._pending, None
        if steps := self._on.record.steps[count:]:
            self._latest = Done(option, steps[0], screen)
            attempt.note(self._latest)

    async def _before_the_goal(self, screen: Screen) -> list[tuple[Attempt, list[Option]]]:
        """A routine's step that did not fit, the values that the user has added, and a sign-in wall."""
        on, first = self._on, []
        if on.hint and (clauses := clauses_of(on.hint, "en")):
            attempt = self._hints.setdefault(on.hint, Attempt(clauses[0]))
            first.append((attempt, await Pursuit(on, self._agenda, attempt, screen).options() or []))
        for steer in self._agenda.standing:
            option = filling.next_setting(steer, screen, filling.settings_of(steer, screen, []))
            first.append((steer, [option] if option else []))
        wants_to = any(each.clause.deed in ("signin", "signup") for each in self._agenda.left)
        if self._agenda.left and not wants_to and setbacks.is_a_wall(screen, self._agenda, on.secrets):
            attempt = self._sign_ins.setdefault(screen.place, Attempt(clauses_of("Sign in", "en")[0]))
            first.append((attempt, await Pursuit(on, self._agenda, attempt, screen).options() or []))
        return first

    async def _compare(self, screen: Screen) -> Decision | None:
        clauses = [attempt.clause for attempt in self._agenda.left]
        if self._comparison is None and not self._agenda.past and is_comparison(self._on, clauses):
            self._comparison = Comparison(self._on, clauses)
        if self._comparison is None:
            return None
        if options := await self._comparison.options(screen):
            return await self._take(self._comparison.attempt, options, screen)
        return self._done("") if self._on.record.notes else self._end("task_stuck", part=self._on.goal)

    async def _pursue(self, screen: Screen) -> Decision:
        agenda = self._agenda
        while agenda.left:
            agenda.bring_forward(screen)
            attempt = agenda.left[0]
            if attempt.clause.deed in ("buy", "delete") and attempt.clause.has("provisos"):
                # Conditions are beyond this policy, and these deeds cannot be undone.
                return self._end("task_stuck", part=attempt.clause.text)
            options = await self._options(attempt, screen)
            if options is None or (not options and await self._may_pass(attempt, screen)):
                agenda.advance()
            elif options := options or await self._ways_on(attempt, screen):
                return await self._take(attempt, options, screen)
            elif self._settles_for_less(attempt):
                agenda.advance()
            else:
                return self._end("task_stuck", part=attempt.clause.text)
        if options := self._ways_to_save(screen):
            assert self._saving is not None
            return await self._take(self._saving, options, screen)
        return self._done("\n".join(self._answers) or phrases(self._on.language)["task_done"])

    async def _options(self, attempt: Attempt, screen: Screen) -> list[Option] | None:
        if attempt.clause.verb == "ask":
            return None if await self._answer(attempt) else []
        options = await Pursuit(self._on, self._agenda, attempt, screen).options()
        if options == [] and attempt.clause.verb == "find" and not self._agenda.left[1:]:
            return None if await self._answer(attempt) else []
        allowed = options and list(filter(self._agenda.allows, options))
        return None if options and not allowed and attempt.pressed else allowed

    async def _answer(self, attempt: Attempt) -> bool:
        found = await answering.answers(self._on, attempt.clause, attempt.clause.content)
        if found and found[0].score >= max(answering.LIKELY, attempt.guess[0]):
            attempt.guess = (found[0].score, found[0].text)
        if not found or found[0].score < answering.SURE:
            return False
        near = [each.text for each in found[:_MOST_OPTIONS] if each.score > found[0].score - _NEAR]
        self._answers.append(near[await self._pick(attempt.clause.text, [text[:160] for text in near])])
        return True

    def _settles_for_less(self, attempt: Attempt) -> bool:
        """With nowhere left to look: the best answer seen, or a form that took all the values given."""
        if attempt.guess[1]:
            self._answers.append(attempt.guess[1])
            return True
        return attempt.clause.verb in SETTING_VERBS and bool(attempt.filled) and not attempt.names_left

    async def _may_pass(self, attempt: Attempt, screen: Screen) -> bool:
        """A way there is not needed once there, nor is what the user has done in a takeover."""
        history = reversed(self._on.record.history)
        moved = next((each for each in history if isinstance(each, StepTaken | TakenOver)), None)
        was_helped = isinstance(moved, TakenOver) or (moved is not None and moved.by == "plan")
        is_a_way = attempt.clause.verb == "open" and not attempt.clause.names and not attempt.clause.ordinal
        if was_helped and attempt.clause.deed == "signin":
            return not any(item.element.kind == "password" for item in screen.fields)
        for later in self._agenda.left[1 : None if was_helped else 1 + is_a_way]:
            is_general = later.clause.verb == "deed" and not later.clause.content
            if (
                not is_general
                and await Pursuit(self._on, self._agenda, Attempt(later.clause), screen).options()
            ):
                return True
        return False

    async def _ways_on(self, attempt: Attempt, screen: Screen) -> list[Option]:
        on = self._on
        if setbacks.is_blocked(screen) and (options := attempt.untried(seeking.way_past(screen))):
            return options
        if on.attended and setbacks.asks_for_a_password(screen):
            asking = screen.general("ask", "Ask", text=phrases(on.language)["task_sign_in"])
            if options := attempt.untried([asking]):
                return options
        is_at_its_form = any(
            attempt.clause.deed in item.meaning and sending.is_blank(screen, item)
            for item in screen.pressable
        )
        may_leave = not is_at_its_form and Pursuit(on, self._agenda, attempt, screen).last_field is None
        return list(
            filter(self._agenda.allows, await seeking.ways_on(on, attempt, screen, may_leave=may_leave))
        )

    def _ways_to_save(self, screen: Screen) -> list[Option]:
        """A goal that ends by setting something means it to take effect."""
        last = self._agenda.past[-1] if self._agenda.past else None
        if last is None or last.clause.verb not in (*SETTING_VERBS, "upload") or self._agenda.forbids_sending:
            return []
        field = Pursuit(self._on, self._agenda, last, screen).last_field
        if field is None or any(each.saw("sent") for each in last.done[-1:]):
            return []
        self._saving = self._saving or Attempt(last.clause)
        if self._saving.pressed:
            return []
        options = [each for each in sending.senders(screen, field) if self._agenda.allows(each)]
        options = [each for each in options if each.item and not each.item.meaning & {"next", "signup"}]
        if not options and field.element.form is not None and not self._saving.has_scrolled_enough:
            options = [screen.general("scroll", "Scroll down", direction="down")] if screen.view.below else []
        return self._saving.untried(options)

    async def _take(self, attempt: Attempt, options: list[Option], screen: Screen) -> Decision:
        if options[0].item and options[0].item.element.covered:
            options = attempt.untried(seeking.way_past(screen)) or options
        alike = {each.label: each for each in reversed(options) if each.score > options[0].score - _NEAR}
        near = list(alike.values())[::-1][:_MOST_OPTIONS]
        option = near[await self._pick(attempt.clause.text, [each.label for each in near])]
        self._pending = (attempt, option, screen, len(self._on.record.steps))
        return Decision([option.call], "model" if len(near) > 1 else "code", attempt.clause.text)

    async def _pick(self, wish: str, labels: list[str]) -> int:
        """The first, if there is no other or the model's reply cannot be used."""
        if len(labels) < 2:
            return 0
        # A turn may pick an answer and then an action, and each call needs a path of its own.
        self._on.path += "+"
        reply = await self._on.ask("step", pick_among(len(labels)), 12, wish=wish[:200], options=labels)
        return reply.choice - 1 if reply else 0

    def _end(self, phrase: str, **blanks: str) -> Decision:
        said = phrases(self._on.language)[phrase].format(**blanks)
        return self._done("\n".join([*self._answers, said]), achieved=False)

    def _done(self, answer: str, *, achieved: bool = True) -> Decision:
        return Decision([Call("done", {"answer": answer, "achieved": achieved})], "code")
