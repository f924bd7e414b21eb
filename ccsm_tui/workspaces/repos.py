"""From what the user typed to the repositories to clone, each with a folder name of its own."""

import os
import re
from collections.abc import Sequence

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.settings import Repo
from ccsm_tui.workspaces.git import without_credentials
from ccsm_tui.workspaces.layout import is_checkout, root_of

MOST_REPOS = 50


def resolve(given: Sequence[str], saved: Sequence[Repo], cwd: str) -> list[Repo]:
    if len(given) > MOST_REPOS:
        raise CcsmError(f"a workspace can have at most {MOST_REPOS} repos")
    by_name: dict[str, Repo] = {}
    for repo in (_one(text.strip(), saved, cwd) for text in given):
        if (other := by_name.setdefault(repo.name.casefold(), repo)).url != repo.url:
            both = without_credentials(f"{other.url} and {repo.url}")
            raise CcsmError(
                f"{both} would both be cloned as {repo.name!r}; save one under another name in the settings"
            )
    return list(by_name.values())


def _one(text: str, saved: Sequence[Repo], cwd: str) -> Repo:
    known = next((repo for repo in saved if repo.name.casefold() == text.casefold()), None)
    url = known.url if known else text
    if not url or url.startswith("-") or not url.isprintable():
        raise CcsmError(f"{url!r} is not a URL, a path or a saved repo")
    if os.path.exists(path := os.path.join(cwd, os.path.expanduser(url))):
        url = _repository_around(os.path.realpath(path))
    elif not re.search(r"[:/\\]", url):
        choices = f"; the saved ones are {', '.join(repo.name for repo in saved)}" if saved else ""
        raise CcsmError(f"no saved repo or folder is called {url!r}{choices}")
    try:
        return Repo(url, known.name if known else "")
    except ValueError as error:
        raise CcsmError(str(error)) from error


def _repository_around(path: str) -> str:
    """For `--repo .` in a subfolder. A bundle or a bare repository stands for itself."""
    root, is_plain = root_of(path), os.path.isdir(path) and not os.path.exists(os.path.join(path, "HEAD"))
    return str(root) if is_plain and root and is_checkout(root) else path


def address(url: str) -> str:
    """The same for every spelling of one repository's URL."""
    url = re.sub(r"(?:[/\\]?\.git)?[/\\]*$", "", url.removeprefix("file://"))
    if os.path.isabs(url):
        return url
    return re.sub(r"^(?:[\w+]+://)?(?:[^/@]+@)?([^/:]+)(?::\d+/|[:/]+)", r"\1/", url).lower()
