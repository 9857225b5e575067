"""A view with its elements made ready for matching, and the options that can be built on them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from deepthink.agent.browsing.task.guided.vocabulary import Token, Vocabulary
from deepthink.browser.view import Element, View
from deepthink.engine.evidence.words import phrases_in
from deepthink.engine.language import in_any_language
from deepthink.engine.registry import Call

_MARK = re.compile(r"\[(\d+) \w+[^\]]*\]")
_TOGGLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")
_LONGEST_LABEL_WORDS = 6
_GRAVE = frozenset({"delete", "buy", "signout"})


@dataclass(frozen=True)
class Item:
    """An element on the page at `place`, with the keys of its name, of its hint and of its context."""

    element: Element
    keys: frozenset[str]
    hints: frozenset[str]
    around: frozenset[str]
    # Of the end of the address that it leads to.
    address: frozenset[str]
    # Whether its name begins with a deed, such as "Share".
    acts: bool
    place: str

    @property
    def label(self) -> str:
        return self.element.name

    @property
    def ref(self) -> int:
        return self.element.ref

    @property
    def role(self) -> str:
        return self.element.role

    @property
    def is_toggle(self) -> bool:
        return self.role in _TOGGLES

    @property
    def is_list(self) -> bool:
        return self.element.kind == "select" or (self.role in ("combobox", "listbox") and not self.is_typed)

    @property
    def is_typed(self) -> bool:
        is_input = self.element.kind in ("text", "search", "email", "input")
        return self.role in ("textbox", "searchbox", "spinbutton") or (self.role == "combobox" and is_input)

    @property
    def is_field(self) -> bool:
        return self.is_typed or self.is_list or self.role == "slider"

    @property
    def is_pressed(self) -> bool:
        return not (self.is_field or self.is_toggle or self.role in ("panel", "canvas"))

    @property
    def meaning(self) -> frozenset[str]:
        """An icon says what it is by its id and classes alone."""
        return self.keys if any(map(str.isalnum, self.label)) else self.keys | self.hints

    @property
    def known(self) -> frozenset[str]:
        return self.keys | self.hints | self.around | self.address

    @cached_property
    def is_grave(self) -> bool:
        """Whether it may do what cannot be undone."""
        if len(self.label.split()) > _LONGEST_LABEL_WORDS:
            return False
        said = phrases_in(self.label)
        return bool(self.meaning & _GRAVE or in_any_language("dangerous") & said)


@dataclass(frozen=True)
class Option:
    """A complete action. It `finishes` its clause if it works, and `key` is the same if it comes up again."""

    call: Call
    label: str
    score: float
    key: str
    finishes: bool = False
    item: Item | None = None
    # The clause's tokens that it accounts for.
    uses: tuple[Token, ...] = ()
    # Whether it answers a question that the last press brought up.
    confirms: bool = False


class Screen:
    def __init__(self, view: View, words: Vocabulary) -> None:
        self.view = view
        self.words = words
        self.place = view.url.partition("#")[0]
        self.text = _MARK.sub(lambda mark: mark[0].partition(":")[2].rstrip("]"), view.text)
        self.items = [self._item(each) for each in view.elements if not each.disabled]

    @cached_property
    def keys(self) -> frozenset[str]:
        return self.words.keys(f"{self.view.title}\n{self.text}")

    @cached_property
    def topic(self) -> frozenset[str]:
        """What the page says that it is about."""
        heading = next((line for line in self.text.splitlines() if line.startswith("#")), "")
        return self.words.keys(f"{self.view.title}\n{heading}")

    @property
    def fields(self) -> list[Item]:
        return [item for item in self.items if item.is_field]

    @property
    def pressable(self) -> list[Item]:
        return [item for item in self.items if item.is_pressed]

    @property
    def has_more(self) -> bool:
        return bool(self.view.below or self.view.above) or any(item.role == "panel" for item in self.items)

    def shows(self, text: str) -> bool:
        return "".join(text.split()) in "".join(self.text.split())

    def leads_away(self, item: Item) -> bool:
        return bool(item.element.url) and (item.element.url or "").partition("#")[0] != self.place

    def option(
        self, action: str, item: Item, score: float = 1.0, *, finishes: bool = False, **arguments: Any
    ) -> Option:
        element = item.element
        where = element.url if self.leads_away(item) else f"{self.place} {item.ref} {element.name}"
        call = Call(action, {"ref": item.ref, **arguments})
        return Option(call, self._wording(item), score, f"{action} {where} {arguments}", finishes, item)

    def general(self, action: str, label: str, score: float = 1.0, **arguments: Any) -> Option:
        """An action on no element. It is another one wherever the screen is another."""
        key = f"{action} {self.place} {hash(self.view.text)} {arguments}"
        return Option(Call(action, arguments), label, score, key)

    def _wording(self, item: Item) -> str:
        """For the model, to which every word costs time."""
        name, context = (item.label or item.element.hint or item.element.kind)[:60], item.element.context
        has_twins = sum(each.label == item.label for each in self.items) > 1
        return f"{name} ({context[:50]})" if has_twins and context else name

    def _item(self, element: Element) -> Item:
        label, keys = element.name, self.words.keys
        acts = any(token.verb == "deed" for token in self.words.goal_tokens(label or element.hint)[:1])
        address = keys(unquote(urlsplit(element.url or "").path.rpartition("/")[2]))
        return Item(
            element, keys(label), keys(element.hint), keys(element.context), address, acts, self.place
        )


def share(wanted: frozenset[str], held: frozenset[str]) -> float:
    return len(wanted & held) / len(wanted) if wanted else 0.0
