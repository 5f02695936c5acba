"""The analyses taken together: the pages about all of them, and the links between them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from mkdocs_epireport.model import paths
from mkdocs_epireport.model.axes import AxesTable
from mkdocs_epireport.model.vocabulary import ARCHITECTURAL_STATUSES, ROUTE_FUNCTIONS
from mkdocs_epireport.site.analysis_index import grouped
from mkdocs_epireport.site.collection.axes_tables import Table, tables_of
from mkdocs_epireport.site.collection.backlinks import Backlink
from mkdocs_epireport.site.collection.facts import Entry, Member
from mkdocs_epireport.site.contents import PageInfo

ACROSS = (
    PageInfo(paths.CLAIMS_PAGE, "all-claims", "All claims"),
    PageInfo(paths.ENTRIES_PAGE, "all-entries", "All ledger entries"),
    PageInfo(paths.SIDES_PAGE, "side-by-side", "Side by side"),
    PageInfo(paths.AXES_PAGE, "axes", "Axes"),
)

_LARGE = 20  # with more analyses than this, a browser lays out only those in view


class Collection:
    """What the pages about all analyses show, worked out when it is first needed."""

    def __init__(
        self,
        all_members: Sequence[Member],
        links_from_docs: Callable[[], Iterable[Backlink]],
        tables: Sequence[AxesTable],
    ) -> None:
        self.members = [member for member in all_members if member.contents.key.kind == "analysis"]
        self._all_members = all_members
        self._links_from_docs = links_from_docs
        self._tables = tables

    @cached_property
    def titles(self) -> dict[str, str]:
        """The title of each analysis. Where two share a title, their folders are added."""
        titles = {contents.name: contents.title for contents, _ in self.members}
        uses = Counter(titles.values())
        return {name: title if uses[title] == 1 else f"{title} ({name})" for name, title in titles.items()}

    @cached_property
    def backlinks(self) -> dict[str, list[Backlink]]:
        """The links from outside an analysis, by the page to which they lead."""
        links = [*self._links_from_docs(), *(link for member in self._all_members for link in member.facts.links)]
        return dict(grouped((link.to, link) for link in dict.fromkeys(links)))

    @cached_property
    def axes_tables(self) -> list[Table]:
        return tables_of(self._tables, {contents.name: facts.axes for contents, facts in self.members})

    @cached_property
    def context(self) -> dict[str, Any]:
        """The variables that the templates of these pages get."""
        entries = [entry for member in self.members for entry in member.facts.entries]
        return {
            "axes_tables": self.axes_tables,
            "by_function": self._by_function,
            "functions": _in_order((entry.function for entry in entries), ROUTE_FUNCTIONS),
            "is_large": len(self.members) > _LARGE,
            "members": self.members,
            "statuses": _in_order((entry.status for entry in entries), ARCHITECTURAL_STATUSES),
            "titles": self.titles,
        }

    def _by_function(self) -> dict[str, dict[str, list[Entry]]]:
        """Group the ledger entries by function and then by analysis. Those that state no function come last."""
        found = grouped(
            (each.function, (contents.name, each)) for contents, facts in self.members for each in facts.entries
        )
        return {name: grouped(found[name]) for name in (*self.context["functions"], "") if name in found}


def _in_order(values: Iterable[str], known: Sequence[str]) -> list[str]:
    """List the distinct values: the known ones in the legend's order, and then any others alphabetically."""
    used = set(filter(None, values))
    return [*filter(used.__contains__, known), *sorted(used.difference(known))]
