"""An analysis with one of everything that its pages can show."""

from tests.support import LEDGER, Acme

LONG_LABEL = "A route whose label is far too long for one line of a node, and so has to wrap more than once"
LONG_MISMATCH = "It holds only while the clock is monotonic, and " * 4 + "no longer than that"
CLAIMS = ("small", "fast", "safe", "plain")

_ENTRIES = """\
| RT-RTE-evict, RT-RTE-long | check/evidence production | doctrine only | none | see record | none | CLM-small | {mismatch} |
| RT-RTE-long | retention | implemented | RT-OBJ-old | On each write | none | CLM-fast, CLM-safe | none |
"""
_COMPARISON = "| CLM-plain | see record | RT-RTE-long, RT-BAP-prompt | Plain enough | none |\n"
_RECORDS = f"""\
#### RT-RTE-long
Label: {LONG_LABEL}

- implementation conclusion status: wired (for reads only)
- Activation or effect: a read is refused.

#### RT-OBJ-old — The **old** [store](https://example.org/store)

Amendment: RT-OBJ-old is superseded by RT-OBJ-entry.

#### RT-BAP-prompt
Label: Entries in the prompt

#### RT-ABS-lock
Label: No lock

- Searched: `lock` in `src/`: no hits
- Searched: `self.items` in `src/`: 4 hits

??? note

    > def evict(self, now):
    > [...]
    > del self.items[key]
    > --- `src/evict.py`

## Loose ends

The store is a class. SRC-1 `src/store.py::Store.put`, `docs/a-long-name-of-a-file.md`

> def clear(self):
> --- `src/evict.py`

> import time
> --- `src/evict.py`

| File | Remark |
|---|---|
| `src/a_file_with_a_long_name.py` | {"Words that take up the room. " * 8} |
"""
_ROUTE_FILE = """\
---
id: RTE-peek
label: Peeking
status: {implementation: wired — but never called}
searched: '`peek(` in `src/`: no hits'
ledger:
  - function: retention
    status: implemented
    claims: [CLM-peek]
    mismatch: It *skips* the check.
    timing: On each read.
    own-column: Of my own.
---
It looks.
"""
_CLAIM_FILE = """\
---
id: CLM-peek
label: Peeking is harmless
comparison:
  operation: A peek changes nothing.
  routes: [RTE-peek]
  conclusion: Holds for **reads**.
  mismatch: A peek may be stale.
---
"""


def varied_analysis(folder):
    acme = Acme(folder)
    acme.repin({"docs/a-long-name-of-a-file.md": "# Long\n"})
    acme.configure(markdown_extensions=["pymdownx.details"])
    acme.edit("index.md", "system: Acme cache", "system: Acme cache\ndescription: A cache that forgets.")
    acme.edit("epistemic.md", LEDGER, LEDGER + _ENTRIES.format(mismatch=LONG_MISMATCH))
    acme.edit("epistemic.md", "A read between sweeps |\n", f"A read between sweeps |\n{_COMPARISON}")
    for name in (*CLAIMS, "unread"):
        acme.append("epistemic.md", f"#### CLM-{name}\nLabel: The cache is {name} in every case\n\nIt is {name}.\n")
    acme.append("runtime.md", _RECORDS)
    acme.write({"RTE-peek.md": _ROUTE_FILE, "CLM-peek.md": _CLAIM_FILE})
    return acme
