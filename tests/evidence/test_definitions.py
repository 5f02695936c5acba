"""The lines of a definition, in each language."""

import pytest

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.symbols import lookup
from mkdocs_epireport.evidence.symbols.lookup import enclosing_definition, outline_of

PYTHON = """\
TTL = "é😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀"
class Cache:
    size: int = 0
    class Entry:
        @property
        @traced(1)
        def age(self):
            local = 1
            return local

    async def get(self):
        def inner(): ...

@overload
def load(a: int): ...
def get(): ...
@overload
def load(a: str): ...
if TTL:
    type Key = str
LOW, (HIGH) = 1, 2
"""
JAVASCRIPT = """\
export const get = async (key) => {
  const local = 1;
  const helper = () => local;
};
export default class Cache {
  static #count = 0;
  put = () => {};
  get size() {}
  set size(value) {}
}
const api = {
  list() {},
  drop: function () {},
};
Cache.prototype.clear = function () {};
module.exports.open = () => {};
const one = () => 1,
  two = () => 2;
function* walk() {}
export const {left, was: right, up = 1} = sides;
const config = {
  port: 1,
  retry: {limit: 2, wait() {}},
};
start({port: 2, onError: () => {}});
"""
TYPESCRIPT = """\
@sealed
export abstract class Store<T> {
  @cached()
  // Why.
  @traced
  get(key: string) {}
  abstract drop(): void;
}
export function load(a: string): void;
export function load(a: unknown) {
}
export interface Options { ttl: number; check(): void }
namespace Tools.Text { export const trim = (a: string) => a; }
export type Key = string;
enum Mode { Fast = 1, Slow }
export default () => 1;
function all(): import("./a").Entry[] {}
"""
RUST = """\
/// A cache.
#[derive(Debug)]
pub struct Cache<T> { len: usize }
impl<T> Cache<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }
}
impl<T> fmt::Display for crate::Cache<T> { fn fmt(&self) {} }
trait Store { fn put(&self); }
mod inner { pub fn run() {} const MAX: u8 = 1; }
impl Elsewhere {}
macro_rules! retry { () => {} }
enum Mode { Fast }
impl Store for &str { fn r#try() {} }
"""
GO = """\
package cache
type Cache[T any] struct {
\tsize int
}
func (c *Cache[T]) Get(key string) {
\tvar local = 1
}
func (Other) Get() {}
func New() {}
const (
\tMin, Max = 1, 2
)
type Store interface { Put() }
"""
JAVA = """\
@Service
public class Cache {
    private static final int TTL = 60;
    Cache() {}
    @Override
    public void get(int a) { int local = 1; }
    public void get(String a) {}
    static class Entry {
        void age() {}
    }
    enum Mode { FAST }
    record Pair(int a) { Pair {} }
}
"""
CASES = {
    ("a.py", PYTHON): {
        "TTL": "1",
        "Cache": "2-12",
        "Cache.size": "3",
        "Cache.Entry.age": "5-9",
        "Entry.age": "5-9",
        "age": "5-9",
        "Cache.get()": "11-12",
        "inner": "12",
        "get": "16",
        "load": "14-15,17-18",
        "Key": "20",
        "LOW": "21",
        "local": "",
        "Other.age": "",
    },
    ("a.mjs", JAVASCRIPT): {
        "get": "1-4",
        "get.helper": "3",
        "local": "",
        "Cache": "5-10",
        "Cache.#count": "6",
        "put": "7",
        "size": "8,9",
        "api.list": "12",
        "api.drop": "13",
        "Cache.clear": "15",
        "open": "16",
        "two": "18",
        "walk": "19",
        "Cache.prototype.clear": "15",
        "module.exports.open": "16",
        "Cache#put": "7",
        "left": "20",
        "right": "20",
        "up": "20",
        "was": "",
        "port": "22",
        "config.retry.wait": "23",
        "onError": "25",
    },
    ("a.ts", TYPESCRIPT): {
        "Store": "1-8",
        "Store.get": "3-6",
        "drop": "7",
        "load": "9,10-11",
        "Options.ttl": "12",
        "Options.check": "12",
        "Tools.Text.trim": "13",
        "Key": "14",
        "Mode.Fast": "15",
        "Mode.Slow": "15",
        "default": "16",
        "all": "17",
    },
    ("a.tsx", "export const View = () => (\n  <p>{1}</p>\n);\n"): {"View": "1-3"},
    ("a.rs", RUST): {
        "Cache": "2-3",
        "Cache::len": "5-8",
        "Cache.len": "5-8",
        "Cache::fmt": "10",
        "Store::put": "11",
        "inner::run": "12",
        "MAX": "12",
        "Elsewhere": "13",
        "retry": "14",
        "retry!": "14",
        "crate::Cache<T>::len": "5-8",
        "str::r#try": "16",
        "Mode::Fast": "15",
    },
    ("a.go", GO): {
        "Cache": "2-4",
        "Cache.size": "3",
        "Cache.Get": "5-7",
        "(*Cache).Get": "5-7",
        "Get": "5-7 | 8",
        "New": "9",
        "Max": "11",
        "Store.Put": "13",
        "local": "",
    },
    ("A.java", JAVA): {
        "Cache": "1-13",
        "TTL": "3",
        "Cache.Cache": "4",
        "get": "5-6,7",
        "Cache#get(int)": "5-6,7",
        "Cache.Entry.age": "9",
        "Mode.FAST": "11",
        "Pair": "12",
        "local": "",
    },
}


def parse_code(path, text):
    return outline_of(path, SourceText(text.encode()))


def lines_of(outline, name):
    return " | ".join(
        ",".join(str(a) if a == b else f"{a}-{b}" for a, b in symbol.ranges) for symbol in outline.find(name)
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("path", "text"), CASES, ids=[path for path, _ in CASES])
def test_the_lines_of_each_name(path, text, ending):
    outline = parse_code(path, text.replace("\n", ending))
    assert {name: lines_of(outline, name) for name in CASES[path, text]} == CASES[path, text]
    assert not outline.broken_lines


def test_the_closest_names():
    outline = parse_code("a.py", PYTHON)
    assert (outline.closest("Cache.got")[0], outline.closest("agee")) == ("Cache.get", ["Cache.Entry.age"])


ONE_LINE = 'function a() { one(); } function b() { two(); } three(); class C { d(): import("./e").F[] { four(); } }'


@pytest.mark.parametrize(
    ("path", "text", "quoted", "name"),
    [
        ("a.py", PYTHON, "local = 1 return local", "Cache.Entry.age"),
        ("a.py", PYTHON, "return local async def", "Cache"),
        ("a.py", PYTHON, "LOW", None),
        ("a.py", 'def f():\n    return """\nclass Prompt:\n  Be brief.\n"""\n', "Be brief.", "f"),
        ("a.py", "def f():\n    pass\nif ready:\n    go()\n", "go()", None),
        ("a.py", "class A[:\n    def f(self):\n        go()\n", "go()", None),
        ("a.py", "class A:\n    pass\n\n# B\n\n    def f(self):\n        go()\n", "go()", "A.f"),
        ("a.py", "class A:\n    b = [\nc,\n]\n    def f(self):\n        go()\n", "go()", "A.f"),
        ("a.py", "1 +* 2\n@cached\n@logged\ndef f():\n    pass\n", "@cached", "f"),
        ("a.py", 'def f():\n    go()\n    return """\ntext\n"""\n', "go()", "f"),
        ("a.js", "function f() {\n// }\nfunction g() { go(); }\nstop();\n}\n", "go();", "f.g"),
        ("a.js", "function f() {\n  go();\nstop();\n}\n", "go();", "f"),
        ("a.js", "const code = `\nfunction g() { go(); }\nstop();\n`;\n", "go();", None),
        ("a.js", "const f = () =>\ngo();\n", "go();", "f"),
        ("a.js", "const a = 1, b = { c: 2, d: { e: 3, f() { go(); } }, g: 4 };\n", "go();", "b.d.f"),
        ("a.rs", "#[derive(Debug)]\n/// A cache.\nstruct Cache;\n", "#[derive(Debug)]", "Cache"),
        ("a.js", JAVASCRIPT, "put = () => {};", "Cache.put"),
        ("a.js", JAVASCRIPT, "}; export default", None),
        ("a.ts", "function f() {\n  const g = async (\n    a: T,\n  ): T => {\n    go();\n  };\n}\n", "go();", "f.g"),
        ("a.ts", f'"😀😀😀😀😀😀😀😀"; {ONE_LINE}', "one();", "a"),
        ("a.ts", ONE_LINE, "two();", "b"),
        ("a.ts", ONE_LINE, "three();", None),
        ("a.ts", ONE_LINE, "four();", "C.d"),
        ("a.ts", ONE_LINE, "class C { d", "C"),
        ("a.rs", RUST, "self.len", "Cache.len"),
        ("a.go", GO, "type Cache[T any] struct {", "Cache"),
        ("A.java", JAVA, "void age", "Cache.Entry.age"),
        ("a.txt", PYTHON, "return local", None),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_the_definition_around_a_quotation(path, text, quoted, name):
    source = SourceText(text.encode())
    [place] = source.find(quoted)
    assert enclosing_definition(path, source, place) == name


def test_a_large_file_is_parsed_by_another_process():
    assert lines_of(parse_code("a.py", "\n" * 60_000 + "def last(): ...\n"), "last") == "60001"


@pytest.mark.parametrize(
    ("path", "unit", "times", "words"),
    [
        ("a.lua", "a = 1", 1, "is not in a language"),
        ("a.py", "#", 8 * 1024**2 + 1, "8 MB"),
        ("a.js", "/* ", 1_000_000, "does not parse within"),
        ("a.py", "".join(f"{' ' * depth}def a():\n" for depth in range(70)) + " " * 70 + "pass\n", 20, "nests deeper"),
    ],
    ids=["language", "size", "time", "depth"],
)
def test_a_file_whose_definitions_cannot_be_known(path, unit, times, words, monkeypatch):
    if "within" in words:
        monkeypatch.setattr(lookup, "MAX_SECONDS", 1)
    assert words in parse_code(path, unit * times).reason
