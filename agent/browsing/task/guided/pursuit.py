"""The next actions for one clause on one screen, or word that it is done."""

from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.guided import aiming, answering, filling, sending
from deepthink.agent.browsing.task.guided.agenda import Agenda
from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.clauses import SETTING_VERBS
from deepthink.agent.browsing.task.guided.dragging import drags
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen, share
from deepthink.agent.browsing.task.guided.seeking import scrolling
from deepthink.agent.browsing.task.guided.vocabulary import LITERALS


class Pursuit:
    """Each way gives options, none if the screen does not offer what it needs, or None when it is done."""

    def __init__(self, errand: Errand, agenda: Agenda, attempt: Attempt, screen: Screen) -> None:
        self._on = errand
        self._agenda = agenda
        self._attempt = attempt
        self._screen = screen

    async def options(self) -> list[Option] | None:
        verb = self._attempt.clause.verb
        if verb in ("copy", "find") and self._agenda.left[1:] and self._attempt is self._agenda.left[0]:
            return await self._copy()
        if verb in SETTING_VERBS:
            return await self._set()
        ways = {
            "deed": self._deed,
            "": self._deed,
            "search": self._search,
            "upload": self._upload,
            "unfold": self._unfold,
            "drag": self._drag,
            "back": self._move,
            "scroll": self._move,
        }
        return ways.get(verb, self._press)()

    @property
    def last_field(self) -> Item | None:
        """Of the form that has been filled in on this page and not sent."""
        for attempt in reversed([*self._agenda.past, self._attempt]):
            if (
                attempt.filled
                and attempt.filled.place == self._screen.place
                and not attempt.has_sent_its_form
            ):
                return attempt.filled
            if attempt.pressed and not (
                attempt.pressed.option.item and attempt.pressed.option.item.is_toggle
            ):
                break
        return None

    def _press(self) -> list[Option] | None:
        attempt, screen, clause = self._attempt, self._screen, self._attempt.clause
        if pressed := attempt.pressed:
            return sending.follow_ups(attempt, screen, pressed) or self._further_targets()
        wanted = clause.keys(clause.content)
        is_here = clause.verb in ("open", "find") and wanted and wanted <= screen.topic and not clause.ordinal
        options = aiming.targets(attempt, screen)
        if is_here and (attempt.done or not any(each.item and wanted <= each.item.keys for each in options)):
            return None
        if clause.verb == "open" and ((not wanted and not clause.controls) or self._names_the_start()):
            return None
        is_near = share(wanted, screen.topic) >= 0.5 and wanted <= screen.keys and not attempt.names_left
        if clause.verb == "open" and is_near and any(each.saw("opened") for each in attempt.done):
            return None
        if not options and wanted and wanted <= sending.SENDING and (field := self.last_field):
            return attempt.untried(sending.senders(screen, field))
        if not options and clause.verb == "find" and attempt.done and wanted <= screen.keys:
            return None
        return options

    def _further_targets(self) -> list[Option] | None:
        """The rest of "all of them", or the second of "A and B"."""
        attempt, clause = self._attempt, self._attempt.clause
        if clause.count in attempt.left and clause.count and clause.count.text != "1":
            return []
        if attempt.filled or not (
            clause.has("everything") or (clause.has("joiners") and attempt.sought_names)
        ):
            return None
        options = list(filter(self._agenda.allows, aiming.targets(attempt, self._screen)))
        first = next(each.option.item for each in attempt.done if each.option.finishes)
        if clause.has("everything") and first:
            is_all = clause.words.says("everything", first.label)
            alike = [each for each in options if each.item and each.item.label == first.label]
            return (
                None
                if is_all
                else alike or attempt.untried(scrolling(attempt, self._screen, urgently=True)) or None
            )
        return options or ([] if attempt.sought_names else None)

    def _names_the_start(self) -> bool:
        """A site that the goal names was opened before the first turn."""
        clause = self._attempt.clause
        said = clause.written(clause.content).casefold() if clause.content else ""
        return "." in said and said.rpartition("://")[2].split("/")[0] in self._screen.place.casefold()

    async def _set(self) -> list[Option] | None:
        attempt, screen, clause = self._attempt, self._screen, self._attempt.clause
        if attempt.pressed:
            return None
        if options := self._fill():
            return options
        if attempt.filled is None and clause.verb == "enter" and await self._supply():
            return await self._set()
        if attempt.filled and not attempt.names_left and not (attempt.left and screen.view.below):
            return None
        if attempt.filled is None and not clause.content and not clause.ordinal:
            return None if clause.has("negations") or not clause.controls else aiming.targets(attempt, screen)
        if clause.verb == "enter":
            return []
        return (
            aiming.targets(attempt, screen) if not attempt.filled else filling.drawn_choices(attempt, screen)
        )

    def _fill(self) -> list[Option]:
        attempt, screen = self._attempt, self._screen
        if options := filling.suggestions(attempt, screen):
            return options
        settings = filling.settings_of(attempt, screen, self._on.secrets)
        pinned = [
            each.item for steer in self._agenda.standing for each in filling.settings_of(steer, screen, [])
        ]
        pinned += [each.item for each in settings if self._agenda.was_set_by_plan(each.item)]
        for overruled in (each for each in settings if each.item in pinned):
            attempt.placed.update(overruled.tokens)
            attempt.filled = overruled.item
        if option := filling.next_setting(
            attempt, screen, [each for each in settings if each.item not in pinned]
        ):
            return [option]
        return filling.places_for_a_loose_value(attempt, screen, [each.item for each in settings])

    async def _supply(self) -> bool:
        """Put a value that was copied, or that the page shows, where the clause only refers to one."""
        attempt, clause = self._attempt, self._attempt.clause
        if not self._screen.fields or any(token.sort in LITERALS for token in clause.tokens):
            return False
        value = next((each.copied for each in reversed(self._agenda.past) if each.copied), None)
        if value is None and (about := clause.referred_to):
            found = await answering.answers(self._on, clause, about)
            value = next((each.value for each in found if each.label and each.score >= answering.SURE), None)
        if value is not None:
            attempt.clause = clause.with_value(value)
        return value is not None

    async def _copy(self) -> list[Option] | None:
        attempt, clause = self._attempt, self._attempt.clause
        wanted = clause.keys(clause.content)
        holding = [item for item in self._screen.fields if item.element.value and not item.element.secret]
        meant = [item for item in holding if share(wanted, item.keys | item.hints) >= 0.5 or not wanted]
        if meant and not clause.ordinal and not (meant[0].element.value or "").endswith("…"):
            attempt.copied = meant[0].element.value
            return None
        found = await answering.answers(self._on, clause, clause.content) if wanted else []
        attempt.copied = next(
            (each.value for each in found if each.label and each.score >= answering.SURE), None
        )
        if attempt.copied or (clause.verb == "find" and wanted and wanted <= self._screen.topic):
            return None
        return []

    def _deed(self) -> list[Option] | None:
        attempt, screen, clause = self._attempt, self._screen, self._attempt.clause
        pressed = attempt.pressed
        if pressed and attempt.is_concluded:
            return sending.follow_ups(attempt, screen, pressed) or self._further_targets()
        if clause.deed == "signin" and not attempt.done and any("signout" in i.meaning for i in screen.items):
            return None
        if sending.is_its_form(attempt, screen) and (options := self._fill()):
            return options
        lacks_a_password = any(
            item.element.kind == "password" and not item.element.value for item in screen.fields
        )
        if lacks_a_password and clause.deed in ("signin", "signup"):
            return []
        if field := self.last_field:
            return self._send(field)
        if pressed is None:
            options = aiming.targets(attempt, screen)
            return [each for each in options if not (each.item and sending.is_blank(screen, each.item))]
        if options := sending.follow_ups(attempt, screen, pressed):
            return options
        is_unfinished = (
            bool(attempt.literals_left) or clause.deed == "buy" or attempt.goes_on_after(pressed.step)
        )
        is_unfinished |= any(
            clause.deed in item.meaning and sending.is_blank(screen, item) for item in screen.pressable
        )
        return [] if is_unfinished else self._further_targets()

    def _send(self, field: Item) -> list[Option] | None:
        attempt, screen, clause = self._attempt, self._screen, self._attempt.clause
        if self._agenda.forbids_sending and attempt.filled:
            return None
        if attempt.filled and attempt.names_left and screen.view.below and not attempt.has_scrolled_enough:
            return []
        own = aiming.targets(attempt, screen) if clause.deed else []
        options = attempt.untried(sending.senders(screen, field, clause.deed))
        if not attempt.filled and own:
            return own
        if any(not clause.keys([token]) <= screen.keys for token in attempt.literals_left):
            # A value is still without a field, so only a further page of the form will do.
            return [each for each in options if each.item and "next" in each.item.meaning]
        if attempt.filled is None and clause.deed not in sending.SENDING:
            return []
        return options or [each for each in own if each.item and each.item.role == "button"]

    def _search(self) -> list[Option] | None:
        attempt, screen, clause = self._attempt, self._screen, self._attempt.clause
        if attempt.pressed:
            return None
        typed = [item for item in screen.fields if item.is_typed and not item.element.secret]
        boxes = [item for item in typed if item.role == "searchbox" or "search" in item.keys | item.hints]
        if not boxes and len(typed) > 1:
            return self._deed()
        if not (box := next(iter(boxes or typed), None)):
            openers = [item for item in screen.pressable if "search" in item.meaning]
            return attempt.untried([screen.option("click", item) for item in openers])
        if not clause.query:
            return attempt.untried(sending.senders(screen, box, "search"))
        typing = screen.option("type", box, finishes=True, text=clause.query, enter=True)
        return attempt.untried([typing]) or attempt.untried(sending.senders(screen, box, "search"))

    def _upload(self) -> list[Option] | None:
        attempt, screen, clause = self._attempt, self._screen, self._attempt.clause
        given = [each for each in attempt.done if each.step.action == "upload" and each.step.ok]
        names = [path.name for path in self._on.record.options.files]
        names = [name for name in names if name in clause.text] or names or self._on.record.downloads[-1:]
        names = [name for name in names if all(each.step.arguments["file"] != name for each in given)]
        fields = [item for item in screen.items if item.element.kind == "file"]
        fields = [
            item
            for item in fields
            if all(each.option.item and each.option.item.ref != item.ref for each in given)
        ]
        if given and not (names and fields):
            attempt.filled = given[-1].option.item
            return None if given[-1].saw("sent") else self._fill() or None
        wanted = clause.keys(clause.content)
        choosers = [
            item for item in screen.pressable if "file" in item.meaning and not screen.leads_away(item)
        ]
        return attempt.untried(
            [
                screen.option("upload", item, 1 + share(item.keys, wanted) - index / 10, file=name)
                for index, item in enumerate(
                    fields or [each for each in choosers if not each.element.submits]
                )
                for name in names[:1]
            ]
        )

    def _unfold(self) -> list[Option] | None:
        """A menu opens to the pointer, or else to a click."""
        attempt, screen = self._attempt, self._screen
        if attempt.pressed or (attempt.done and aiming.targets(Attempt(self._agenda.left[1].clause), screen)):
            return None
        clicks = aiming.targets(attempt, screen)
        hovers = [screen.option("hover", each.item, each.score) for each in clicks[:1] if each.item]
        return attempt.untried(hovers) or clicks

    def _drag(self) -> list[Option] | None:
        return None if self._attempt.pressed else drags(self._attempt, self._screen)

    def _move(self) -> list[Option] | None:
        attempt, screen, clause = self._attempt, self._screen, self._attempt.clause
        said = {token.key for token in clause.tokens}
        if clause.verb == "back":
            return None if attempt.done else [screen.general("back", "Go back")]
        way = "up" if said & {"up", "top"} else "down"
        room = screen.view.above if way == "up" else screen.view.below
        if attempt.done and not (said & {"top", "bottom"} and room and attempt.done[-1].step.ok):
            return None
        return [screen.general("scroll", f"Scroll {way}", direction=way)]
