"""The identities of sources: when two are the same, and which may be fetched."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

OWN_REPOSITORY = "."

_HTTPS = re.compile(r"https://([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?(?::\d{1,5})?)((?:/[\w.~%+-]+)+)/?", re.IGNORECASE)
_URL = re.compile(r"(\w+://[^/]*)(.*)", re.DOTALL)
_CASELESS_HOSTS = ("https://github.com", "https://gitlab.com", "https://codeberg.org", "https://bitbucket.org")


def web_address(identity: str) -> str:
    return re.sub(r"\.git$", "", identity.strip().rstrip("/"), flags=re.IGNORECASE)


def identity_key(identity: str) -> str:
    """Equal for two spellings of one repository."""
    address = web_address(identity)
    found = _URL.fullmatch(address)
    if found is None:
        return address
    host = found[1].lower().replace("://www.github.com", "://github.com")
    return host + (found[2].lower() if host in _CASELESS_HOSTS else found[2])


def is_plain_https(identity: str) -> bool:
    """No user info, query, control character or dot segment, written out or percent-encoded."""
    found = _HTTPS.fullmatch(identity)
    if found is None:
        return False
    segments = [unquote(segment) for segment in found[2].split("/")[1:]]
    return not any(segment in (".", "..") or re.search(r"[/\\%?#\x00-\x1f\x7f]", segment) for segment in segments)


def is_under(identity: str, prefixes: Iterable[str]) -> bool:
    """Whether a prefix such as `github.com/acme` has the identity's host and its first whole segments."""
    key = identity_key(identity) + "/"
    return any(key.startswith(identity_key(p if "://" in p else f"https://{p}") + "/") for p in prefixes)
