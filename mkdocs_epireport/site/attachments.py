"""The files that are published beside the pages."""

import base64
import re

_ROOT_TAG = re.compile(rb"<svg\b[^>]{0,4000}>")
_SIZE = re.compile(rb"""\s(width|height|viewBox)\s*=\s*["']([\w\s.,%+-]{1,100})["']""")


def published(path: str, data: bytes, *, allow_html: bool) -> bytes:
    """An SVG is wrapped in another that shows it as an image, where no browser runs its scripts."""
    if allow_html or not path.lower().endswith(".svg"):
        return data
    root = _ROOT_TAG.search(data)
    size = dict(_SIZE.findall(root[0])) if root else {}
    if box := size.get(b"viewBox", b"").replace(b",", b" ").split()[2:]:
        size[b"viewBox"] = b" ".join([b"0", b"0", *box])
    attributes = b"".join(b' %s="%s"' % pair for pair in size.items())
    image = b'<image width="100%%" height="100%%" href="data:image/svg+xml;base64,%s"/>' % base64.b64encode(data)
    return b'<svg xmlns="http://www.w3.org/2000/svg"%s>%s</svg>\n' % (attributes, image)
