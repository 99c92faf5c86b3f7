"""Publishes a release to the Hugging Face Hub in one commit, and reads it back."""

import logging
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from sentiforge.artifacts import hub, layout
from sentiforge.artifacts.card import open_licence, read_card
from sentiforge.artifacts.card_edits import apply_choices, keep_edits
from sentiforge.artifacts.hub import Remote, State, explained
from sentiforge.artifacts.validation import validate
from sentiforge.artifacts.withholding import warn_of_leaks, withhold
from sentiforge.artifacts.writing import copy_release, write_release
from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.release import Progress, Release, no_progress
from sentiforge.records import Row

# `datasets` gives each row its own copy of the context, so batches stay small.
_ROWS_AT_ONCE = {"items": 16, "entries": 5_000}
_REMEDY = "Build the release again, or undo the edits to the top of its card"


def check_loads(folder: Path, release: Release) -> None:
    """Stream every config from a fresh cache, and count its rows."""
    configs = list(layout.row_schemas(release))
    _check_card(folder, configs)
    import datasets

    for config in configs:
        with tempfile.TemporaryDirectory(prefix="sentiforge-") as cache:
            size = _ROWS_AT_ONCE[config]
            try:
                rows = datasets.load_dataset(
                    str(folder),
                    config,
                    split="test",
                    streaming=True,
                    cache_dir=cache,
                    batch_size=size,
                )
                count = sum(batch.num_rows for batch in rows.with_format("arrow").iter(size))
            except Exception as error:  # `datasets` passes on those of everything beneath it
                raise DataError(
                    f"`datasets` cannot load the release's {config} ({error})", remedy=_REMEDY
                ) from error
        if count != (stated := release.manifest["counts"].get(config)):
            raise DataError(
                f"`datasets` loads {count} {config}, but the release has {stated}", remedy=_REMEDY
            )


def _check_card(folder: Path, configs: list[str]) -> None:
    """`datasets` follows the card's paths, even to other hosts, so they must be the release's."""
    expected = {name: [{"split": "test", "path": layout.data_file(name)}] for name in configs}
    try:
        listed = read_card(folder / layout.CARD).header["configs"]
        matches = {config["config_name"]: config["data_files"] for config in listed} == expected
    except (LookupError, TypeError):
        matches = False
    if not matches:
        raise DataError(
            "its YAML header does not list exactly the release's configs and data files",
            path=layout.CARD,
            remedy=_REMEDY,
        )


_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Publication:
    """What was published. `files` has sizes in bytes; `revision` is the one to load."""

    outcome: Literal["published", "unchanged", "proposed", "dry-run"]
    repository: str
    fingerprint: str
    files: dict[str, int]
    licences: list[str]
    public: bool
    url: str | None = None
    revision: str | None = None


def publish(
    release: str | Path | Release,
    repository: str,
    *,
    tag: str | None = None,
    public: bool = False,
    create_pr: bool = False,
    accept_source_terms: bool = False,
    withhold_answers: bool = False,
    reveal_answers: bool = False,
    contact: str | None = None,
    not_for_all_audiences: bool = False,
    dry_run: bool = False,
    progress: Progress = no_progress,
) -> Publication:
    """Validate a release and publish it as the Hub data set `repository`, `ORG/NAME`."""
    _check_names(repository, tag, create_pr)
    if withhold_answers and reveal_answers:
        raise UsageError(
            "--withhold-answers and --reveal-answers contradict each other", remedy="Pass one"
        )
    with tempfile.TemporaryDirectory(prefix="sentiforge-") as scratch:
        folder = Path(scratch) / "release"
        staged = _stage(release, folder, withhold_answers, progress)
        manifest = staged.manifest
        if isinstance(manifest.get("seed"), str) and not (_withheld(manifest) or reveal_answers):
            raise UsageError(
                "this release has a secret seed, and publishing it would reveal the seed and "
                "the answers",
                remedy="Pass --withhold-answers, or --reveal-answers to publish both",
            )
        apply_choices(folder, contact, not_for_all_audiences)
        warn_of_leaks(staged)
        files = {name: (folder / name).stat().st_size for name in layout.release_files(folder)}
        plan = Publication(
            "dry-run", repository, manifest["fingerprint"], files, _licences(manifest), public
        )
        needs_consent = bool(manifest["sources"]) and not (
            accept_source_terms or open_licence(manifest)
        )
        if public and needs_consent:
            if not dry_run:
                raise _terms_error(plan, "--public")
            _log.warning("publishing this in public will need --accept-source-terms.")
        progress("Loading with datasets", 0, 1)
        check_loads(folder, staged)
        progress("Loading with datasets", 1, 1)
        if dry_run:
            return plan
        with explained(repository), hub.quiet_bars():
            remote = Remote(repository, folder, list(files))
            state = remote.state() or remote.create(public=public)
            if state.public and needs_consent:
                raise _terms_error(plan, f"{repository} is public, so publishing there")
            _check_destination(repository, state, manifest)
            if public and not state.public:
                _log.warning("%s exists and stays private: change that on the Hub.", repository)
            return _send(remote, state, replace(plan, public=state.public), tag, create_pr)


def _check_names(repository: str, tag: str | None, create_pr: bool) -> None:
    if not hub.REPOSITORY.fullmatch(repository):
        raise UsageError(
            f"{repository!r} is not a Hub data set's name",
            remedy="Write ORG/NAME, in letters, digits, '-', '_' and '.'",
        )
    if tag is not None and (not hub.REVISION.fullmatch(tag) or "/" in tag or tag == "main"):
        raise UsageError(f"{tag!r} cannot be a tag", remedy="Choose a name such as v1.0")
    if tag and create_pr:
        raise UsageError(
            "--tag cannot go with --create-pr",
            remedy="Merge the pull request, then publish again with --tag",
        )


def _stage(
    release: str | Path | Release, folder: Path, withhold_answers: bool, progress: Progress
) -> Release:
    """Put exactly the files to send in `folder`."""
    if isinstance(release, Release):
        # Written afresh, since its rows may no longer be those at its path.
        return _rewrite(release, folder, withhold_answers, progress)
    source = hub.locate(release)
    valid = validate(source, progress=progress)
    if withhold_answers and not _withheld(valid.manifest):
        return _rewrite(replace(valid, path=source), folder, withhold_answers, progress)
    copy_release(source, folder)
    return valid


def _rewrite(release: Release, folder: Path, withhold_answers: bool, progress: Progress) -> Release:
    staged = write_release(withhold(release) if withhold_answers else release, folder, progress)
    keep_edits(release, staged, folder)
    return staged


def _withheld(manifest: Row) -> bool:
    return bool(manifest.get("withheld"))


def _licences(manifest: Row) -> list[str]:
    lines = (
        f"{s['repository']} (licence: {s['licence']}): {s['terms']}" for s in manifest["sources"]
    )
    return list(dict.fromkeys(lines))


def _terms_error(plan: Publication, action: str) -> UsageError:
    listed = "".join(f"\n  {line}" for line in plan.licences)
    return UsageError(
        f"{action} would make text from these sources public:{listed}\n"
        "If their terms allow it, pass --accept-source-terms; else use a private repository"
    )


def _check_destination(repository: str, state: State, manifest: Row) -> None:
    others = state.files - {".gitattributes"}
    held = sorted(name for name in others if not name.startswith(f"{layout.SUBMISSIONS}/"))
    if state.manifest is None and held:
        raise DataError(
            f"holds something other than a release ({', '.join(held[:5])}"
            f"{', and more' * (len(held) > 5)}), so nothing was overwritten",
            path=repository,
            remedy="Choose another name, or delete those files on the Hub",
        )
    if state.manifest and _withheld(manifest) and not _withheld(state.manifest):
        raise DataError(
            "holds a release with answers, which its history would keep",
            path=repository,
            remedy="Publish withheld answers to a new repository",
        )


def _send(
    remote: Remote, state: State, plan: Publication, tag: str | None, create_pr: bool
) -> Publication:
    # Checked before the commit, so that a taken tag leaves the repository as it was.
    tagged = tag is not None and remote.has_tag(tag)
    if remote.holds(state):
        done = replace(plan, outcome="unchanged", url=remote.url, revision=state.commit)
    else:
        commit, pull_request = remote.commit(state, plan.fingerprint, create_pr=create_pr)
        written = remote.state(commit)
        if not (written and remote.holds(written)):
            raise DataError(
                f"commit {commit} does not read back as this release",
                path=plan.repository,
                remedy="Publish again",
            )
        done = replace(
            plan,
            outcome="proposed" if pull_request else "published",
            url=pull_request or remote.url,
            revision=commit,
        )
    if tag and not tagged:
        remote.tag(tag, str(done.revision))
    return replace(done, revision=tag or done.revision)
