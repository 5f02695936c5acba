"""The commands that edit, on a real analysis and on the real history of its source."""

import json
import re

import pytest
import yaml

from tests.conftest import PHANTOM, PHANTOM_CLONE, corpus_site
from tests.support import contents, git

pytestmark = pytest.mark.skipif(not PHANTOM_CLONE, reason="name a clone of Phantom in EPIREPORT_PHANTOM_CLONE")


@pytest.fixture
def phantom(tmp_path):
    return corpus_site(tmp_path, PHANTOM)


def files(site, *left_out):
    return {name: data for name, data in contents(site.root / "records" / PHANTOM).items() if name not in left_out}


def test_twenty_commits_back_sixty_back_and_home(phantom):
    before, model = files(phantom), phantom.model()
    pin = model["sources"][0]["revision"]
    phantom.run("repin", PHANTOM, "--to", f"{pin}~20")
    [drift] = phantom.run("drift", PHANTOM, "--to", f"{pin}~60", "--format", "json").json["analyses"]
    assert phantom.run("repin", PHANTOM, "--to", f"{pin}~60").status == 1

    then = phantom.model()
    assert then["sources"][0]["revision"] == git(PHANTOM_CLONE, "rev-parse", f"{pin}~60")
    assert [each["text"] for each in then["quotations"]] == [each["text"] for each in model["quotations"]]
    standing = {(each["file"], each["line"]) for each in drift["quotations"] if each["state"] in ("unchanged", "moved")}
    verified = {(each["file"], each["line"]) for each in then["quotations"] if each["status"] == "verified"}
    assert standing == verified and {each["status"] for each in then["quotations"]} == {"verified", "stale"}
    assert set(drift["affected_records"]) <= set(yaml.safe_load(files(phantom)["REREAD.yaml"]))
    assert "manifest-mismatch" not in phantom.codes()

    phantom.run("repin", PHANTOM, "--to", pin)
    assert files(phantom) == before


@pytest.mark.parametrize("old", ["MEM-RTE-vector-context", "RT-CLM-autonomous-worker"])
def test_a_rename_there_and_back(phantom, old):
    def described():
        text = json.dumps([phantom.model(), phantom.findings(notices=True)])
        text = text.replace(new, old).replace(new.lower(), old.lower())
        return re.sub(r'"(?:end_)?(?:line|column)": \d+|"formerly": \[.*?\]', "", text).split(", ")

    new = re.sub("-[a-z-]+$", "-renamed", old)
    before, description = files(phantom, "ARTIFACT.yaml"), described()
    assert phantom.run("rename", PHANTOM, old, new).status == 0
    assert described() == description
    assert b"".join(files(phantom).values()).lower().count(old.lower().encode()) == 1
    assert phantom.run("rename", PHANTOM, new, old).status == 0
    line = f"Formerly: {new}\n".encode()
    assert {name: data.replace(line, b"") for name, data in files(phantom, "ARTIFACT.yaml").items()} == before
