"""What follows a block of ours stays in the footnote, item, admonition, tab or definition that holds both."""

from itertools import product
from textwrap import indent

import pytest

from tests.support import Acme

pytestmark = pytest.mark.xdist_group("containers")

# How each opens, how far it indents, and what holds its text on the page.
CONTAINERS = {
    "footnote": ("Noted.[^N]\n\n[^N]: ", 4, ".footnote > ol > li"),
    "item": ("- ", 2, "ul > li"),
    "numbered": ("1. ", 3, "ol > li"),
    "inner-item": ("- Outer\n  - ", 4, "li li"),
    "admonition": ("!!! note\n\n    ", 4, ".admonition"),
    "details": ("??? note\n\n    ", 4, "details.note"),
    "tab": ('=== "Tab"\n\n    ', 4, ".tabbed-block"),
    "definition": ("Term\n:   ", 4, "dd"),
    "item-in-footnote": ("Noted.[^N]\n\n[^N]: Outer\n\n    - ", 6, ".footnote li li"),
    "item-in-admonition": ("!!! note\n\n    - ", 6, ".admonition li"),
    "admonition-in-item": ("- Outer\n\n    !!! note\n\n        ", 8, "li .admonition"),
}
BLOCKS = {
    "quotation": "> class Store:\n> --- `src/store.py`",
    "two-quotations": "> class Store:\n> --- `src/store.py`\n\n> import time\n> --- `src/evict.py`",
    "table": "| a | b |\n|---|---|\n| c | d |",
    "heading": "##### Deeper",
    "comment": "<!-- unsaid -->",
    "fields": "Evidence limits: none.",
}
OPENINGS = {"first": "", "after-words": "Before.\n\n"}
GAPS = {"one-blank-line": "\n\n", "two-blank-lines": "\n\n\n"}
CASES = list(product(CONTAINERS, BLOCKS, OPENINGS, GAPS))
EXTENSIONS = ["admonition", "def_list", "footnotes", "pymdownx.details", {"pymdownx.tabbed": {"alternate_style": True}}]


def written(number, container, block, opening, gap):
    sign, width, _ = CONTAINERS[container]
    held = indent(f"{OPENINGS[opening]}{BLOCKS[block]}{GAPS[gap]}After{number}.\n\nLast{number}.", " " * width)
    return f"## OBJ-n{number}\n\n{sign.replace('^N', f'^{number}')}{held.lstrip()}\n\nOutside{number}.\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    acme = Acme(tmp_path_factory.mktemp("containers"))
    acme.configure(markdown_extensions=EXTENSIONS)
    acme.write(
        {
            f"{name}.md": "\n".join(written(number, *case) for number, case in enumerate(CASES) if case[0] == name)
            for name in CONTAINERS
        }
    )
    acme.build()
    return acme


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_paragraph_after_a_block_stays_in_its_container(built, container):
    page = built.page(f"records/acme/{container}").select_one(".epi")
    held = {
        id(element): element
        for element in page.select(CONTAINERS[container][2])
        if not element.find_parent(class_="epi-fields")
    }
    code, faults = " ".join(block.get_text() for block in page.select("pre")), []
    for number, case in enumerate(CASES):
        if case[0] == container:
            holders = [each for each in held.values() if f"After{number}." in each.get_text()]
            words = holders[-1].get_text() if holders else ""
            quoted = len(holders[-1].select(".epi-quote.epi-verified")) if holders else None
            is_code = f"After{number}." in code
            if (
                f"Last{number}." not in words
                or f"Outside{number}." in words
                or is_code
                or quoted != BLOCKS[case[1]].count("> ---")
            ):
                faults.append(case[1:])
    assert faults == []
