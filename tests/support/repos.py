"""Real git repositories to clone from and work in."""

import subprocess


def git(folder, *arguments):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid", "-c", "init.defaultBranch=main"]
    done = subprocess.run(["git", *identity, "-C", folder, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "work")


def repository(folder, files=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    commit(folder, {"app.py": "one = 1\ntwo = 2\n", ".gitignore": ".env\nbuild/\n"} | (files or {}))
    return folder
