"""The HTML that the templates write, as a tree that can be compared and edited."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser

_VOID = {"br", "col", "hr", "img", "input", "wbr"}


@dataclass(eq=False)
class Element:
    """An HTML element. One with no tag stands for its children alone."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    @property
    def elements(self) -> list["Element"]:
        """The children that are not text."""
        return [child for child in self.children if isinstance(child, Element)]

    def has_class(self, *names: str) -> bool:
        return any(name in names for name in self.classes)

    def add_class(self, name: str) -> None:
        self.attributes["class"] = " ".join([*self.classes, name])

    def walk(self) -> Iterator["Element"]:
        """Yield this element, and all that it holds."""
        yield self
        for child in self.elements:
            yield from child.walk()

    def remove(self, is_unwanted: Callable[["Element"], bool]) -> None:
        """Remove the unwanted elements at any depth."""
        for each in self.walk():
            each.children = [child for child in each.children if isinstance(child, str) or not is_unwanted(child)]

    def html(self) -> str:
        inner = "".join(escape(each, quote=False) if isinstance(each, str) else each.html() for each in self.children)
        if not self.tag:
            return inner
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self.attributes.items())
        return f"<{self.tag}{attributes}>" + ("" if self.tag in _VOID else f"{inner}</{self.tag}>")


def parse(html: str) -> Element:
    """Parse well-formed HTML into an element with no tag."""
    builder = _Builder()
    builder.feed(html)
    builder.close()
    return builder.open_elements[0]


class _Builder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open_elements = [Element("")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = Element(tag, {name: value or "" for name, value in attrs})
        self.open_elements[-1].children.append(element)
        if tag not in _VOID:
            self.open_elements.append(element)

    def handle_endtag(self, tag: str) -> None:
        if self.open_elements[-1].tag == tag:
            self.open_elements.pop()

    def handle_data(self, data: str) -> None:
        self.open_elements[-1].children.append(data)
