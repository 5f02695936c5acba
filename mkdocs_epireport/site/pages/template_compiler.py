"""The built-in templates compiled to quicker code than Jinja's own, with the same output.

Jinja asks of each call whether it wants the template's context, which none of ours does. It also makes a `Markup` of
each printed value, only to join it to the others. The two would take a tenth of a build.
"""

import re

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

_SPECIAL = re.compile(r"""[&<>"']""")


def escaped(value: object) -> str:
    """The text of `markupsafe.escape`."""
    if type(value) is Markup or (type(value) is str and not _SPECIAL.search(value)):
        return value
    return escape(value)


class TemplateCompiler(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline("from operator import call")
        self.writeline(f"from {__name__} import escaped as escape")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        self.write("call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")
