"""What each occurrence of a name refers to, across the project: by scopes, imports and inheritance.

Types are known only where the same file declares them, so after a dot a name may be of unknown meaning.
"""

import builtins
import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, NamedTuple

from deepthink.agent.code.classes import Class, Classes
from deepthink.agent.code.languages import language_of
from deepthink.agent.code.occurrences import Occurrence, occurrences_in, word
from deepthink.agent.code.project import Project, family_of
from deepthink.agent.code.resolving import Resolver
from deepthink.agent.code.scopes import WHOLE_FILE
from deepthink.agent.code.sources import code_in

# In these a name is had from another file only by an import that says so.
EXPLICIT = ("python", "script")
_DEFAULT_EXPORT = r"(module\.exports ?= ?|export default )(async )?(function\*? |class )?"
_BUILT_IN = ("str", "bytes", "dict", "list", "set", "Map", "Set", "Array", "Date", "RegExp", "Promise")
_OWN_CLASS = ("cls", "type(self)", "self.__class__")
# A dict may be spread into any call.
_KEEPING_KEYWORDS = frozenset(dir(builtins)) - {"dict"}


class Meaning(NamedTuple):
    """`detail` is a member's class, or where a local's scope begins."""

    kind: Literal["top", "member", "local", "outside"]
    home: Path | None = None
    detail: str = ""


OUTSIDE = Meaning("outside")


class Usage:
    """`meanings` has every occurrence of the name, with None where its meaning is unknown."""

    def __init__(self, project: Project, name: str) -> None:
        self.project, self.name = project, name
        self.code: dict[Path, bytes] = {}
        self._found: dict[Path, list[Occurrence]] = {}
        pattern = word(name)
        for place in project.code:
            language, code = language_of(place), code_in(place)
            if language and code and name.encode() in code and pattern.search(code):
                self.code[place] = code
                self._found[place] = occurrences_in(place, language, code, name)
        self._resolver = Resolver(project)
        self.classes = Classes(project, self._resolver)
        every = [each for found in self._found.values() for each in found]
        self._parameters = [each for each in every if each.binding and each.binding.callee]
        members = [each for each in every if each.owner and each.role == "definition"]
        fields = (each for each in members if each.binding and not re.match("(async )?def ", each.text))
        self._with_field = {self._class_of(each.place, each.owner) for each in fields}
        self._indirect: dict[str, bool] = {}
        self._kin = self.classes.kin({self._class_of(each.place, each.owner) for each in members})
        self.meanings = {each: self._meaning(each) for each in every}

    def of(self, meaning: Meaning) -> list[Occurrence]:
        return [each for each, own in self.meanings.items() if own == meaning]

    def definitions(self) -> dict[Meaning, Occurrence]:
        """The first of each, with the locals last."""
        found: dict[Meaning, Occurrence] = {}
        for each, meaning in self.meanings.items():
            if meaning and meaning != OUTSIDE and each.role == "definition":
                found.setdefault(meaning, each)
        for each, meaning in self.meanings.items():
            if meaning and each.whole:
                found.setdefault(meaning, each)
        return dict(sorted(found.items(), key=lambda pair: pair[0].kind == "local"))

    def doubtful(self, meaning: Meaning) -> list[Occurrence]:
        """Those of unknown meaning that could well have this one."""
        own = self.of(meaning)
        family = family_of(own[0].place)
        unknown = [
            each for each, known in self.meanings.items() if not known and family_of(each.place) == family
        ]
        if meaning.kind == "local":
            callees = {each.binding.callee for each in own if each.binding and each.binding.callee}
            keywords = self.open_keywords(meaning)
            is_any = bool(keywords) and any(map(self._is_called_indirectly, callees))
            return [each for each in keywords if is_any or _last(each.receiver) in callees]
        if meaning.kind == "member":
            is_field = not self._with_field.isdisjoint(self.classes_with(meaning))
            forms = ("member", "keyword") if is_field else ("member",)
            return [each for each in unknown if each.form in forms or family in ("java", "c")]
        module = meaning.home.stem if meaning.home else ""
        is_anywhere = family in ("rust", "c") or (bool(unknown) and self._is_passed_around(meaning.home))
        return [
            each
            for each in unknown
            if each.form in ("plain", "foreign")
            or (each.form == "member" and each.receiver and (is_anywhere or _last(each.receiver) == module))
        ]

    def open_keywords(self, meaning: Meaning) -> list[Occurrence]:
        """If it is a Python parameter, the keyword arguments of which it is not known where they go."""
        if not any(family_of(e.place) == "python" and self.meanings[e] == meaning for e in self._parameters):
            return []
        return [each for each, known in self.meanings.items() if each.form == "keyword" and not known]

    def source_of(self, imported: Occurrence) -> Meaning | None:
        return self._from(imported.place, imported.module, ())

    def classes_with(self, meaning: Meaning) -> set[Class]:
        return {each for each, leader in self._kin.items() if leader == (meaning.home, meaning.detail)}

    def _is_passed_around(self, module: Path | None) -> bool:
        """Once a module is a value, as in `usual = presets`, anything before a dot may be that module."""
        for place, facts in self.project.code.items():
            for imported in facts.imports if family_of(place) in EXPLICIT else ():
                for alias, name in imported.aliases:
                    find = partial(self._resolver.submodule, name=name) if name else self._resolver.module
                    if module and find(place, imported.module) == module and _is_a_value(place, alias):
                        return True
        return False

    @cached_property
    def _python(self) -> dict[Path, bytes]:
        return {place: code_in(place) or b"" for place in self.project.code if family_of(place) == "python"}

    def _is_called_indirectly(self, callee: str) -> bool:
        """As a value, a base, under another name or with `**`: then any call's keyword may reach it."""
        if callee not in self._indirect:
            self._indirect[callee] = callee.endswith("__") or any(
                each.role == "use" or each.form == "foreign" or (each.role == "call" and "**" in each.text)
                for place, code in self._python.items()
                if callee.encode() in code and (language := language_of(place))
                for each in occurrences_in(place, language, code, callee)
            )
        return self._indirect[callee]

    def _meaning(self, each: Occurrence) -> Meaning | None:
        if each.form == "keyword":
            return self._of_keyword(each)
        if each.form == "member":
            return self._of_member(each)
        if each.form == "foreign":
            return self._from(each.place, each.module, ()) if each.module else self._top(each.place, ())
        if each.scope != WHOLE_FILE:
            return self._bound(each.place, each.scope, ())
        inherited = each.inside and family_of(each.place) in ("java", "c")
        return (inherited and self._member(each.place, each.inside)) or self._top(each.place, ()) or None

    def _bound(self, place: Path, scope: tuple[int, int], seen: tuple[Path, ...]) -> Meaning | None:
        """A name that is imported from the project, and then bound again, is still the imported one."""
        binders = [
            e for e in self._found.get(place, ()) if e.binding and e.scope == scope and e.form == "plain"
        ]
        imported = [self._from(place, each.module, seen) for each in binders if each.module is not None]
        defaults = [self._default(place, each.whole, seen) for each in binders if each.whole]
        if inner := next((each for each in (*imported, *defaults) if each and each != OUTSIDE), None):
            return inner
        if len(imported) == len(binders):
            return next(iter(imported), None)
        if scope != WHOLE_FILE:
            return Meaning("local", place, str(scope[0]))
        family = family_of(place)
        is_shared = family == "c" and not any(each.text.startswith("static") for each in binders)
        return Meaning("top", place.parent if family == "go" else None if is_shared else place)

    def _default(self, place: Path, module: str, seen: tuple[Path, ...]) -> Meaning | None:
        """A default export that is imported under its own name goes by that name everywhere."""
        target = self._resolver.module(place, module)
        if target is None or target in seen:
            return None
        pattern = rf"{_DEFAULT_EXPORT}{re.escape(self.name)}\b(?!\.)"
        exported = next((each for each in self._found.get(target, ()) if re.match(pattern, each.text)), None)
        return self._bound(target, exported.scope, (*seen, place)) if exported else None

    def _from(self, place: Path, module: str | None, seen: tuple[Path, ...]) -> Meaning | None:
        if not module or (
            family_of(place) == "python" and self._resolver.submodule(place, module, self.name)
        ):
            return OUTSIDE
        target = self._resolver.module(place, module)
        if target is None:
            return None if module.startswith((".", "@/", "~", "#")) else OUTSIDE
        return self._top(target, (*seen, place))

    def _top(self, place: Path, seen: tuple[Path, ...]) -> Meaning | None:
        """What the name is at a file's top level. `seen` are the files whose imports led here."""
        if place in seen or place not in self.project.code:
            return None
        if bound := self._bound(place, WHOLE_FILE, seen):
            return bound
        family, imports = family_of(place), self.project.code[place].imports
        for each in imports:
            if family not in EXPLICIT and family != "c" and _last(each.module) == self.name:
                return self._from(place, each.module, seen)
            is_whole = any(alias == "*" for alias, _ in each.aliases)
            if is_whole and (taken := self._from(place, each.module, seen)) not in (None, OUTSIDE):
                return taken
        if family in EXPLICIT:
            # A script with no imports shares its top level with the other scripts of its page.
            is_imported = any(each.module for each in self._found.get(place, ()) if each.binding)
            return None if seen or is_imported or (family == "script" and not imports) else OUTSIDE
        return self._nearest(place, family)

    def _nearest(self, place: Path, family: str) -> Meaning | None:
        tops = {each: self._bound(each, WHOLE_FILE, ()) for each in self._found if family_of(each) == family}
        shared = {top for top in tops.values() if top and (family != "c" or top.home is None)}
        near = {top for each, top in tops.items() if top in shared and each.parent == place.parent}
        chosen = (
            near if family == "go" or (near and family == "java") else shared or set(tops.values()) - {None}
        )
        return next(iter(chosen)) if len(chosen) == 1 else None if chosen else OUTSIDE

    def _of_member(self, each: Occurrence) -> Meaning | None:
        if each.owner:
            return self._member(each.place, each.owner)
        if each.module:
            return self._from(each.place, each.module, ())
        for meaning in self._in_modules(each):
            if meaning:
                return meaning
        if each.declared in _BUILT_IN:
            return OUTSIDE
        named = each.declared or _last(each.receiver)
        return self._member(each.place, named) if self.classes.named(each.place, named) else None

    def _in_modules(self, each: Occurrence) -> Iterator[Meaning | None]:
        """Where what stands before the dot is a module."""
        place, resolver, family = each.place, self._resolver, family_of(each.place)
        if family == "rust" and (target := resolver.module(place, each.receiver)):
            is_module = _last(each.receiver) in (target.stem, target.parent.name, "crate", "super")
            yield self._top(target, (place,)) if is_module else None
        for imported in self.project.code[place].imports:
            if family == "rust" and _last(imported.module) == each.receiver and each.receiver.islower():
                yield self._from(place, imported.module, ())
            for alias, name in imported.aliases:
                if family == "python" and each.receiver.startswith(f"{alias}."):
                    inner = f"{name}{each.receiver.removeprefix(alias)}".lstrip(".")
                    target = resolver.submodule(place, imported.module, inner)
                    yield self._top(target, (place,)) if target else None
                if alias != each.receiver:
                    continue
                if family == "go":
                    package = resolver.package(place, imported.module)
                    yield Meaning("top", package[0].parent) if package else OUTSIDE
                elif not name:
                    yield self._from(place, imported.module, ())
                elif target := resolver.submodule(place, imported.module, name):
                    yield self._top(target, (place,))

    def _of_keyword(self, each: Occurrence) -> Meaning | None:
        called = self._called(each)
        callee = _last(called)
        is_direct = called in (callee, f"self.{callee}")
        if named := self.classes.named(each.place, callee):
            named = self.classes.constructing(named, self._with_field)
            callee = named[1]
        if taking := self._taken_by(callee):
            symbols = (symbol for facts in self.project.code.values() for symbol in facts.symbols)
            is_only = sum(symbol.name == callee for symbol in symbols) == 1
            return self._meaning(taking) if is_only and is_direct else None
        if not named:
            return OUTSIDE if called in _KEEPING_KEYWORDS else None
        is_passed_up = any(self._taken_by(name) for _, name in self.classes.lineage(named))
        return None if is_passed_up and named not in self._with_field else self._member(*named)

    def _called(self, each: Occurrence) -> str:
        """What a keyword is given to, by its own name. A constructor goes by that of its class."""
        if each.receiver in _OWN_CLASS:
            return each.inside
        if each.receiver == "super().__init__":
            base = self.classes.only_base(self._class_of(each.place, each.inside))
            return base[1] if base else ""
        called = each.receiver.removesuffix(".__init__")
        for imported in self.project.code[each.place].imports:
            name = dict(imported.aliases).get(called)
            if name and self._resolver.module(each.place, imported.module):
                return name
        return called

    def _taken_by(self, callee: str) -> Occurrence | None:
        return next((one for one in self._parameters if one.binding and one.binding.callee == callee), None)

    def _member(self, place: Path, owner: str) -> Meaning | None:
        leader = self._kin.get(self._class_of(place, owner))
        return Meaning("member", *leader) if leader else None

    def _class_of(self, place: Path, name: str) -> Class:
        return self.classes.named(place, name) or (place, name)


def _is_a_value(place: Path, name: str) -> bool:
    language, code = language_of(place), code_in(place) or b""
    found = occurrences_in(place, language, code, name) if language else []
    return any(
        each.role == "use" and each.form == "plain" and code[each.span[1] :][:1] != b"." for each in found
    )


def _last(path: str) -> str:
    return re.split(r"\.|::", path)[-1]
