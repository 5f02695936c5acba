"""The closed word lists of the record format, and the shape of an ID."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

CLAIM, ROUTE, OBJECT, SOURCE = "CLM", "RTE", "OBJ", "SRC"
ABSENCE = "ABS"
BOUNDED_CONCLUSION = "Bounded conclusion"
SEARCHED = "searched"  # the key of a search line
MAIN_SOURCE = "SRC-1"
MAX_ID_LENGTH = 250  # with ".html", the longest name of a file

ASSESSED_AGAINST = "assessed-against"
ACTS_ON = "acts-on"
PART_OF = "part-of"
SUPERSEDED_BY = "superseded-by"
MENTIONS = "mentions"
FORMERLY = "formerly"

LAYERS = ("doctrine", "implementation", "operation")  # the usual ones
STATUSES = {
    "absent": "Looked for within the boundary, and not there.",
    "inapplicable": "The question does not arise for this record.",
    "uninspected": "Not looked at. Nothing follows either way.",
    "claimed": "The system's own documents say so.",
    "afforded": "The code makes it possible, but nothing in it makes it happen.",
    "wired": "The code connects it from end to end. It was not seen to run.",
    "observed": "It was seen in a run.",
    "causally supported": "A comparison or an intervention shows that it has the effect.",
}
ROUTE_FUNCTIONS = (
    "content transformation",
    "check/evidence production",
    "disposition/acceptance",
    "retention",
    "lifecycle integration",
    "operational admission/selection/consumption",
    "behavior/policy adaptation",
    "lineage/freshness/recovery",
)
ARCHITECTURAL_STATUSES = (
    "implemented",
    "observed, implementation uninspected",
    "doctrine only",
    "no route found within boundary",
    "not determinable",
)
EPISTEMIC_SECTIONS = (
    "Source-and-claim boundary",
    "Epistemic-object inventory",
    "Authority-route ledger",
    "System-claim versus route comparison",
    BOUNDED_CONCLUSION,
    "Shared records",
)
# A ledger cell that leaves its answer to the record.
SEE_RECORD = re.compile(r"see (?:the |cited )?(?:record|route)s?\.?", re.IGNORECASE)
_NONE = (
    r"(?:(?:none|nothing|no(?: known)? mismatch(?:es)?)(?: (?:was |is )?(?:found|identified|known|noted|observed))?"
    r"|no|false|nil|n/a|n\.a|not applicable|inapplicable)"
)
_NOTHING = re.compile(rf"{_NONE}[.!]?|[-—–]*", re.IGNORECASE)
# "None" with its reason, but not with a reservation.
_DENIAL = re.compile(
    rf"{_NONE}\s*(?:[;,.:(—–]|- )(?!.*\b(?:but|however|(?:al)?though|except|yet|unknown|unclear)\b)", re.IGNORECASE
)
FULL_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Kind:
    name: str
    required: tuple[str, ...] = ()


class SlugStyle(NamedTuple):
    """The `separator` and the `slugify` function of the site's `toc`."""

    separator: str = "-"
    function: Literal["ascii", "unicode", "pymdownx", "unknown"] = "ascii"
    options: tuple[tuple[str, str | bool], ...] = ()  # of PyMdown's function


USUAL_SLUGS = SlugStyle()
DEFAULT_KINDS = {
    CLAIM: Kind("Claim"),
    ROUTE: Kind(
        "Route",
        (
            "status",
            "immediate-return",
            "later-read-back",
            "delegated-visibility",
            "selection-predicate",
            "invalidation-or-expiry",
            "activation-or-effect",
            "evidence-limits",
        ),
    ),
    OBJECT: Kind("Operative object"),
    "CMP": Kind("Component"),
    ABSENCE: Kind("Evidenced absence"),
    "BAP": Kind("Behavioral-authority path"),
}


@lru_cache(maxsize=1024)
def field_key(label: str) -> str:
    """The model's key for a field, however its label was written."""
    return re.sub(r"[\W_]+", "-", label.lower()).strip("-") or label


def field_label(key: str) -> str:
    return "Later read-back" if key == "later-read-back" else key.replace("-", " ").capitalize()


def says_nothing(value: str) -> bool:
    return _NOTHING.fullmatch(value) is not None


def denies_mismatch(value: str) -> bool:
    return says_nothing(value) or _DENIAL.match(value) is not None


def names_commit(written: str, commit: str) -> bool:
    """Beside a full pin, the commit may be repeated in short."""
    return len(written) >= 7 and commit.startswith(written.lower())


def kind_of(record_id: str) -> str:
    """The last upper-case part: a name has no upper-case letter."""
    parts = record_id.split("-")
    return parts[1] if len(parts) > 2 and parts[1].isupper() else parts[0]


class Vocabulary:
    """What the configuration makes an ID, a field and a heading's slug."""

    def __init__(self, kinds: Mapping[str, Kind], slug_style: SlugStyle = USUAL_SLUGS) -> None:
        self.kinds = kinds
        self.slug_style = slug_style
        self.fields = {key for kind in kinds.values() for key in kind.required} - {"status"}
        self.id_pattern = rf"(?:[A-Z][A-Z0-9]*-)?(?:{'|'.join(kinds)})-[a-z0-9]+(?:-[a-z0-9]+)*|SRC-[0-9]+"
        self._id = re.compile(self.id_pattern)

    def is_id(self, word: str) -> bool:
        return self._id.fullmatch(word) is not None and len(word) <= MAX_ID_LENGTH

    def as_id(self, word: str) -> str | None:
        """The ID that `word` is once its letter case and separators are put right."""
        parts = re.split(r"[-_]+", word.lower())
        for capitals in (2, 1):
            candidate = "-".join([part.upper() for part in parts[:capitals]] + parts[capitals:])
            if self.is_id(candidate) and kind_of(candidate) in (*self.kinds, SOURCE):
                return candidate
        return None
