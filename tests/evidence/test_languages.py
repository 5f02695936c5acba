"""What a name gives in each language: its lines, or the finding."""

import pytest

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.evidence.symbols.lookup import enclosing_definition, find_named, outline_of
from mkdocs_epireport.evidence.symbols.outline import Symbol
from mkdocs_epireport.model.citations import Citation

MISSING, UNCHECKABLE = "missing-symbol", "uncheckable-evidence"

# For each file, its text and then the names that give each result.
FILES = {
    "a.py": (
        """\
type Key[T] = list[T]
class Cache:
    limit: int
    def reset(self):
        self.size = self.late = 0
    def __init__(this, other):
        self.size, (self.low, local) = 1, (2, 3)
        self.limit = other.far = self.deep.part = 4
def late(): ...
""",
        {"1": "Key", "3": "limit", "5": "Cache.late", "7": "size Cache.low", "9": "late", MISSING: "local far part"},
    ),
    "a.js": (
        """\
export default { get: 1 };
module.exports = { put, drop };
function drop() {}
class Cache { constructor() { this.size = 0;
  this.tick = () => {}; } }
function Old() { this.count = 0; const local = { hidden: 1 }; }
""",
        {
            "1": "get default.get",
            "2": "put module.exports.put",
            "3": "drop",
            "4": "Cache.size",
            "5": "Cache.tick",
            "6": "Old.count",
            MISSING: "local hidden",
        },
    ),
    "a.ts": (
        "class Cache {\n  constructor(\n    private store: S,\n    @Inject(A) readonly ttl?: A & B,\n    plain: P,\n  ) {}\n}\n",
        {"3": "Cache.store", "4": "ttl", MISSING: "plain"},
    ),
    "a.jsx": ('const View = () => (\n  <a href="?a=1&b=2">R&D & more {a && b & c}</a>\n);\n', {"1-3": "View"}),
    "a.tsx": ("function View(p: A & B) {\n  return <p>Q & A</p>;\n}\n", {"1-3": "View"}),
    "A.java": (
        "package a.b;\nrecord Pair(\n  int left,\n  int... rest\n) { void f(int plain) {} }\n",
        {"3": "Pair.left a.b.Pair.left", "4": "rest", MISSING: "plain c.Pair"},
    ),
    "a.go": (
        "package cache\ntype Cache struct {\n\t*sync.Mutex\n\tList[int]\n\tBase\n\tpkg.Set[int]\n}\n",
        {"2-7": "cache.Cache", "3": "Cache.Mutex", "4": "List", "5": "Base", "6": "Set", MISSING: "sync"},
    ),
    "a.rs": (
        "lazy_static! { static ref TABLE: u8 = 1; }\nmacro_rules! make { () => { fn made() {} } }\n#[derive(Debug)]\nstruct A;\n",
        {"2": "make!", UNCHECKABLE: "TABLE made", MISSING: "Debug lost"},
    ),
    "a.c": (
        """\
#define LIMIT 8
#define MAX(a, b) \\
  ((a) > (b))
typedef struct node {
  int key, *slots[2];
  void (*on_drop)(int);
} Node;
typedef struct { enum { FAST } mode; } Options;
static int *get(struct node *from);
static int *
get(struct node *from) {
  int local;
}
int count = 0, put(void) __THROW __nonnull ((1));
DEFINE_TABLE(table_lock, 8);
TEST(cache, evicts) { int inner; }
""",
        {
            "1": "LIMIT",
            "2-3": "MAX",
            "4-7": "node Node",
            "5": "node.key Node.slots",
            "6": "on_drop",
            "8": "Options Options.mode FAST",
            "10-13": "get",
            "14": "count put",
            UNCHECKABLE: "table_lock evicts",
            MISSING: "lost",
        },
    ),
    "c.h": (
        '#ifdef __cplusplus\nextern "C" {\n#endif\nint swap(int new, int class) { return new + class; }\n#ifdef __cplusplus\n}\n#endif\n',
        {"4": "swap", MISSING: "new"},
    ),
    "cpp.h": (
        """\
namespace acme::store {
template <class T>
class ACME_API Cache : public Base {
 public:
  Cache();
  ~Cache();
  bool operator==(const Cache&) const;
  T& operator [] (int at) { int local; }
  enum Mode { FAST };
  using Key = int;
};
template <class T>
T& Cache<T>::get(Key key) {}
}
""",
        {
            "2-11": "Cache acme::store::Cache",
            "5": "Cache::Cache",
            "6": "Cache::~Cache",
            "7": "Cache::operator==",
            "8": "operator[]",
            "9": "Cache::FAST Mode::FAST",
            "10": "Key",
            "12-13": "Cache<T>::get store::Cache::get(Key)",
            MISSING: "local Base Other::get",
        },
    ),
    "a.cpp": (
        "using namespace acme;\nvoid Cache::put() {}\nCache::operator bool() {}\nclass exported Odd { int a; };\n",
        {"2": "acme::Cache::put", UNCHECKABLE: "Odd"},
    ),
    "A.cs": (
        """\
namespace Acme.Store;
[Serializable]
class Cache {
  int low = 1, high;
  public int Size { get { var local = 1; return local; } }
  public T Get<T>(string key) => default;
  event Handler Dropped;
  public static Cache operator +(Cache a, Cache b) => a;
}
record Pair(int Left);
enum Mode { Fast }
class Both {
  void IFirst.Run() {}
  void Jobs.ISecond<int>.Run() {}
}
""",
        {
            "2-9": "Acme.Store.Cache",
            "4": "high",
            "5": "Size",
            "6": "Cache.Get<T>(string)",
            "7": "Dropped",
            "10": "Pair.Left",
            "11": "Mode.Fast",
            "13": "Both.IFirst.Run IFirst.Run",
            "14": "Both.Jobs.ISecond<T>.Run Both.ISecond.Run",
            UNCHECKABLE: "Cache.operator+",
            MISSING: "local key Both.IThird.Run",
        },
    ),
    "a.kt": (
        """\
package acme.store
class Cache(val limit: Int) {
  val size: Int
    get() = 1
  companion object {
    fun of() { val local = 1 }
  }
  fun String.key() = 1
}
fun List<Int>.total() = 0
enum class Mode { FAST }
""",
        {
            "2": "Cache.limit Cache.constructor",
            "2-9": "acme.store.Cache",
            "3-4": "size",
            "6": "Cache.of Cache.Companion.of",
            "8": "Cache.key String.key",
            "10": "total List.total",
            "11": "Mode.FAST",
            MISSING: "local",
        },
    ),
    "b.kt": ("interface Store { fun put() }\nclass B { val size = 1 }\n", {"1": "Store.put", "2": "B.size"}),
    "page.php": ("<h1>fake()</h1>\n<?php function f() {} ?>\n<p><?= f() ?></p>\n", {"2": "f", MISSING: "fake"}),
    "a.swift": (
        """\
struct Cache {
  var low = 1, high = 2
  init() {}
  var size: Int { let local = 1; return local }
}
extension Cache {
  @discardableResult
  func get(key: String) -> Entry {}
  static func == (a: Cache, b: Cache) -> Bool {}
}
enum Mode { case fast, slow(Int) }
protocol Store { var name: String { get } }
""",
        {
            "1-5,6-10": "Cache",
            "2": "high",
            "3": "Cache.init",
            "4": "size",
            "7-8": "Cache.get(key:)",
            "9": "Cache.==",
            "11": "Mode.slow",
            "12": "Store.name",
            MISSING: "local Entry",
        },
    ),
    "a.rb": (
        """\
module Acme
  class Store::Cache
    LIMIT = 8
    attr_reader :size
    has_many :entries
    def initialize; @items = local = {}; end
    def self.open; end
    def save; end
    def save!; end
    def empty?; end
    def [](key); end
    def ttl=(value); end
  end
end
""",
        {
            "3": "Acme::Store::Cache::LIMIT",
            "4": "Cache#size",
            "6": "Cache.@items",
            "7": "Cache.open",
            "8": "save",
            "9": "Cache#save!",
            "10": "empty?",
            "11": "Cache#[]",
            "12": "ttl=",
            UNCHECKABLE: "entries",
            MISSING: "local open!",
        },
    ),
    "a.php": (
        """\
<?php
namespace Acme\\Store;
define('TTL', 60);
class Cache {
  const LIMIT = OTHER;
  private array $items = [];
  function __construct(private int $size, $plain) {
    $this->late = $local = 1; }
  #[Pure]
  function get() {}
}
""",
        {
            "3": "TTL",
            "5": "Cache::LIMIT",
            "6": "Cache::$items items",
            "7": "Cache::$size",
            "8": "Cache->late",
            "9-10": "\\Acme\\Store\\Cache::get()",
            MISSING: "OTHER plain local",
        },
    ),
    "a.scala": (
        """\
package acme
case class Cache(limit: Int) {
  val (low, high) = (1, 2)
  def get[T](key: T) = { val local = 1 }
  def +:(other: Cache): Cache
}
enum Mode { case Fast, Slow }
""",
        {"2": "limit", "3": "high", "4": "acme.Cache.get", "5": "Cache.+:", "7": "Mode.Slow", MISSING: "local key"},
    ),
    "a.sol": (
        """\
contract Pool {
  mapping(address => uint) public shares;
  struct Loan { uint owed; }
  enum Mode { Open }
  event Paid(uint amount);
  modifier onlyOwner() { _; }
  constructor() {}
  receive() external payable {}
  fallback() external {}
  function repay(uint amount) external {
    uint local = 1;
  }
}
""",
        {
            "2": "shares",
            "3": "Loan.owed",
            "4": "Mode.Open",
            "5": "Paid",
            "6": "onlyOwner",
            "7": "Pool.constructor",
            "8": "receive",
            "9": "fallback",
            "10-12": "Pool.repay(uint)",
            MISSING: "local amount",
        },
    ),
    "a.sh": (
        """\
export HOME_DIR=/srv
cache::start-up() {
  local inner=1
  PID=2
  cat <<END
fake() { :; }
END
}
ONCE=1 run
read -r ANSWER
""",
        {
            "1": "HOME_DIR $HOME_DIR",
            "2-8": "cache::start-up",
            "4": "PID",
            UNCHECKABLE: "ANSWER",
            MISSING: "inner fake ONCE",
        },
    ),
}


def result(path, source, name):
    found = find_named(Citation("SRC-1", path, symbol=name), source, "the pin")
    if isinstance(found, Symbol):
        return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in found.ranges)
    return found.code


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("path", FILES)
def test_what_each_name_gives(path, ending):
    text, results = FILES[path]
    source = SourceText(text.replace("\n", ending).encode())
    expected = {name: each for each, names in results.items() for name in names.split()}
    assert {name: result(path, source, name) for name in expected} == expected


HARD_PLACES = [
    ("a.cpp", "namespace a {\nclass B {\npublic:\nvoid f() { go(); }\n};\n}\n", "a.B.f"),
    ("a.cpp", 'auto s = R"x(")\nvoid f() { go(); }\n)x";\n', None),
    ("a.c", "#if A\nint f() {\n#else\nint g() {\n#endif\n  go();\n}\n", None),
    ("a.c", "TEST(cache, evicts) {\n  go();\n}\n", None),
    ("a.rb", "class A\ndef f\ngo()\nend\nend\n", "A.f"),
    ("a.sh", "f() {\ncat <<END\n}\ng() { go(); }\nEND\n}\n", "f"),
    ("a.rs", 'fn f() {\nr###"}\nfn g() { go(); }\n"###;\n}\n', "f"),
    ("a.py", "class A:\n    def __init__(self):\n        self.a = go()\n", "A.__init__"),
    ("a.py", 'def f():\n    return f"{a["]"]}"\ndef g():\n    go()\n', "g"),
    ("a.js", "class A {\nf() { go(); }\n}\n", "A.f"),
    ("a.jsx", "function f() {\nconst a = <p>:)</p>;\nfunction g() { go(); }\nstop();\n}\n", "f.g"),
    ("a.ts", "namespace A {\nconst b = /}/;\nfunction g() { go(); }\nstop();\n}\n", "A.g"),
]


@pytest.mark.parametrize(("path", "text", "name"), HARD_PLACES, ids=range(len(HARD_PLACES)))
def test_a_caption_names_what_the_parse_of_the_whole_file_does(path, text, name):
    source = SourceText(text.encode())
    [place] = source.find("go()")
    [(start, end)] = place.positions()
    assert (enclosing_definition(path, source, place), outline_of(path, source).around(start, end)) == (name, name)
