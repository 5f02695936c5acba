C, R, O = "EPI-CLM-fresh", "RT-RTE-evict", "RT-OBJ-entry"  # noqa: E741


def diff(repo, *arguments):
    return repo.run("diff", *(arguments or ["main"]), "--format", "json").json


def gist(found):
    kinds = {each["id"]: sorted({change["kind"] for change in each["changes"]}) for each in found["changed"]}
    parts = {key: found[key] for key in ("added", "removed", "moved", "affected_claims")} | {"changed": kinds}
    return {key: value for key, value in parts.items() if value}


def changes(found):
    """The owner and the kind of each change in a whole diff."""
    owners = [*(owner for each in found["analyses"] for owner in each["changed"] + each["reports"]), *found["pages"]]
    return [(owner.get("id") or owner["file"], change["kind"]) for owner in owners for change in owner["changes"]]


def risks(found):
    return [(risk["kind"], risk["record"]) for risk in found["risks"]]


def replace_all(folder, replacements):
    for file in folder.rglob("*.md"):
        text = file.read_text(encoding="utf-8")
        for old, new in replacements.items():
            text = text.replace(old, new)
        file.write_text(text, encoding="utf-8")


def rename(old, new):
    """By search and replace, as a user would."""
    return lambda repo: replace_all(repo.root / "records", {old: new, old.lower(): new.lower()})
