"""For each language, the kinds of node in its tree-sitter grammar that define a name."""

import posixpath
from typing import NamedTuple


class Language(NamedTuple):
    name: str  # as ast-grep knows it
    functions: frozenset[str]  # with or without a name; the variables in them are local
    types: frozenset[str]  # and modules
    minor: frozenset[str]  # variables, fields and the like
    wrappers: frozenset[str] = frozenset()  # parents that belong to a definition, such as `export`
    prefixes: frozenset[str] = frozenset()  # siblings before it that do, such as attributes


def _language(name: str, *kinds: str) -> Language:
    return Language(name, *(frozenset(each.split()) for each in kinds))


_JS_FUNCTIONS = (
    "function_declaration generator_function_declaration method_definition "
    "arrow_function function_expression generator_function"
)
_JS_MINOR = "variable_declarator assignment_expression pair"
_JS_WRAPPERS = "export_statement lexical_declaration variable_declaration"

_PYTHON = _language(
    "python", "function_definition", "class_definition", "assignment type_alias_statement", "decorated_definition"
)
_JAVASCRIPT = _language(
    "javascript", _JS_FUNCTIONS, "class_declaration class", f"{_JS_MINOR} field_definition", _JS_WRAPPERS
)
_TYPESCRIPT = _language(
    "typescript",
    f"{_JS_FUNCTIONS} function_signature method_signature abstract_method_signature",
    "class_declaration class abstract_class_declaration interface_declaration type_alias_declaration "
    "enum_declaration internal_module module",
    f"{_JS_MINOR} public_field_definition property_signature enum_assignment enum_body",
    f"{_JS_WRAPPERS} ambient_declaration",
    "decorator",
)
_RUST = _language(
    "rust",
    "function_item function_signature_item macro_definition",
    "struct_item enum_item union_item trait_item type_item mod_item",
    "impl_item const_item static_item associated_type enum_variant field_declaration",
    "",
    "attribute_item",
)
_GO = _language(
    "go",
    "function_declaration method_declaration method_elem func_literal",
    "type_spec type_alias",
    "const_spec var_spec field_declaration",
)
_JAVA = _language(
    "java",
    "method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration "
    "lambda_expression static_initializer",
    "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
    "variable_declarator enum_constant",
    "field_declaration constant_declaration",
)
_BY_EXTENSION = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), _PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), _TYPESCRIPT),
    ".tsx": _TYPESCRIPT._replace(name="tsx"),
    ".rs": _RUST,
    ".go": _GO,
    ".java": _JAVA,
}
NAMES = "Python, JavaScript, TypeScript, Rust, Go or Java"


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1].lower())
