import compileall
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import template_cache
from tests.git_server import GitServer
from tests.support import PROJECT, Acme, Site

CORPUS = Path(os.environ.get("EPIREPORT_CORPUS", PROJECT.parent / "shared/corpus"))
PHANTOM_CLONE = os.environ.get("EPIREPORT_PHANTOM_CLONE")
PHANTOM, MENTISDB = "ghostwright--phantom", "cloudllm-ai--mentisdb"
NO_BROWSER = "browser tests skipped: they need Chromium and axe-core (apt-get install chromium npm; make node-tools)"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart():
    # With PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the package again.
    compileall.compile_dir(PROJECT / "mkdocs_epireport", quiet=2)


@pytest.fixture(scope="session", autouse=True)
def _cached_templates(tmp_path_factory):
    os.environ[template_cache.FOLDER_VARIABLE] = str(tmp_path_factory.mktemp("templates"))
    template_cache.install()


@pytest.fixture(scope="session", autouse=True)
def _no_workers():
    # Under coverage each fork of this process writes a file. Commands in a process of their own still have workers.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mkdocs_epireport.runtime.workers.processors", lambda: 1)
        yield


@pytest.fixture(scope="session", autouse=True)
def _isolated_git():
    with pytest.MonkeyPatch.context() as patch:
        prefixes = ("GIT_", "GITHUB_", "CI_")  # the variables of a CI job would change the links of `diff`
        for name in [name for name in os.environ if name.startswith(prefixes) or name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("NO_MKDOCS_2_WARNING", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture
def acme(tmp_path):
    return Acme(tmp_path)


def corpus_site(root, *names):
    if not CORPUS.is_dir():
        pytest.skip("there is no corpus: name its folder in EPIREPORT_CORPUS")
    site = Site(root)
    for name in names:
        shutil.copytree(CORPUS / name, root / "records" / name, copy_function=shutil.copyfile)
        (root / "records" / name).chmod(0o755)
    if PHANTOM_CLONE:
        site.configure({"mirrors": {"https://github.com/ghostwright/phantom": PHANTOM_CLONE}})
    return site


def pytest_terminal_summary(terminalreporter):
    if any(NO_BROWSER in str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())):
        terminalreporter.write_line(NO_BROWSER)


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = GitServer(tmp_path)
    monkeypatch.setenv("GIT_SSL_CAINFO", str(server.certificate))
    yield server
    server.stop()
