"""Collections to measure: analyses of about 200 KB, 54 records and 87 quotations, no two with the same text."""

import random
import re
import subprocess

from mkdocs_epireport.model.vocabulary import DEFAULT_KINDS, EPISTEMIC_SECTIONS, LEDGER, ROUTE_FUNCTIONS, field_label

KINDS = ["CLM"] * 3 + ["RTE"] * 22 + ["OBJ"] * 21 + ["CMP"] * 4 + ["ABS"] * 2 + ["BAP"] * 2
REPORTS = ["epistemic"] * 11 + ["runtime"] * 18 + ["memory"] * 22 + ["workflow"] * 3
QUOTATIONS = 87
LEDGER_HEADERS = ["Route ID", "Route function", *(column.title for column in list(LEDGER.values())[2:])]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
        self.words = ["".join(self.random.choices(syllables, k=self.random.randint(1, 5))) for _ in range(3000)]
        self.files = {f"src/{self.phrase(2, '/')}{n}.ts": [self.code_line() for _ in range(200)] for n in range(120)}
        self.cited = list(self.files)[:60]
        reports = self.random.sample(REPORTS, len(REPORTS))
        self.records = {f"RT-{kind}-{self.phrase(2, '-')}{n}": reports[n] for n, kind in enumerate(KINDS)}

    def phrase(self, words, separator=" "):
        return separator.join(self.random.choices(self.words, k=words))

    def code_line(self):
        return f'const {self.phrase(2, "_")} = await {self.phrase(2, ".")}("{self.phrase(1)}", {self.random.random()});'

    def link(self, kind=""):
        name = self.random.choice([name for name in self.records if kind in name])
        return f"[{name}]({self.records[name]}.md#{name.lower()})"

    def anchors(self, number):
        return "SRC-1 " + ", ".join(f"`{path}`" for path in self.random.sample(self.cited, number))

    def paragraph(self):
        sentences = [f"{self.phrase(9)} `{self.phrase(2, '.')}()` {self.phrase(7)}." for _ in range(2)]
        return f"{self.phrase(22)} {self.link()}; {' '.join(sentences)} {self.phrase(25)}. {self.anchors(3)}.\n"

    def quotation(self):
        path, first = self.random.choice(self.cited), self.random.randrange(190)
        return "".join(f"> {line}\n" for line in self.files[path][first : first + 5]) + f"> --- `{path}`\n"

    def record(self, name, quotations):
        fields = DEFAULT_KINDS["RTE"].required[1:] if "-RTE-" in name else ()
        lines = [
            "- implementation conclusion status: wired",
            *(f"- {field_label(k)}: {self.phrase(12)}." for k in fields),
        ]
        blocks = [
            self.paragraph(),
            "\n".join(lines) + "\n",
            self.paragraph(),
            *(self.quotation() for _ in range(quotations)),
        ]
        return f"#### {name}\nLabel: {self.phrase(3)}\n\n" + "\n".join(blocks)

    def ledger(self):
        rows = [LEDGER_HEADERS, ["---"] * 17]
        for _ in range(18):
            opening = [self.link("RTE"), self.random.choice(ROUTE_FUNCTIONS), "implemented", self.link("OBJ")]
            closing = [self.anchors(2), self.link("CLM"), self.phrase(6), self.phrase(5)]
            rows.append([*opening, *(self.phrase(4) for _ in range(9)), *closing])
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)

    def reports(self, identity, commit):
        pin = f"---\nsystem: {self.phrase(2)}\nsource:\n  identity: {identity}\n  revision: {commit}\n---\n"
        texts = {"boundary": [pin, *(self.paragraph() for _ in range(18))]}
        for report in ["overview", *dict.fromkeys(REPORTS)]:
            texts[report] = [f"# {self.phrase(2)} {report}\n"]
            for section in EPISTEMIC_SECTIONS if report != "overview" else EPISTEMIC_SECTIONS[:2]:
                is_ledger = report == "epistemic" and "ledger" in section
                texts[report] += [f"## {section}\n", self.ledger() if is_ledger else self.paragraph(), self.paragraph()]
        for index, (name, report) in enumerate(self.records.items()):
            texts[report].append(self.record(name, len(range(index, QUOTATIONS, len(KINDS)))))
        return {f"{report}.md": "\n".join(blocks) for report, blocks in texts.items()}


def generate(number, sources):
    """The reports of one analysis, and its `mirrors` entry. Its source repository is made under `sources`."""
    generator, identity, clone = Generator(number), f"https://github.com/example/system-{number}", sources / str(number)
    blobs = {path: "\n".join(lines).encode() for path, lines in generator.files.items()}
    stream = b"commit refs/heads/main\ncommitter benchmark <> 0 +0000\ndata 0\n" + b"".join(
        b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data) for path, data in blobs.items()
    )
    subprocess.run(["git", "init", "-q", "--bare", clone], check=True)
    subprocess.run(["git", "-C", clone, "fast-import", "--quiet"], input=stream, check=True)
    commit = subprocess.check_output(["git", "-C", clone, "rev-parse", "main"], text=True).strip()
    return generator.reports(identity, commit), {identity: str(clone)}


def multiply(folder, number):
    """A real analysis, with a word of its own at the end of each long line of prose."""
    reports = {}
    for file in sorted(folder.rglob("*.md")):
        front, body = re.fullmatch(r"(?s)(---\n.*?\n---\n)?(.*)", file.read_text(encoding="utf-8")).groups("")
        body = re.sub(r"(?m)^([^>#|\n].{80,}|\|.{80,}(?= \|\n(?!\| ?-)))", rf"\1 copy{number}", body)
        reports[file.relative_to(folder).as_posix()] = front + body
    return reports
