import platformdirs
import pytest

from ccsm_tui.store.paths import Paths


@pytest.mark.parametrize("value", [None, "", "/elsewhere"])
def test_the_folders_are_those_of_platformdirs(monkeypatch, value):
    for kind in ("CONFIG", "DATA", "CACHE") if value is not None else ():
        monkeypatch.setenv(f"XDG_{kind}_HOME", value and f"{value}/{kind}")
    paths, wanted = Paths(), platformdirs.PlatformDirs("ccsm", appauthor=False)
    assert (paths.config, paths.data, paths.cache) == (
        wanted.user_config_dir,
        wanted.user_data_dir,
        wanted.user_cache_dir,
    )
