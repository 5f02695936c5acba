"""Read-only copies of the files of a source at its pin, for the editor to open."""

import re
import stat
import tempfile
from pathlib import Path

from mkdocs_epireport.evidence.matching import SourceText
from mkdocs_epireport.runtime.cache import digest

# What a file system may refuse, or take for a way out of its folder.
_UNSAFE = re.compile(r'[\\:*?"<>|\0-\x1f\ud800-\udfff]|^\.(?=git$)|[. ]$', re.IGNORECASE)
_NAME_LENGTH = 60  # of 255 bytes


class SourceCopies:
    """A temporary folder of copies, which is removed when the server ends."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="epireport-", ignore_cleanup_errors=True)
        self._root = Path(self._folder.name).resolve()

    def holds(self, file: Path) -> bool:
        return file.is_relative_to(self._root)

    def copy(self, pin: str, path: str, text: SourceText) -> Path:
        """Write a read-only copy of a file, at a path that shows its pin and its path in the source."""
        content = "".join(f"{line}\n" for line in text.lines)
        names = [f"{pin[:7]}-{digest(content)[:8]}", *path.split("/")]
        file = self._root.joinpath(*(_UNSAFE.sub("_", name[-_NAME_LENGTH:]) for name in names))
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode())
            file.chmod(stat.S_IRUSR)
        return file

    def remove(self) -> None:
        self._folder.cleanup()
