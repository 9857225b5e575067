"""Where Deepthink keeps things on this computer."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from deepthink.engine.files import expanded


@dataclass(frozen=True)
class Home:
    config: Path
    data: Path
    journal: Path
    cache: Path
    downloads: Path

    @classmethod
    def find(cls) -> "Home":
        """`DEEPTHINK_HOME` and `DEEPTHINK_CACHE` where they are set, else the system's usual folders."""
        system = platformdirs.PlatformDirs("deepthink", appauthor=False)
        cache = _folder_from("DEEPTHINK_CACHE") or system.user_cache_path
        if home := _folder_from("DEEPTHINK_HOME"):
            return cls(home, home, home / "journal", cache, home / "downloads")
        journal = system.user_documents_path / "Deepthink"
        downloads = system.user_downloads_path / "Deepthink"
        return cls(system.user_config_path, system.user_data_path, journal, cache, downloads)

    def journal_at(self, folder: str | None) -> Path:
        """Where the journal is, given the setting `journal.folder`."""
        return self.config / expanded(folder) if folder else self.journal

    @property
    def settings(self) -> Path:
        return self.config / "settings.toml"

    @property
    def database(self) -> Path:
        return self.data / "deepthink.db"

    @property
    def locks(self) -> Path:
        return self.data / "locks"

    @property
    def browser_profiles(self) -> Path:
        return self.data / "browser-profiles"

    @property
    def pages(self) -> Path:
        return self.data / "page-cache"

    @property
    def routines(self) -> Path:
        return self.data / "routines"


def _folder_from(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return expanded(value).absolute() if value else None
