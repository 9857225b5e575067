"""Each place in one file where a name stands, and what the file itself tells of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tree_sitter import Node

from deepthink.agent.code.importing import required, unquoted
from deepthink.agent.code.languages import Language, ancestors, field, kinds, line_of, parsed, text_of
from deepthink.agent.code.receivers import class_of
from deepthink.agent.code.scopes import (
    WHOLE_FILE,
    Binding,
    Span,
    binding_made_by,
    class_around,
    scope_around,
    span_of,
)
from deepthink.engine.text import one_line, shorten

# A name by itself; after a dot; a keyword argument's; another module's, as in `import name as other`.
Form = Literal["plain", "member", "keyword", "foreign"]

# A type of node, the field of the name, and the field of what stands before it.
_QUALIFIED = {
    "attribute": ("attribute", "object"),
    "member_expression": ("property", "object"),
    "nested_type_identifier": ("name", "module"),
    "selector_expression": ("field", "operand"),
    "qualified_type": ("name", "package"),
    "field_expression": ("field", "value argument"),
    "scoped_identifier": ("name", "path scope"),
    "scoped_type_identifier": ("name", "path"),
    "qualified_identifier": ("name", "scope"),
    "field_access": ("field", "object"),
    "method_invocation": ("name", "object"),
}
_MEMBERS = kinds("property_identifier private_property_identifier field_identifier")
_SHORTHANDS = kinds(
    "shorthand_property_identifier shorthand_property_identifier_pattern shorthand_field_identifier"
)
_CALLS = kinds("call call_expression new_expression object_creation_expression macro_invocation")
_IMPORTS = kinds("import_statement import_from_statement use_declaration import_declaration")
_LITERALS = ("composite_literal", "struct_expression")
_EXPORTS = ("exports", "module.exports")


@dataclass(frozen=True)
class Occurrence:
    """`binding` is the one that it makes, and `scope` is that of the binding which it refers to.

    `module` is where an import takes it from, and `whole` the module whose default export it is bound to.
    `owner` is the class that it is a member of, if the file shows that, and `inside` the class that it stands
    in. `receiver` is what stands before the dot, or is called with the keyword, and `declared` is the
    receiver's class. `template` is what a rename makes of it.
    """

    place: Path
    span: Span
    line: int
    text: str
    role: Literal["definition", "import", "call", "use"] = "use"
    form: Form = "plain"
    binding: Binding | None = None
    scope: Span = WHOLE_FILE
    module: str | None = None
    whole: str | None = None
    owner: str = ""
    inside: str = ""
    receiver: str = ""
    declared: str = ""
    template: str = "{new}"


def word(name: str) -> re.Pattern[bytes]:
    edge = rb"[\w$\x80-\xff]"
    return re.compile(rb"(?<!%b)%b(?!%b)" % (edge, re.escape(name.encode()), edge))


def occurrences_in(place: Path, language: Language, code: bytes, name: str) -> list[Occurrence]:
    """Comments and strings hold none, but for Python's `__all__` and its annotations in quotes."""
    root, lines, family = parsed(language, code), code.split(b"\n"), language.family
    found: list[tuple[Node, Occurrence]] = []
    for match in word(name).finditer(code):
        node = root.descendant_for_byte_range(*match.span())
        if node and (_is_name(node, match.span()) or (family == "python" and _is_quoted_name(node, name))):
            row = code.count(b"\n", node.start_byte, match.start()) + line_of(node)
            text = shorten(one_line(lines[row - 1].decode(errors="replace")), 140)
            bare = Occurrence(place, match.span(), row, text, _role(node), inside=class_around(node))
            found += [(node, each) for each in _classified(node, bare, family)]
    return _scoped(found, family)


def _is_name(node: Node, span: Span) -> bool:
    is_word = node.type.endswith("identifier") or node.type in _SHORTHANDS
    return (
        is_word
        and node.byte_range == span
        and node.type not in ("statement_identifier", "package_identifier")
    )


def _is_quoted_name(node: Node, name: str) -> bool:
    if node.type != "string_content":
        return False
    for above in ancestors(node):
        if above.type in ("assignment", "augmented_assignment"):
            return text_of(field(above, "left")) == "__all__" and text_of(node) == name
        if above.type == "call" or re.match(r"(\w+\.)?(Literal|Annotated)\[", text_of(above)[:40]):
            return False
        if above.type == "type" and not (above.parent and above.parent.type == "type_parameter"):
            return True
    return False


def _role(node: Node) -> Literal["import", "call", "use"]:
    above = ancestors(node)
    if any(each.type in _IMPORTS for each in above):
        return "import"
    if above[0].type == "method_invocation":
        return "call" if node == field(above[0], "name") else "use"
    whole = above[0] if _receiver(node) else node
    is_callee = whole.parent and whole == field(whole.parent, "function", "constructor", "type", "macro")
    return "call" if is_callee and whole.parent and whole.parent.type in _CALLS else "use"


def _classified(node: Node, bare: Occurrence, family: str) -> Iterator[Occurrence]:
    special = (
        _python(node, bare) if family == "python" else _script(node, bare) if family == "script" else None
    )
    if special is not None:
        yield from special
        return
    if bare.role == "import":
        yield bare
        return
    binding, parent = binding_made_by(node, family), node.parent
    assert parent is not None
    made = replace(bare, role="definition", binding=binding) if binding else bare
    if node.type in _SHORTHANDS or parent.type == "shorthand_field_initializer":
        yield replace(made, template="{old}: {new}")
        key = _destructured(node, bare, family) or replace(bare, form="member")
        yield replace(key, template="{new}: {old}")
    elif binding and binding.owner:
        yield replace(made, form="member", owner=binding.owner)
    elif receiver := _receiver(node):
        yield _through(receiver, parent, bare, family)
    elif node.type in _MEMBERS and (taken := _destructured(node, bare, family)):
        yield taken
    elif node.type in _MEMBERS or _is_go_key(parent):
        literal = next((each for each in ancestors(node)[:4] if each.type.endswith(_LITERALS)), None)
        yield replace(bare, form="member", receiver=text_of(field(literal, "type", "name")))
    else:
        yield made


def _destructured(key: Node, bare: Occurrence, family: str) -> Occurrence | None:
    """`const {total} = cart` reads `cart.total`. What a parameter or a nested pattern reads is unknown."""
    pattern = next((each for each in ancestors(key)[:2] if each.type == "object_pattern"), None)
    if pattern is None or (holder := pattern.parent) is None:
        return None
    is_given = holder.type in ("variable_declarator", "assignment_expression")
    source = field(holder, "value", "right") if is_given else None
    return _through(source, key, bare, family) if source else replace(bare, form="member", receiver="?")


def _is_go_key(parent: Node) -> bool:
    return parent.type == "literal_element" and parent == field(parent.parent, "key")


def _receiver(node: Node) -> Node | None:
    parent = node.parent
    name, before = _QUALIFIED.get(parent.type, ("", "")) if parent else ("", "")
    return field(parent, *before.split()) if name and node == field(parent, name) else None


def _through(receiver: Node, whole: Node, bare: Occurrence, family: str) -> Occurrence:
    text = text_of(receiver)
    method = next((each for each in ancestors(whole) if each.type == "method_declaration"), None)
    own = re.findall(r"^\((\w+) ", text_of(field(method, "receiver")))
    is_own = text in ("self", "cls", "this", "Self", "super", "super()", *own) or text.endswith(".prototype")
    member = replace(bare, form="member", receiver=text, module=required(receiver))
    if not (is_own and bare.inside):
        return replace(member, declared=class_of(receiver, family))
    is_set = (
        whole.parent and whole.parent.type.startswith("assignment") and whole == field(whole.parent, "left")
    )
    return replace(member, owner=bare.inside, role="definition" if is_set else bare.role)


def _python(node: Node, bare: Occurrence) -> list[Occurrence] | None:
    above = ancestors(node)
    parent = above[0]
    if parent.type == "keyword_argument" and node == field(parent, "name"):
        return [replace(bare, form="keyword", receiver=text_of(field(above[2], "function")))]
    if parent.type == "keyword_pattern":
        return [replace(bare, form="member")]
    statement = next((each for each in above[:3] if each.type in _IMPORTS), None)
    if statement is None:
        is_dotted = parent.type == "dotted_name" and node != parent.children[0]
        return (
            [replace(bare, form="member", receiver=text_of(parent).rpartition(".")[0])] if is_dotted else None
        )
    bound = replace(bare, binding=Binding(span_of(scope_around(statement, "python"), "python")))
    source = field(statement, "module_name")
    if parent.type == "aliased_import":
        return [replace(bound, role="definition")]
    if source is None:
        return [replace(bound, module="")] if above[1] == statement and node == parent.children[0] else []
    if source in above:
        return []
    if above[1].type == "aliased_import":
        return [replace(bare, form="foreign", module=text_of(source))]
    return [replace(bound, module=text_of(source))]


def _script(node: Node, bare: Occurrence) -> list[Occurrence] | None:
    above = ancestors(node)
    parent = above[0]
    own = replace(bare, role="definition", binding=Binding())
    if parent.type in ("import_specifier", "export_specifier"):
        statement = next((each for each in above if each.type.endswith("port_statement")), None)
        source, alias = field(statement, "source"), field(parent, "alias")
        if node == alias:
            return [own]
        if source is None:
            return [bare]
        taken = replace(bare, role="import", module=unquoted(source))
        return [replace(taken, form="foreign") if alias else replace(taken, binding=Binding())]
    if bare.role == "import":
        source = field(above[1], "source") if parent.type == "import_clause" else None
        return [replace(own, role="import", whole=unquoted(source)) if source else own]
    if node == field(parent, "name") and (module := required(field(parent, "value"))):
        return [replace(bare, role="import", binding=binding_made_by(node, "script"), whole=module)]
    holder = above[1] if parent.type in ("pair", "pair_pattern", "method_definition") else parent
    is_key = node.type in _SHORTHANDS or node.type in _MEMBERS
    if is_key and holder.type == "object_pattern" and (module := required(field(holder.parent, "value"))):
        taken = replace(bare, role="import", module=module, binding=binding_made_by(node, "script"))
        return [taken if node.type in _SHORTHANDS else replace(taken, form="foreign", binding=None)]
    if is_key and holder.type == "object" and text_of(field(holder.parent, "left")) == "module.exports":
        return [bare if node.type in _SHORTHANDS else own]
    if text_of(_receiver(node)) in _EXPORTS:
        return [own if parent == field(above[1], "left") else replace(bare, form="foreign", module="")]
    return None


def _scoped(found: list[tuple[Node, Occurrence]], family: str) -> list[Occurrence]:
    """Ties each plain name to the innermost binding that reaches it."""
    declared = {
        span_of(scope_around(node, family), family): node.parent.type
        for node, _ in found
        if node.parent and node.parent.type in ("global_statement", "nonlocal_statement")
    }
    bindings = {each.binding for _, each in found if each.binding and each.binding.scope not in declared}
    bindings |= {Binding(scope) for scope, kind in declared.items() if kind == "global_statement"}
    innermost = sorted(bindings, key=lambda binding: binding.scope[1] - binding.scope[0])
    scoped = []
    for node, each in found:
        binding = each.binding if each.binding and each.binding.scope not in declared else None
        if binding is None and each.form == "plain":
            binding = next((one for one in innermost if _is_seen(one, node, each, family)), None)
        if binding and binding.owner:
            # A TypeScript parameter that is a property is still a variable of its constructor.
            is_variable = family == "script" and binding.scope != (0, 0)
            scope = binding.scope if is_variable else WHOLE_FILE
            each = replace(each, form="member", owner=binding.owner, scope=scope)
        elif binding and binding.scope not in declared:
            each = replace(each, scope=binding.scope)
        scoped.append(each)
    return scoped


def _is_seen(binding: Binding, node: Node, occurrence: Occurrence, family: str) -> bool:
    """A Python method does not see its class's names, and a Java call does not see variables."""
    if not binding.reaches(occurrence.span[0]):
        return False
    if family == "python" and binding.owner:
        return span_of(scope_around(node, family), family) == binding.scope
    is_variable = binding.scope != WHOLE_FILE and not binding.owner
    return not (family == "java" and occurrence.role == "call" and is_variable)
