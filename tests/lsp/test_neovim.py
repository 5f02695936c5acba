import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.recipes import manual, shell
from tests.support import write


@pytest.mark.skipif(not shutil.which("nvim"), reason="there is no nvim")
def test_the_set_up_in_the_manual_serves_a_session(acme, tmp_path):
    version = re.search(r"v(\d+)\.(\d+)", subprocess.check_output(["nvim", "--version"], text=True))
    new, old = re.findall(r"(?s)```lua\n(.*?)```", manual("editors.md"))
    write(tmp_path, {"init.lua": new if (int(version[1]), int(version[2])) >= (0, 11) else old})
    (acme.folder / "components").mkdir()  # which Neovim 0.7 would not make
    script = f"lua dofile({json.dumps(str(Path(__file__).with_name('neovim.lua')))})"
    command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", str(tmp_path / "init.lua"), "-c", script]
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
    run = shell(shlex.join(command), acme.root, **homes)
    seen = json.loads((acme.root / "seen.json").read_text(encoding="utf-8"))
    assert "error" not in seen, run.stderr
    assert seen["findings"] == ["RT-CMP-timer", "`src/Evict.py:11-12`"]
    assert "Cache entry" in seen["hover"]
    assert seen["definition"][0] == "    def put(self, key, value):"
    assert seen["definition"][1]
    model = acme.model()
    assert {"RT-CMP-timer", "RT-RTE-sweep"} <= {record["id"] for record in model["records"]}
    assert [quotation["status"] for quotation in model["quotations"]] == ["verified"] * 3
    assert [finding for finding in acme.findings() if finding["level"] == "error"] == []
