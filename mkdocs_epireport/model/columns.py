"""The columns of a ledger, and the words by which headers and labels name them."""

from typing import NamedTuple


class Column(NamedTuple):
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
