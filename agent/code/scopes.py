"""Where a name is bound, and how far that binding reaches."""

from collections.abc import Iterable
from dataclasses import dataclass

from tree_sitter import Node

from deepthink.agent.code.definitions import DEFINING, TYPES, definition, owner_named
from deepthink.agent.code.languages import FUNCTIONS, ancestors, field, kinds, text_of

Span = tuple[int, int]

WHOLE_FILE = (0, 2**62)
CLASSES = kinds("impl_item").union(TYPES)

_COMPREHENSIONS = kinds("list_comprehension set_comprehension dictionary_comprehension generator_expression")
_BLOCKS = kinds(
    """statement_block block compound_statement constructor_body for_statement for_in_statement for_range_loop
    enhanced_for_statement for_expression catch_clause if_statement if_expression while_expression match_arm
    switch_body expression_case try_with_resources_statement"""
)
_PARAMETER_LISTS = kinds(
    """parameters lambda_parameters formal_parameters closure_parameters inferred_parameters parameter_list
    type_parameters"""
)
# A name binds if these lead up from it to one of _BINDERS. A field is the only way up; "" is any way.
_PATTERNS = {
    **dict.fromkeys(kinds("pattern_list tuple_pattern list_pattern list_splat_pattern splat_pattern"), ""),
    **dict.fromkeys(kinds("dictionary_splat_pattern typed_parameter object_pattern array_pattern"), ""),
    **dict.fromkeys(kinds("rest_pattern expression_list mut_pattern ref_pattern reference_pattern"), ""),
    **dict.fromkeys(kinds("slice_pattern or_pattern field_pattern struct_pattern tuple_struct_pattern"), ""),
    **dict.fromkeys(kinds("reference_declarator structured_binding_declarator"), ""),
    **dict.fromkeys(kinds("pointer_declarator array_declarator init_declarator"), "declarator"),
    **dict.fromkeys(
        kinds("default_parameter typed_default_parameter formal_parameter type_parameter"), "name"
    ),
    **dict.fromkeys(kinds("required_parameter optional_parameter parameter"), "pattern"),
    **dict.fromkeys(kinds("assignment_pattern object_assignment_pattern"), "left"),
    **dict.fromkeys(kinds("parameter_declaration variadic_parameter_declaration"), "name declarator"),
    "optional_parameter_declaration": "declarator",
    "pair_pattern": "value",
}
_BINDERS = {
    **dict.fromkeys(_PARAMETER_LISTS | kinds("as_pattern_target match_pattern"), ""),
    **dict.fromkeys(kinds("assignment augmented_assignment for_statement for_in_clause"), "left"),
    **dict.fromkeys(kinds("for_in_statement short_var_declaration range_clause"), "left"),
    **dict.fromkeys(kinds("named_expression variable_declarator var_spec const_spec enumerator"), "name"),
    **dict.fromkeys(kinds("catch_formal_parameter enhanced_for_statement resource"), "name"),
    **dict.fromkeys(kinds("enum_variant enum_constant"), "name"),
    **dict.fromkeys(kinds("let_declaration for_expression let_condition"), "pattern"),
    **dict.fromkeys(kinds("declaration for_range_loop field_declaration"), "declarator name"),
    **dict.fromkeys(kinds("catch_clause arrow_function"), "parameter"),
    "lambda_expression": "parameters",
}
_FROM_ITS_END = kinds("let_declaration short_var_declaration var_spec let_condition")
# With one of these, a parameter of a TypeScript constructor is also a property.
_PROPERTY_MARKS = kinds("accessibility_modifier override_modifier readonly")


@dataclass(frozen=True)
class Binding:
    """It is seen in `scope`, but for `hole`. `owner` is the class whose member it is.

    `callee` is the name by which a parameter's function is called.
    """

    scope: Span = WHOLE_FILE
    hole: Span = (0, 0)
    owner: str = ""
    callee: str = ""

    def reaches(self, at: int) -> bool:
        return is_in(at, self.scope) and not is_in(at, self.hole)


def is_in(at: int, span: Span) -> bool:
    return span[0] <= at < span[1]


def binding_made_by(name: Node, family: str) -> Binding | None:
    for above in ancestors(name)[:6]:
        if above.type in DEFINING and (found := definition(above)) and found[0] == name:
            return _of_definition(above, name, family)
    binder = _binder(name)
    if binder is None or (binder.type == "for_in_statement" and not field(binder, "kind")):
        return None
    # A capital in one of Rust's patterns is a constant or a variant that is matched.
    is_capital = name.type == "identifier" and text_of(name)[:1].isupper()
    if family == "rust" and is_capital and binder.type != "enum_variant":
        return None
    if binder.type not in _PARAMETER_LISTS:
        return _of(binder, name, family)
    if name.parent and any(each.type in _PROPERTY_MARKS for each in name.parent.children):
        return Binding(span_of(binder.parent, family), owner=class_around(binder) or "?")
    return _of_parameter(binder, family)


def scope_around(node: Node, family: str, passing: Iterable[str] = ()) -> Node | None:
    """Python evaluates a definition's defaults, annotations and bases outside it."""
    scopes = (FUNCTIONS | CLASSES | (_COMPREHENSIONS if family == "python" else _BLOCKS)).difference(passing)
    for above in ancestors(node):
        if above.type not in scopes or (above.type.endswith("_specifier") and not field(above, "body")):
            continue
        if family == "python" and not is_in(node.start_byte, span_of(above, family)):
            continue
        is_body = above.type in _BLOCKS and above.parent and above.parent.type in FUNCTIONS
        return above.parent if is_body else above
    return None


def span_of(scope: Node | None, family: str) -> Span:
    if scope is None:
        return WHOLE_FILE
    inner = field(scope, "body") if family == "python" and scope.type not in _COMPREHENSIONS else None
    return (inner or scope).byte_range


def class_around(node: Node) -> str:
    for above in ancestors(node):
        if above.type in CLASSES:
            return class_name(above)
        if above.type in DEFINING and (owner := owner_named(above)):
            return owner
    return ""


def class_name(node: Node) -> str:
    """A struct or a class with no name has that of its typedef or variable."""
    return owner_named(node) or text_of(field(node, "name") or field(node.parent, "declarator", "name"))


def _binder(name: Node) -> Node | None:
    node = name
    while parent := node.parent:
        way = _PATTERNS.get(parent.type, _BINDERS.get(parent.type))
        if way is None:
            is_capture = parent.type == "dotted_name" and parent.child_count == 1
            return parent if is_capture and parent.parent and parent.parent.type == "case_pattern" else None
        if way and not any(node in parent.children_by_field_name(each) for each in way.split()):
            return None
        if not way and node == field(parent, "type"):
            return None
        if parent.type in _BINDERS:
            return parent
        node = parent
    return None


def _of_definition(node: Node, name: Node, family: str) -> Binding | None:
    if node.type in ("function_expression", "class", "generator_function"):
        return Binding(node.byte_range)
    if node.type == "assignment_expression" or (node.type == "assignment" and name != field(node, "left")):
        return None
    if text_of(name) == class_around(node) and family in ("java", "c"):
        return None
    if owner := owner_named(node):
        return Binding((0, 0), owner=owner)
    return _of(node, node, family)


def _of_parameter(parameters: Node, family: str) -> Binding:
    function = parameters.parent or parameters
    while function.parent and function.type.endswith("declarator"):
        function = function.parent
    callee = text_of(field(function, "name"))
    return Binding(
        span_of(function, family), callee=class_around(function) if callee == "__init__" else callee
    )


def _of(binder: Node, start: Node, family: str) -> Binding:
    is_hoisted = family == "script" and binder.parent and binder.parent.type == "variable_declaration"
    is_hoisted = is_hoisted or text_of(field(binder, "kind")) == "var"
    passing = _BLOCKS if is_hoisted else _COMPREHENSIONS if binder.type == "named_expression" else ()
    # The constants of a C enum belong to what is around it.
    scope = scope_around(start, family, {*passing, "enum_specifier"})
    span = span_of(scope, family)
    if scope is None:
        return Binding()
    if scope.type in CLASSES:
        hole = _before_bound(binder, span) if family == "python" else (0, 0)
        return Binding(span if family in ("python", "java", "c") else (0, 0), hole, class_name(scope) or "?")
    if scope.type in _COMPREHENSIONS:
        first = next(each for each in scope.named_children if each.type == "for_in_clause")
        return Binding(span, (field(first, "right") or first).byte_range)
    if binder.type in _FROM_ITS_END or (family in ("java", "c") and binder.type not in _BLOCKS):
        return Binding(span, (span[0], binder.end_byte))
    return Binding(span)


def _before_bound(binder: Node, body: Span) -> Span:
    """Until a Python class has bound a name, its body reads the global. An annotation alone binds none."""
    if binder.type == "class_definition":
        return (0, 0)  # Annotations may name it before it is defined.
    value = field(binder, "right")
    return body if binder.type == "assignment" and not value else (body[0], (value or binder).end_byte)
