"""The closed list of finding codes. The manual's reference and the SARIF rules are made from it."""

from typing import Literal, NamedTuple, TypeAlias

Level: TypeAlias = Literal["error", "warning", "notice"]


LEVELS: tuple[Level, ...] = ("error", "warning", "notice")


class Rule(NamedTuple):
    """What a finding code means, its default level, and what to do about it."""

    level: Level
    meaning: str
    remedy: str


RULES = {
    "unreadable-file": Rule(
        "error",
        "A file is not UTF-8, is a symlink, is past a limit, or holds a merge-conflict marker.",
        "Save it as a plain UTF-8 file within the limits, with any conflict resolved.",
    ),
    "bad-front-matter": Rule(
        "error",
        "YAML cannot be read, repeats a key, or gives a known key the wrong shape.",
        "Correct the YAML at the reported line.",
    ),
    "no-source": Rule(
        "error",
        "A record stands outside any analysis.",
        "Move it into an analysis, or give its folder an index.md that declares a source.",
    ),
    "bad-pin": Rule(
        "error",
        "A source has a revision or an identity that is not allowed.",
        "Give the full commit, and an identity that is an https URL, a dot, or a key of mirrors.",
    ),
    "pin-conflict": Rule(
        "error",
        "Two declarations of one source or run disagree.",
        "Make them name the same identity, revision or run.",
    ),
    "source-unavailable": Rule(
        "error",
        "The pinned commit cannot be had, so its evidence is unverified.",
        "Allow fetching, or point mirrors at a clone that holds the commit.",
    ),
    "duplicate-id": Rule(
        "error",
        "An ID is declared twice in one analysis.",
        "Rename one record, or turn the second heading into an annotation.",
    ),
    "url-conflict": Rule("error", "Two pages have one URL, letter case aside.", "Rename one of the files or records."),
    "unknown-id": Rule(
        "error",
        "A link, a field, a ledger or comparison cell, or REREAD.yaml names an ID that is not declared.",
        "Correct the ID, or declare the record.",
    ),
    "wrong-link": Rule(
        "error", "The text and the target of a link name different records.", "Make them name the same one."
    ),
    "broken-link": Rule(
        "error",
        "A relative link leads to no file or heading of the site.",
        "Write the path as it is on disk, to a file in the records tree or in docs_dir.",
    ),
    "relation-cycle": Rule(
        "error", "Records form a cycle of part-of or of superseded-by.", "Remove one link of the cycle."
    ),
    "missing-path": Rule(
        "error", "A cited path is not in the pinned commit.", "Give the path from the root of the source."
    ),
    "missing-symbol": Rule(
        "error",
        "A cited definition, heading or id of a capture is not there, or several definitions have that name.",
        "Use one of the names in the hint.",
    ),
    "bad-range": Rule(
        "error",
        "Cited lines cannot be read, are reversed, or are outside the file.",
        "Give lines that the file has at the pin.",
    ),
    "bad-attribution": Rule(
        "error",
        "An attribution cannot be read or does not end its quotation, or a citation names a revision that is "
        "neither the pin nor a full commit.",
        "End the quotation with three hyphens and the path in backticks, and cite the pin alone.",
    ),
    "stale-evidence": Rule(
        "error",
        "Evidence holds at the commit with which it is stamped, and has not been read at the pin.",
        "Run epireport reread to see what changed. If the record still holds, run it again with --accept.",
    ),
    "quote-not-found": Rule(
        "error",
        "The quoted text is not in the cited file or lines.",
        "Copy the text again from the pin; epireport quote prints it.",
    ),
    "quote-ambiguous": Rule(
        "error",
        "The quoted text occurs more than once.",
        "Add a line range to the attribution, or quote more.",
    ),
    "search-mismatch": Rule(
        "error",
        "A search has another number of hits at the pin than its line says.",
        "Read the hits, see whether the finding still holds, and then correct the count.",
    ),
    "bad-search": Rule(
        "error",
        "A search has a bad regex or glob, or goes past a limit of time or size.",
        "Write a POSIX extended regex, or narrow the search with in and except.",
    ),
    "bad-value": Rule("error", "A status or a ledger value is outside its list.", "Use one of the values in the hint."),
    "bad-table": Rule(
        "error",
        "A row of a recognised table has more or fewer cells than its header, or is cut off from it.",
        "Add or remove cells, remove blank lines, and put a backslash before a pipe that is text.",
    ),
    "unclosed-fence": Rule(
        "error",
        "A fenced block has no end, so the text after it is taken for code and is not checked.",
        "Close it with a line of the signs that open it.",
    ),
    "manifest-mismatch": Rule(
        "error",
        "The digest of a file differs from the one in ARTIFACT.yaml.",
        "Undo the edit, or record the new digest.",
    ),
    "unknown-mention": Rule(
        "warning", "Prose names an ID that is not declared.", "Correct the ID, or declare the record."
    ),
    "malformed-id": Rule(
        "warning",
        "An id, the first word of a heading, or a word in a column of IDs or before a path is nearly an ID.",
        "Write an upper-case prefix and kind, then lower-case words joined by hyphens.",
    ),
    "missing-id": Rule(
        "warning",
        "A file with no id is named like an ID, or has two keys that only records have.",
        "Add the id to its front matter. If the file is a report, rename it or those keys.",
    ),
    "misspelt-key": Rule("warning", "A front-matter key is a near miss of a known one.", "Use the key in the hint."),
    "missing-field": Rule(
        "warning",
        "A required field or status is absent, is empty, or lacks its reason.",
        "Fill it in. After inapplicable or uninspected, say why.",
    ),
    "missing-section": Rule("warning", "An epistemic report lacks one of its sections.", "Add the level-2 heading."),
    "missing-member": Rule(
        "warning", "A file that ARTIFACT.yaml lists is absent.", "Restore the file, or remove its entry."
    ),
    "uncheckable-evidence": Rule(
        "warning",
        "The evidence cannot be checked: a capture with no file, an LFS pointer, a submodule, a symlink, "
        "a file past the limit, or a symbol in a file that cannot be parsed.",
        "Give the capture in mirrors, or cite a file that the commit itself holds.",
    ),
    "needs-rereading": Rule(
        "warning",
        "REREAD.yaml lists a record whose evidence changed when the pin moved.",
        "Run epireport reread, and accept the record if it still holds. Or delete its line.",
    ),
    "unmatched-axes": Rule(
        "warning",
        "A path of the option axes matches nothing in the front matter of any analysis.",
        "Correct the path in mkdocs.yml. The hint names the nearest keys.",
    ),
    "unassessed-claim": Rule(
        "notice",
        "A claim has no route, absence or comparison row, or its row has no supported conclusion.",
        "Name the routes or absences that bear on it, and say what they support.",
    ),
    "no-evidence": Rule(
        "notice", "A record has no anchor, quotation, excerpt or search.", "Cite a path or quote the source."
    ),
    "unchecked-absence": Rule(
        "notice", "An evidenced absence has no search that can be run.", "Add a line that epireport search prints."
    ),
    "unread-evidence": Rule(
        "notice",
        "Text looks like evidence, but is not in a form or a place in which it is checked.",
        "Write it in the form that the hint gives, unless it is prose.",
    ),
    "excerpt-differs": Rule(
        "notice",
        "A fenced block has most of its lines from the file that is linked beside it, but is not a true copy of it.",
        "Copy the lines again, write ... on a line of its own where some are left out, or correct the link.",
    ),
    "status-conflict": Rule(
        "notice",
        "One layer has two values, or a route is wired or stronger while no ledger entry finds it in the code.",
        "Correct the status or the entry.",
    ),
    "mismatch-conflict": Rule(
        "notice",
        "A comparison row has no mismatch, while a ledger entry for its claim has one.",
        "Carry the mismatch over, or clear it in the ledger.",
    ),
    "misspelt-layer": Rule(
        "notice", "The layer of a status is a near miss of one that the analysis uses.", "Use the layer in the hint."
    ),
    "cut-value": Rule(
        "notice", "YAML took the end of a plain value for a comment.", "Put quotes around a value that has a # in it."
    ),
    "unpinned-link": Rule(
        "notice",
        "A page of check_pages links to a file at a branch, a tag or an abbreviated commit, so it is not checked.",
        "Run `epireport pin`, or link to the file at a full commit.",
    ),
    "superseded-citation": Rule(
        "notice",
        "A ledger entry, a comparison row or a field names a superseded record.",
        "Name its successor, unless the old record is meant.",
    ),
}
