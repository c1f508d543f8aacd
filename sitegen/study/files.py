"""Writes that either happen whole or not at all."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from sitegen.errors import SitegenError


def replace_file(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def require_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SitegenError(f"{folder} already exists. Name a new or empty folder.")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Never writes over anything, and leaves nothing behind if it fails."""
    require_vacant(folder)
    existed = folder.exists()
    try:
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except BaseException:
        for top in {folder / Path(name).parts[0] for name in files} if existed else {folder}:
            if top.is_dir():
                shutil.rmtree(top)
            elif top.is_file():
                top.unlink()
        raise
