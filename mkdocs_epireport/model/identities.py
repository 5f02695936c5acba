"""The identities of sources: when two are the same, and which may be fetched."""

import re
from collections.abc import Iterable
from typing import TypeAlias
from urllib.parse import unquote

from mkdocs_epireport.model.forges import FORGES

OWN_REPOSITORY = "."

# The value of `fetch` or `show_source`: all sources, none, or those under some hosts, owners and identities.
Sources: TypeAlias = bool | tuple[str, ...]

_HTTPS = re.compile(r"https://([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?(?::\d{1,5})?)((?:/[\w.~%+-]+)+)/?", re.IGNORECASE)
_URL = re.compile(r"(\w+://[^/]*)(.*)", re.DOTALL)
_CASELESS_HOSTS = {f"https://{forge.host}" for forge in FORGES.values() if forge.ignores_case}


def web_address(identity: str) -> str:
    """Return an identity without a final slash or `.git`."""
    return re.sub(r"\.git$", "", identity.strip().rstrip("/"), flags=re.IGNORECASE)


def identity_key(identity: str) -> str:
    """Normalise an identity, so that two spellings of one repository are equal."""
    address = web_address(identity)
    found = _URL.fullmatch(address)
    if found is None:
        return address
    host = found[1].lower().replace("://www.github.com", "://github.com")
    return host + (found[2].lower() if host in _CASELESS_HOSTS else found[2])


def is_plain_https(identity: str) -> bool:
    """Tell whether an identity is an https URL with nothing in it but a host and a path.

    User info, a query, a control character and a dot segment are refused, written out or percent-encoded.
    """
    found = _HTTPS.fullmatch(identity)
    if found is None:
        return False
    segments = [unquote(segment) for segment in found[2].split("/")[1:]]
    return not any(segment in (".", "..") or re.search(r"[/\\%?#\x00-\x1f\x7f]", segment) for segment in segments)


def is_under(identity: str, prefixes: Iterable[str]) -> bool:
    """Tell whether an identity starts with one of the prefixes, such as `github.com/acme`, in whole segments."""
    key = identity_key(identity)
    return any(key == identity_key(prefix) or f"{key}/".startswith(f"{_url_key(prefix)}/") for prefix in prefixes)


def is_among(identity: str, sources: Sources) -> bool:
    """Tell whether a value of `fetch` or `show_source` covers an identity."""
    return sources if isinstance(sources, bool) else is_under(identity, sources)


def common_sources(one: Sources, other: Sources) -> Sources:
    """Return the sources that two values of `fetch` or `show_source` both cover."""
    if isinstance(one, bool):
        return other if one else False
    if isinstance(other, bool):
        return one if other else False
    shared = [entry for entry in one if entry in other or is_under(_url_key(entry), other)]
    shared += [entry for entry in other if is_under(_url_key(entry), one)]
    return tuple(dict.fromkeys(shared))


def host_of(address: str) -> str:
    """Return the host and port of an identity, or of a prefix such as `github.com/acme`."""
    return _url_key(address).split("/")[2]


def _url_key(prefix: str) -> str:
    return identity_key(prefix if "://" in prefix else f"https://{prefix}")
