"""The closed word lists of the record format, and the shape of an ID."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

# What each key, field, column and section means. New files, the editor, the legend and the schema show it.
KEYS = {
    "id": "[PREFIX-]KIND-name, unique within the analysis.",
    "label": "A short title, in plain words.",
    "status": "For each layer (doctrine, implementation, operation): how far the evidence goes.",
    "claims": "The claims that are assessed against this route or absence.",
    "routes": "The routes that this claim is assessed against.",
    "absences": "The evidenced absences that this claim is assessed against.",
    "objects": "The objects that this route reads, writes or changes.",
    "part-of": "The larger record that this one is a part of.",
    "superseded-by": "The later records that replace this one.",
    "formerly": "The IDs that this record had before.",
    "anchors": "Paths at the pin, or parts of them: a.py:10-14, a.py::Cache.get, a.md#use",
    "searched": "Searches of the pin, such as: `retry(` in `src/` except `**/tests/**`: no hits",
    "ledger": "One entry for each function that this route serves.",
    "comparison": "How this claim stands against its routes.",
    "identity": "An https URL, or '.' for the repository of the records.",
    "revision": "The full commit, or the label of a capture.",
    "kind": "git, or capture for a saved document.",
    "sha256": "The digest of a capture's file.",
}
REPORT_KEYS = {
    "source": "SRC-1: the identity of the system's repository, and the revision that is the pin.",
    "system": "The name of the system, which is the title of the analysis.",
    "description": "What the system is, in one line.",
    "title": "The title of this page, in place of its first heading.",
    "type": "If it ends in epistemic-report.md, the page must have the sections of an epistemic report.",
    "reviewed-boundary": "The pin, repeated. It agrees across the analysis.",
    "run-id": "The run that wrote the report. It agrees across the analysis.",
}
FIELDS = {
    "immediate-return": "What does the caller get back when the route ends?",
    "later-read-back": "What does the route leave behind, and who reads that later?",
    "delegated-visibility": "If work is handed on, to a subagent, a worker or a service: what of this can that see?",
    "selection-predicate": "Which condition decides what the route picks, or whether it runs?",
    "invalidation-or-expiry": "When does the result stop holding, and what removes it then?",
    "activation-or-effect": "What does the result change in how the system behaves?",
    "evidence-limits": "What was not read or not run, and what can therefore not be concluded?",
}
LEDGER_COLUMNS = {
    "route": "The route that the entry is about.",
    "function": "What the route is for in this entry, such as retention.",
    "status": "Where the route was found, such as implemented, or doctrine only.",
    "object": "The objects that it acts on in this function.",
    "relation": "How what comes out relates to what went in: a copy, a summary, an inference.",
    "target": "What is checked, or what changes its state.",
    "evaluator": "Who or what decides, by which condition, and over what.",
    "timing": "What starts it, and when.",
    "result": "What it can give, or was seen to give.",
    "force": "What the code does with the result: nothing, advise, rank or block.",
    "epistemic-authority": "What the result gives reason to believe, and within which bounds.",
    "operational-authority": "Which behaviour the result permits, blocks or changes.",
    "behavioral-authority-path": "Who consumes the result, through what, with what force, and for how long.",
    "evidence": "The source's ID, and the paths that show it.",
    "claims": "The claims that are assessed against the route in this function.",
    "mismatch": "Where the route does less than, or other than, those claims say. Or: none.",
    "gap": "What remains unknown.",
}
COMPARISON_COLUMNS = {
    "claim": "The claim that the row is about.",
    "operation": "What the claim says that the system does.",
    "source": "Where the system makes the claim.",
    "design-support": "What the system's documents offer for it.",
    "routes": "The routes in the code that bear on it.",
    "observed-support": "What runs have shown.",
    "causal-support": "What a comparison or an intervention has shown.",
    "conclusion": "What the evidence does show of this claim.",
    "mismatch": "Where the code does less than the claim says, or that is unknown. Or: none.",
}
SECTIONS = {
    "Source-and-claim boundary": "What was examined, what was left out, and which claims are assessed.",
    "Epistemic-object inventory": "The things that the system holds to be true or acts on, one in each row.",
    "Authority-route ledger": "One row for each function that a route serves.",
    "System-claim versus route comparison": "One row for each claim, set against its routes.",
    "Bounded conclusion": "What the evidence shows of the system as a whole, and how far that holds.",
    "Shared records": "The records that this report declares, each under a heading such as '#### RTE-name'.",
}


class Column(NamedTuple):
    """A column of the ledger: its title on a page, and the headers by which a record may name it."""

    title: str
    wording: str  # a pattern for the label, in full or shortened


LEDGER = {
    "route": Column("Route", r"routes?(?! function)(?: ids?)?"),
    "function": Column("Function", r"(?:route )?function"),
    "status": Column("Architectural status", r"(?:architectural )?status"),
    "object": Column("Object", r"objects?(?:(?:/| or )candidates?)?(?: ids?)?|candidate ids?"),
    "relation": Column("Content/update relation", r"content(?:/update)?(?: relation)?|(?:update )?relation"),
    "target": Column("Target", r"(?:transition(?:/| or ))?(?:check )?target|transition"),
    "evaluator": Column("Evaluator", r"evaluator(?:/condition)?(?:(?:/| and )domain)?"),
    "timing": Column("Activation and timing", r"activation(?:(?:/| and )timing)?|timing"),
    "result": Column("Result", r"(?:possible(?:/| or | ))?(?:observed )?results?"),
    "force": Column("Implemented force", r"(?:implemented )?force"),
    "epistemic-authority": Column("Epistemic authority", r"epistemic(?: authority)?(?:(?:/| and )scope)?"),
    "operational-authority": Column(
        "Operational authority",
        r"operational(?: authority)?(?:: behaviou?r permitted, blocked,? or changed)?",
    ),
    "behavioral-authority-path": Column(
        "Behavioral-authority path",
        r"behaviou?ral(?:(?:-| )authority)?(?: path)?(?:: consumer, channel, force,?(?: and)? horizon)?",
    ),
    "evidence": Column("Evidence", r"evidence(?: source)?(?: ids?)?(?:(?:/| and | )(?:local )?anchors?)?"),
    "claims": Column("Claims", r"claims?\b(?: ids?)?(?: or none)?"),
    "mismatch": Column("Mismatch", r"mismatch(?: marker)?(?: or none)?"),
    "gap": Column("Gap/limit", r"gaps?(?:(?:/| or )limits?)?|limits?"),
}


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
EPISTEMIC_SECTIONS = tuple(SECTIONS)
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
    """A kind of record: its name on a page, and the fields that each of its records must have."""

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
    """Turn a field's label, however it was written, into its key: "Later read-back" gives `later-read-back`."""
    return re.sub(r"[\W_]+", "-", label.lower()).strip("-") or label


def field_label(key: str) -> str:
    """Turn a field's key into the label that a page shows."""
    return "Later read-back" if key == "later-read-back" else key.replace("-", " ").capitalize()


def says_nothing(value: str) -> bool:
    """Tell whether a value is empty, a dash, or a way to write "none"."""
    return _NOTHING.fullmatch(value) is not None


def denies_mismatch(value: str) -> bool:
    """Tell whether a mismatch cell says that there is none, with or without a reason."""
    return says_nothing(value) or _DENIAL.match(value) is not None


def names_commit(written: str, commit: str) -> bool:
    """Tell whether `written` is a commit, in full or shortened to at least seven characters."""
    return len(written) >= 7 and commit.startswith(written.lower())


def kind_of(record_id: str) -> str:
    """Return the kind in an ID, which is its last upper-case part: `CLM` for `MEM-CLM-recall`."""
    parts = record_id.split("-")
    return parts[1] if len(parts) > 2 and parts[1].isupper() else parts[0]


class Vocabulary:
    """The IDs, fields and heading slugs that a site's configuration allows."""

    def __init__(self, kinds: Mapping[str, Kind], slug_style: SlugStyle = USUAL_SLUGS) -> None:
        self.kinds = kinds
        self.slug_style = slug_style
        self.fields = {key for kind in kinds.values() for key in kind.required} - {"status"}
        self.id_pattern = rf"(?:[A-Z][A-Z0-9]*-)?(?:{'|'.join(kinds)})-[a-z0-9]+(?:-[a-z0-9]+)*|SRC-[0-9]+"
        self._id = re.compile(self.id_pattern)

    def is_id(self, word: str) -> bool:
        return self._id.fullmatch(word) is not None and len(word) <= MAX_ID_LENGTH

    def as_id(self, word: str) -> str | None:
        """Return the ID that `word` becomes once its letter case and separators are put right, if any."""
        parts = re.split(r"[-_]+", word.lower())
        for capitals in (2, 1):
            candidate = "-".join([part.upper() for part in parts[:capitals]] + parts[capitals:])
            if self.is_id(candidate) and kind_of(candidate) in (*self.kinds, SOURCE):
                return candidate
        return None
