"""What is made to be published holds no source text that no record quotes, and no path of the machine."""

import random

import pytest

from tests.support import IDENTITY, Acme, commit, contents, write

MARKER = "zqmarker"
MACHINE = "zqmachine"
SOUND = """\
#### RT-OBJ-limit
Label: Limit

It is set in SRC-1 `src/limits.py:1-3`, `src/limits.py::Limits` and `README.md`.

- Searched: `retries` in `src/`: 1 hit

> retries = 5
> --- `src/limits.py`

> first_piece
> [...]
> last_piece
> --- `src/limits.py`
"""
UNSOUND = """\
#### RT-OBJ-wrong
Label: Wrong

See SRC-1 `README.md#notes` and `src/limits.py::Limit.nothing`.

- Searched: `piece` in `src/`: no hits

> A read never returns any stale entry.
> --- `README.md`

> timeout = sixty
> --- `src/limits.py`

> The **cache** is small
> --- `README.md`

> last_piece
> [...]
> first_piece
> --- `src/limits.py`
"""
# One that verifies, with a gap, and one that differs.
EXCERPTS = """\
{url}

```python
if entry.expired(now):
    ...
```

{url}

```python
if entry.expired(now):
    del self.items[key]
...
if entry.expired(now):
```
"""


def marked_source(seed, retries):
    """A source in which markers stand all around the quoted words, also on their lines."""
    chance = random.Random(seed)

    def word():
        return f"{MARKER}{chance.randrange(1000)}"

    def filler(indent="    "):
        return "".join(f"{indent}print('{word()}')  # {word()}\n" for _ in range(chance.randint(1, 3)))

    return {
        "README.md": f"# {word()}\n\n{word()}: A read never returns a stale entry. {word()}\n\n"
        f"## {word()} notes\n\n{word()} The cache is small {word()}{retries}\n",
        "src/evict.py": f"{filler('')}def evict({word()}):\n{filler()}    if entry.expired(now):\n"
        f"        del self.items[key]; {word()}()\n{filler()}",
        "src/limits.py": f"class Limits:\n    print({word()}); retries = {retries}  # {word()}\n{filler()}"
        f"    print({word()}, first_piece)\n{filler()}    last_piece({word()})\n    timeout = sixty{word()}\n"
        + f"    # more retries, {word()}\n"
        * (retries - 5),
    }


def published(acme):
    """Each output by its name. The drift is taken before the pin moves, and all else after."""
    outputs = {"drift": acme.run("drift", "acme", "--format", "markdown").out}
    acme.run("repin", "acme")
    acme.append("runtime.md", UNSOUND)
    for form in ("github", "sarif", "gitlab"):
        outputs[f"check {form}"] = acme.run("check", "--format", form).out
    for form in ("markdown", "html", "github"):
        outputs[f"diff {form}"] = acme.run("diff", "main", "--format", form, "--fail-on", "risks").out
    outputs["json"] = acme.run("export", "json").out
    assert MARKER in acme.run("check").out  # which also stores the author's results
    acme.run("export", "markdown", "exported")
    for folder in (acme.build(), acme.root / "exported"):
        outputs[folder.name] = b"".join(contents(folder).values()).decode(errors="replace")
    return outputs


def marked_site(folder, seed, **options):
    acme = Acme(folder / MACHINE)
    acme.repin(marked_source(seed, retries=5))
    excerpts = EXCERPTS.format(url=f"{IDENTITY}/blob/{acme.pin}/src/evict.py")
    acme.append("runtime.md", f"{SOUND}\n{excerpts}")
    write(acme.root, {"docs/notes.md": excerpts})
    acme.configure({"check_pages": ["docs/notes.md"], **options})
    assert acme.codes() == []
    assert acme.codes(notices=True).count("excerpt-differs") == 2
    commit(acme.root)
    commit(acme.source, marked_source(seed, retries=6))
    return acme


def test_no_unquoted_word_is_published_by_default(tmp_path):
    outputs = published(marked_site(tmp_path, 1))
    assert all(outputs.values())
    assert {name for name, text in outputs.items() if MARKER in text.lower() or MACHINE in text} == set()


def test_show_source_publishes_the_text_around(tmp_path):
    outputs = published(marked_site(tmp_path, 1, show_source=["github.com/acme"]))
    assert {name for name, text in outputs.items() if MARKER not in text} == set()


@pytest.mark.parametrize(("base", "head"), [(False, True), (True, False), (True, ["github.com/other"])])
def test_both_sides_of_a_diff_must_allow_the_source(tmp_path, base, head):
    acme = marked_site(tmp_path, 1, show_source=base)
    acme.configure({"show_source": head})
    acme.append("runtime.md", UNSOUND)
    for form in ("markdown", "html"):
        assert MARKER not in acme.run("diff", "main", "--format", form).out
    assert MARKER in acme.run("diff", "main").out


def test_no_path_of_the_machine_is_published(tmp_path):
    acme = Acme(tmp_path / MACHINE)
    commit(acme.root)
    write(tmp_path / MACHINE, {"other.txt": "Another document", "broken/.git/HEAD": "nonsense"})
    mirrors = {IDENTITY: str(tmp_path / MACHINE / "broken")}
    for number, name in enumerate(["other.txt", "absent.txt"], 2):
        identity = f"https://example.invalid/{number}"
        mirrors[identity] = str(tmp_path / MACHINE / name)
        front = f"id: SRC-{number}\nkind: capture\nidentity: {identity}\nrevision: v1\nsha256: '{'0' * 64}'"
        acme.write({f"SRC-{number}.md": f"---\n{front}\n---\n> Words\n> --- SRC-{number} `paper.txt`\n"})
    acme.configure({"mirrors": mirrors})
    assert acme.run("check").out.count(MACHINE) >= 3
    outputs = [acme.run("check", "--format", "sarif").out, acme.run("diff", "main", "--format", "markdown").out]
    outputs += [acme.run("drift", "--format", "markdown").out, acme.run("diff", "main", "--format", "html").out]
    outputs += [data.decode(errors="replace") for data in contents(acme.build()).values()]
    assert [text for text in outputs if MACHINE in text] == []
