"""`init` in a site that has a configuration."""

import pytest
import yaml

from tests.support import IDENTITY, commit, contents, epireport, git, write

NEW = "local:b: ../source"
ADVICE = "show_source: false  # true also publishes code that no record quotes: turn it on if every source is public"
FLOW = '{"local:b": "../source"}'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "site_name: A  # mine",
            f"site_name: A  # mine\nplugins:\n- search\n- epireport:\n    {ADVICE}\n    mirrors:\n      {NEW}",
        ),
        (
            "plugins:\n  - search  # first\nnav: []\n",
            f"plugins:\n  - search  # first\n  - epireport:\n      {ADVICE}\n      mirrors:\n        {NEW}\nnav: []\n",
        ),
        (
            "plugins:\n  - epireport  # ours\n  - search\n",
            f"plugins:\n  - epireport:  # ours\n      mirrors:\n        {NEW}\n  - search\n",
        ),
        ("plugins:\n- epireport:\n", f"plugins:\n- epireport:\n    mirrors:\n      {NEW}\n"),
        ("plugins: [search]\n", f'plugins: [search, {{"epireport": {{"show_source": false, "mirrors": {FLOW}}}}}]\n'),
        ("plugins: [epireport]\n", f'plugins: [{{"epireport": {{"mirrors": {FLOW}}}}}]\n'),
        ("plugins:\n  epireport: {mirrors: {}}\n", f"plugins:\n  epireport: {{mirrors: {FLOW}}}\n"),
        ("plugins:\n  epireport: ~\n", f'plugins:\n  epireport: {{"mirrors": {FLOW}}}\n'),
        (
            "\ufeffx: !ENV [A, é]\r\nplugins:\r\n  - epireport:\r\n      mirrors:\r\n        # Why.\r\n        local:a: ../a  # first\r\n\r\n      fetch: false\r\n",
            f"\ufeffx: !ENV [A, é]\r\nplugins:\r\n  - epireport:\r\n      mirrors:\r\n        # Why.\r\n        local:a: ../a  # first\r\n        {NEW}\r\n\r\n      fetch: false\r\n",
        ),
        (
            "plugins:\n  - group:\n      enabled: true\n      plugins:\n        - epireport:\n            fetch: false\n",
            f"plugins:\n  - group:\n      enabled: true\n      plugins:\n        - epireport:\n            fetch: false\n            mirrors:\n              {NEW}\n",
        ),
        (
            "x: &base\n  plugins:\n    - epireport:\n        fetch: false\n<<: *base\n",
            f"x: &base\n  plugins:\n    - epireport:\n        fetch: false\n        mirrors:\n          {NEW}\n<<: *base\n",
        ),
        (
            "x: &base\n  site_name: A\n<<: *base\n",
            f"x: &base\n  site_name: A\n<<: *base\nplugins:\n- search\n- epireport:\n    {ADVICE}\n    mirrors:\n      {NEW}\n",
        ),
        (
            "plugins:\n  - epireport:\n      <<: [{fetch: false}, {mirrors: {local:a: ../a}}]\n",
            f"plugins:\n  - epireport:\n      <<: [{{fetch: false}}, {{mirrors: {{local:a: ../a, {FLOW[1:]}}}]\n",
        ),
        (
            "x: &x {fetch: false}\nplugins:\n  - epireport:\n      <<: *x  # ours\n  - search\n",
            f"x: &x {{fetch: false}}\nplugins:\n  - epireport:\n      <<: *x  # ours\n      mirrors:\n        {NEW}\n  - search\n",
        ),
        (
            "x: &x\n  mirrors:\n    local:a: ../a\nplugins:\n  - epireport:\n      <<: [*x]\n",
            f"x: &x\n  mirrors:\n    local:a: ../a\n    {NEW}\nplugins:\n  - epireport:\n      <<: [*x]\n",
        ),
        (
            "plugins:\n  - <<: {epireport: {fetch: false}}\n",
            f'plugins:\n  - <<: {{epireport: {{fetch: false, "mirrors": {FLOW}}}}}\n',
        ),
    ],
)
def test_configure_adds_the_entry_and_keeps_the_rest(acme, tmp_path, before, after):
    site = tmp_path / "new"
    write(site, {"mkdocs.yml": before})
    assert epireport(site, "init", "b", "--repo", "../source", "--configure").status == 0
    assert (site / "mkdocs.yml").read_bytes().decode() == after
    assert epireport(site, "check", "--offline").status == 0


@pytest.mark.parametrize(
    "text",
    [
        "INHERIT: base.yml\n",
        "shared: &shared {fetch: false}\nplugins:\n  - epireport: *shared\n",
        "shared: &shared {epireport: {fetch: false}}\nplugins:\n  - *shared\n",
        "shared: &shared [search]\nplugins: *shared\n",
        "plugins:\n  - epireport:\n      mirrors: !ENV [MIRRORS, {}]\n",
    ],
)
def test_a_file_with_no_one_right_place_is_left_alone(acme, tmp_path, text):
    site = tmp_path / "new"
    write(site, {"mkdocs.yml": text, "base.yml": "plugins: [search]\n"})
    before = contents(site)
    run = epireport(site, "init", "b", "--repo", "../source", "--configure")
    assert (run.status, "by hand" in run.err, contents(site)) == (2, True, before)


def test_a_second_init_prints_just_its_entry_and_then_adds_it(acme):
    arguments = ("init", "b", "--repo", "../source")
    assert yaml.safe_load(acme.run(*arguments).out.partition("\n\n")[2]) == {"local:b": "../source"}
    assert f"+      {NEW}" in acme.run(*arguments, "--configure", "--dry-run").out
    assert acme.codes() == ["bad-pin"]
    assert acme.run(*arguments, "--configure").out == "Added local:b to mkdocs.yml\n"
    assert (acme.codes(), acme.run(*arguments, "--configure").out) == ([], "mkdocs.yml lacks nothing\n")


def test_a_local_name_that_means_another_clone_is_not_reused(acme, tmp_path):
    commit(tmp_path / "other", {"a": ""})
    acme.configure({"mirrors": acme.options["mirrors"] | {"local:b": "../source"}})
    acme.run("init", "b", "--repo", "../other", "--configure")
    assert ("identity: local:b-2\n" in (acme.root / "records/b/index.md").read_text(), acme.codes()) == (True, [])


def test_another_clone_of_a_mirrored_source_is_pointed_out(acme, tmp_path):
    commit(tmp_path / "other", {"a": ""})
    git(tmp_path / "other", "remote", "add", "origin", IDENTITY)
    assert "for this identity already" in acme.run("init", "b", "--repo", "../other").out


@pytest.mark.parametrize("name", ["epireport-legend", "Epireport-Assets/a", "index.json", "nul", "taken"])
def test_a_reserved_name_is_refused(acme, name):
    write(acme.root, {"docs/records/taken.md": "# Taken\n"})
    before = contents(acme.root)
    run = acme.run("init", name, "--repo", "../source")
    assert (run.status, "reserved" in run.err, contents(acme.root)) == (2, True, before)


def test_init_asks_no_server_when_it_is_offline(tmp_path):
    run = epireport(tmp_path, "init", "b", "--repo", "https://127.0.0.1:9/acme/cache", "--offline")
    assert (run.status, "--offline" in run.err, contents(tmp_path)) == (2, True, {})
