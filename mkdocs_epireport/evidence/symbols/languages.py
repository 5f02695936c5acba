"""For each language, the kinds of node in its tree-sitter grammar that define a name.

A row lists kinds as `kind` or `kind:path`. The path leads from the node to its names, and is `name` if left out.

- Its steps are joined by `/`. A step is a field, or else a kind of child. `..` is the parent, and `.` the node itself.
- `step[0]` takes only the first such child.
- `one|other` takes the first path that leads anywhere, and `one+other` takes both.
- `=Word` is that name itself, and an empty path is no name.
"""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

Rule: TypeAlias = dict[str, Any]  # of ast-grep


@dataclass(frozen=True, eq=False)
class Language:
    """How to read the definitions of one language from its syntax tree."""

    name: str  # as ast-grep knows it
    functions: str  # with or without a name; the variables in them are local
    types: str  # and modules
    minor: str  # variables, fields and the like
    lists: str = ""  # nodes in which each name is a minor definition by itself
    conditions: Mapping[str, Rule] = field(default_factory=dict)  # what a node of a kind must also match
    wrappers: tuple[str, ...] = ()  # parents that belong to a definition, such as `export`
    prefixes: tuple[str, ...] = ()  # siblings before it that do, such as attributes
    suffixes: tuple[str, ...] = ()  # siblings after it that do
    member: str | None = None  # a pattern for a variable in a method that is a field of its class, with the name
    promoted: tuple[str, ...] = ()  # kinds of a constructor's parameter that are fields too
    open_scopes: Rule | None = None  # definitions whose members can also be named without them
    package: str = ""  # kinds that give a name which may stand before every name of the file
    qualifier: str = ""  # a path to what may stand between a member's name and its type's, such as an interface
    signs: str = ""  # characters at either end of a name that are no part of it
    unexpanded: Rule | None = None  # code that may define the names in it, such as a macro's body
    misread: Rule | None = None  # code that the parser takes for something else, without an error
    masks: tuple[tuple[str, str], ...] = ()  # patterns that the grammar fails on, each with a character to put there
    alternative: Language | None = None  # another reading of a file that does not parse, used only if that one does

    @cached_property
    def roles(self) -> dict[str, tuple[str, str]]:
        """For each kind of node, the list that it is in and the path to its names."""
        lists = {"function": self.functions, "type": self.types, "minor": self.minor}
        lists |= {"list": self.lists, "package": self.package}
        entries = ((role, *entry.partition(":")) for role, kinds in lists.items() for entry in kinds.split())
        return {kind: (role, path if colon else "name") for role, kind, colon, path in entries}

    @cached_property
    def definitions_and_errors(self) -> Rule:
        """The ast-grep rule that finds every node which defines a name or does not parse."""
        # A rule is compiled anew for each search, and one list of kinds is quicker than a rule for each.
        plain = ", ".join(kind for kind in (*self.roles, "ERROR") if kind not in self.conditions)
        return {"any": [{"kind": plain}, *({"kind": kind, **rule} for kind, rule in self.conditions.items())]}


def _kinds(*kinds: str) -> Rule:
    return {"any": [{"kind": kind} for kind in kinds]}


def _parameter_of(list_kind: str, *owners: str) -> Rule:
    return {"inside": {"kind": list_kind, "inside": _kinds(*owners)}}


_PYTHON = Language(
    "python",
    functions="function_definition",
    types="class_definition",
    minor="assignment:left type_alias_statement:left/generic_type/identifier|left",
    wrappers=("decorated_definition",),
    member=r"(?:self|cls)\.(\w+)",
)

# The grammars fail on `import("./a").Type[]` and on a bare `&` in JSX. Wherever `&` is code, `|` parses as well.
_INLINE_IMPORT = r"""import(?<!\wimport)\((?:"[^"\n]*+"|'[^'\n]*+')\)(?=\.)""", "_"
_AMPERSAND = "&", "|"
_JS_MINOR = "variable_declarator assignment_expression:left pair:key shorthand_property_identifier:."
_JAVASCRIPT = Language(
    "javascript",
    functions="function_declaration generator_function_declaration method_definition "
    "arrow_function function_expression generator_function",
    types="class_declaration class",
    minor=f"{_JS_MINOR} field_definition:property",
    wrappers=("export_statement", "lexical_declaration", "variable_declaration"),
    member=r"this\.(#?[\w$]+)",
    masks=(_AMPERSAND,),
)
_IS_PROPERTY = {"has": {"any": [{"kind": "accessibility_modifier"}, {"regex": "^readonly$"}]}}
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    name="typescript",
    functions=f"{_JAVASCRIPT.functions} function_signature method_signature abstract_method_signature",
    types="class_declaration class abstract_class_declaration interface_declaration type_alias_declaration "
    "enum_declaration internal_module module",
    minor=f"{_JS_MINOR} public_field_definition property_signature enum_assignment "
    "required_parameter:pattern optional_parameter:pattern",
    conditions={"required_parameter": _IS_PROPERTY, "optional_parameter": _IS_PROPERTY},
    lists="enum_body",
    wrappers=(*_JAVASCRIPT.wrappers, "ambient_declaration"),
    prefixes=("decorator",),
    promoted=("required_parameter", "optional_parameter"),
    masks=(_INLINE_IMPORT,),
)
_TSX = replace(_TYPESCRIPT, name="tsx", masks=(_INLINE_IMPORT, _AMPERSAND))

_RUST = Language(
    "rust",
    functions="function_item function_signature_item macro_definition",
    types="struct_item enum_item union_item trait_item type_item mod_item",
    minor="impl_item const_item static_item associated_type enum_variant field_declaration",
    prefixes=("attribute_item",),
    signs="!",
    unexpanded={"any": [{"kind": "macro_rule"}, {"kind": "token_tree", "inside": {"kind": "macro_invocation"}}]},
)
_GO = Language(
    "go",
    functions="function_declaration method_declaration method_elem func_literal",
    types="type_spec type_alias",
    minor="const_spec var_spec field_declaration:name|type/name|type/type/name|type/type|type",
    package="package_clause:package_identifier",
)
_JAVA = Language(
    "java",
    functions="method_declaration constructor_declaration compact_constructor_declaration "
    "annotation_type_element_declaration lambda_expression static_initializer",
    types="class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
    minor="variable_declarator enum_constant formal_parameter",
    conditions={"formal_parameter": _parameter_of("formal_parameters", "record_declaration")},
    wrappers=("field_declaration", "constant_declaration"),
    package="package_declaration:scoped_identifier|identifier",
)

_HAS_BODY = {"has": {"field": "body", "regex": "^"}}
_C_TYPES = ("struct_specifier", "union_specifier", "enum_specifier")
_IN_CAPITALS = {"kind": "identifier", "regex": "^_*[A-Z][A-Z0-9_]+$"}
_NAMED_PARAMETER = {
    "kind": "parameter_declaration",
    "has": {"field": "declarator", **_kinds("identifier", "pointer_declarator", "array_declarator")},
}
# `TEST(Cache, Evicts) {…}` reads as a function whose parameters have no names.
_MACRO_AS_FUNCTION = {
    "kind": "function_declarator",
    "has": {"field": "declarator", **_IN_CAPITALS},
    "not": {"has": {"kind": "parameter_list", "any": [{"regex": r"^\((void)?\)$"}, {"has": _NAMED_PARAMETER}]}},
}
# Macros that by custom stand for an attribute or for nothing, as in `class CACHE_API Cache` or `int get() __THROW`.
_ATTRIBUTE_MACRO = r"""(?mx) ^[ \t]*+\#(?:\\\r?\n|.)*+ (*SKIP)(*FAIL)
    | \b(?:class|struct)\ +\K [A-Z][A-Z0-9_]++ (?=\ ++(?!final\b)\w++\s*+(?:final\b|:[^:]|\{))
    | \b[A-Z0-9_]+_(?:API|EXPORT|INLINE|CONSTEXPR|NODISCARD|DECLS|(?:BEGIN|END)_NAMESPACE\w*+)\b (?=\s++[\w\#/~])
    | \b(?:Q_OBJECT|__THROW(?:NL)?|__wur|[A-Z0-9_]+_NOEXCEPT)\b
    | \b(?:__nonnull|__attr_\w++|__attribute_[a-z]\w*+|[A-Z0-9_]+_VISIBILITY)\b (?:\ ?(\((?:[^()]++|(?1))*+\)))?"""
# The braces of `extern "C" {` are often in two conditionals, where the grammars cannot pair them.
_EXTERN_C = r"""(?m)^\#\s*+if.*__cplusplus.*\n\s*+\K(?:extern\s*+"C"\s*+\{|\};?)(?=.*\n\s*+\#\s*+endif)"""


def _c_family(name: str, types: tuple[str, ...], unexpanded: tuple[str, ...]) -> Language:
    """Make the part of a row that C and C++ share. `typedef struct tag {…} Name` is one type with two names."""
    declarations = ("declaration", "field_declaration", "type_definition")
    declares_no_type = {"not": {"has": {"any": [{**_kinds(*types), **_HAS_BODY}, _MACRO_AS_FUNCTION]}}}
    in_function = {"inside": {"kind": "compound_statement", "stopBy": "end"}}
    macro_call = {"kind": "call_expression", "has": _IN_CAPITALS, "not": in_function}
    return Language(
        name,
        functions="function_definition:declarator preproc_function_def compound_statement:",
        types=" ".join(f"{kind}:name+../declarator" for kind in types) + " type_definition:declarator",
        minor="declaration:declarator field_declaration:declarator enumerator preproc_def",
        conditions={
            **dict.fromkeys(types, _HAS_BODY),
            **dict.fromkeys(declarations, declares_no_type),
            "function_definition": {"not": {"has": _MACRO_AS_FUNCTION}},
            "compound_statement": {"not": in_function},
        },
        wrappers=declarations,
        open_scopes={"kind": "enum_specifier"},
        unexpanded={"any": [_kinds("preproc_arg", "preproc_def", *unexpanded), _MACRO_AS_FUNCTION, macro_call]},
        # `class EXPORT Cache {…}` reads as a function with no parameters.
        misread={
            "kind": "function_definition",
            "has": {"field": "declarator", "not": {"regex": r"\("}},
        },
        masks=((_ATTRIBUTE_MACRO, " "), (_EXTERN_C, " ")),
    )


_C = _c_family("c", _C_TYPES, ("macro_type_specifier",))
_CPP_BASE = _c_family("cpp", (*_C_TYPES, "class_specifier"), ("using_declaration", "friend_declaration"))
_CPP = replace(
    _CPP_BASE,
    functions=f"{_CPP_BASE.functions} lambda_expression:",
    types=f"{_CPP_BASE.types} namespace_definition alias_declaration concept_definition",
    minor=f"{_CPP_BASE.minor} namespace_alias_definition",
    conditions={**_CPP_BASE.conditions, "using_declaration": {"regex": r"^using\s+namespace\s"}},
    wrappers=(*_CPP_BASE.wrappers, "template_declaration"),
    open_scopes={"any": [{"kind": "enum_specifier"}, {"kind": "namespace_definition", "regex": r"^inline\s"}]},
    package="using_declaration:qualified_identifier|identifier",
)
_CSHARP = Language(
    "csharp",
    functions="method_declaration constructor_declaration destructor_declaration:=Finalize local_function_statement "
    "property_declaration indexer_declaration:this event_declaration operator_declaration: "
    "conversion_operator_declaration: lambda_expression: anonymous_method_expression:",
    types="namespace_declaration class_declaration struct_declaration interface_declaration enum_declaration "
    "record_declaration delegate_declaration",
    minor="variable_declarator enum_member_declaration parameter",
    conditions={
        "parameter": _parameter_of("parameter_list", "record_declaration", "class_declaration", "struct_declaration")
    },
    wrappers=("variable_declaration", "field_declaration", "event_field_declaration"),
    package="file_scoped_namespace_declaration",
    qualifier="explicit_interface_specifier",
    signs="@",
    unexpanded={
        "any": [
            {"kind": "identifier", "inside": {"kind": "destructor_declaration"}},
            {"regex": "^operator$", "inside": _kinds("operator_declaration", "conversion_operator_declaration")},
        ]
    },
)
# The grammar fails on `class A { val b = 1 }`, but not with a semicolon before the brace.
_END_OF_ONE_LINE_BODY = r"(?<=[^\s{;,])(?<!->) (?=\})", ";"
_KOTLIN = Language(
    "kotlin",
    functions="function_declaration:simple_identifier[0] secondary_constructor:constructor anonymous_initializer:init "
    "getter: setter: lambda_literal: anonymous_function:",
    types="class_declaration:type_identifier object_declaration:type_identifier type_alias:type_identifier "
    "companion_object:type_identifier|=Companion",
    minor="property_declaration:variable_declaration/simple_identifier"
    "|multi_variable_declaration/variable_declaration/simple_identifier "
    "class_parameter:simple_identifier[0] enum_entry:simple_identifier primary_constructor:=constructor",
    suffixes=("getter", "setter"),
    promoted=("class_parameter",),
    open_scopes={"kind": "companion_object"},
    package="package_header:identifier",
)
_SWIFT = Language(
    "swift",
    functions="function_declaration:name[0] protocol_function_declaration:name[0] init_declaration:=init "
    "deinit_declaration:=deinit subscript_declaration:=subscript macro_declaration:simple_identifier[0] "
    "computed_property: willset_didset_block: lambda_literal:",
    types="class_declaration protocol_declaration typealias_declaration:name[0]",
    minor="property_declaration protocol_property_declaration enum_entry associatedtype_declaration:name[0]",
)
_RUBY = Language(
    "ruby",
    functions="method singleton_method lambda:",
    types="class module",
    minor="assignment:left operator_assignment:left alias call:arguments/simple_symbol",
    conditions={
        "call": {"has": {"field": "method", "regex": "^attr(_reader|_writer|_accessor)?$"}},
        "operator_assignment": {"has": {"field": "operator", "regex": r"^\|\|="}},
    },
    member=r"@@?(\w+)",
    signs="@$:",
    # `define_method :get`, `has_many :entries` and their like define methods as the program runs.
    unexpanded={
        "any": [
            {"kind": "argument_list", "not": {"inside": {**_kinds("method", "singleton_method"), "stopBy": "end"}}},
            {"kind": "call", "has": {"field": "method", "regex": "^define_|_eval$|^const_set$|^alias_method$|^attr_"}},
        ]
    },
)
_HTML_AROUND_PHP = r"(?s)\A.*?<\?(?:php|=)|\?>.*?(?:<\?(?:php|=)|\Z)", ";"
_PHP = Language(
    "php",
    functions="function_definition method_declaration anonymous_function: arrow_function: property_hook:",
    types="class_declaration interface_declaration trait_declaration enum_declaration anonymous_class:",
    minor="const_element:name[0] property_element property_promotion_parameter enum_case assignment_expression:left "
    "function_call_expression:arguments/argument[0]",
    conditions={"function_call_expression": {"has": {"field": "function", "regex": r"^\\?define$"}}},
    wrappers=("const_declaration", "property_declaration"),
    member=r"\$this->(\w+)",
    promoted=("property_promotion_parameter",),
    package="namespace_definition",
    signs="$",
)
_SCALA = Language(
    "scala",
    functions="function_definition function_declaration lambda_expression:",
    types="class_definition object_definition trait_definition enum_definition type_definition package_object "
    "given_definition full_enum_case",
    minor="val_definition:pattern var_definition:pattern val_declaration var_declaration class_parameter "
    "simple_enum_case",
    package="package_clause",
)
_SOLIDITY = Language(
    "solidity",
    functions="function_definition modifier_definition constructor_definition:=constructor "
    "fallback_receive_definition:receive|=fallback yul_function_definition:yul_identifier[0]",
    types="contract_declaration interface_declaration library_declaration struct_declaration enum_declaration "
    "event_definition error_declaration user_defined_type_definition",
    minor="state_variable_declaration constant_variable_declaration struct_member enum_value:.",
)
_BASH = Language(
    "bash",
    functions="function_definition",
    types="",
    minor="variable_assignment:name/name|name",
    conditions={"variable_assignment": {"not": {"inside": {"any": [{"kind": "command"}, {"regex": r"^local\s"}]}}}},
    wrappers=("declaration_command",),
    member=r"(\w+)",  # a variable is global unless it is declared local
    signs="$",
    unexpanded={
        "any": [
            {"kind": "command", "regex": r"^(eval|alias|read|:)\s"},
            {"kind": "declaration_command", "not": {"regex": r"^local\s"}},
        ]
    },
)

_BY_EXTENSION = {
    extension: language
    for extensions, language in {
        ".py .pyi .pyw": _PYTHON,
        ".js .jsx .mjs .cjs": _JAVASCRIPT,
        ".ts .mts .cts": _TYPESCRIPT,
        ".tsx": _TSX,
        ".rs": _RUST,
        ".go": _GO,
        ".java": _JAVA,
        ".c": _C,
        ".h": replace(_CPP, alternative=_C),
        ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tcc": _CPP,
        ".cs": _CSHARP,
        ".kt .kts": replace(_KOTLIN, alternative=replace(_KOTLIN, masks=(_END_OF_ONE_LINE_BODY,))),
        ".swift": _SWIFT,
        ".rb .rake .gemspec": _RUBY,
        ".php": replace(_PHP, alternative=replace(_PHP, masks=(_HTML_AROUND_PHP,))),
        ".scala .sc": _SCALA,
        ".sol": _SOLIDITY,
        ".sh .bash": _BASH,
    }.items()
    for extension in extensions.split()
}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1].lower())
