"""Whether a saved result was made from these very files, and with these libraries."""

from fairdash.audit import RESULT_FORMAT, Audit
from fairdash.formatting import plural


def compare_files(saved: Audit, fresh: Audit) -> tuple[bool, list[str]]:
    before, now = saved.input, fresh.input
    same = not (before.sha256 and now.sha256) or before.sha256 == now.sha256
    if not (before.sha256 and now.sha256):
        sentences = ["The file's SHA-256 cannot be compared, because a table in memory was audited in place of a file."]
    elif same:
        named = "" if before.name == now.name else f", though the result calls it “{before.name}”"
        sentences = [f"The file is the same (SHA-256 {now.sha256}){named}."]
    else:
        sentences = [
            f"The file differs: the result was made from “{before.name}” ({plural(before.rows, 'row')}, SHA-256 "
            f"{before.sha256}), and this is “{now.name}” ({plural(now.rows, 'row')}, SHA-256 {now.sha256})."
        ]
    used = {file.name: file for file in before.further_files}
    for name, file in {**used, **{file.name: file for file in now.further_files}}.items():
        if name in used and used[name] == file and file in now.further_files:
            sentences.append(f"“{name}” is the same (SHA-256 {file.sha256}).")
        else:
            was, is_now = (
                f"{one.use}, {plural(one.rows, 'row')}, SHA-256 {one.sha256}" if one else "not used"
                for one in (used.get(name), file if file in now.further_files else None)
            )
            same = False
            sentences.append(f"“{name}” differs: it was {was}, and is {is_now}.")
    if before.system_sha256 and now.system_sha256 and before.system_sha256 != now.system_sha256:
        changed = f"The model or probe file differs: SHA-256 was {before.system_sha256} and is {now.system_sha256}."
        return False, [*sentences, changed]
    if (before.system, before.system_sha256) != (now.system, now.system_sha256):
        was, is_now = (
            f"{one.system} (SHA-256 {one.system_sha256 or 'not known'})" if one.system else "none"
            for one in (before, now)
        )
        sentences.append(f"The result names the system tested as {was}, and here it is {is_now}.")
    return same, sentences


def compare_versions(saved: Audit, fresh: Audit) -> str:
    changes = [
        f"{name} was {saved.versions.get(name, 'not used')} and is {fresh.versions.get(name, 'not used')}"
        for name in {**saved.versions, **fresh.versions}
        if saved.versions.get(name) != fresh.versions.get(name)
    ]
    earlier = f"The result has format {saved.format}, of an earlier release. " if saved.format < RESULT_FORMAT else ""
    return earlier + (
        f"Library versions differ: {'; '.join(changes)}." if changes else "The library versions are the same."
    )
