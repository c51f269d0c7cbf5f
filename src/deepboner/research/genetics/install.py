"""Installing another HPO release. It becomes the current one only once it has been read in full."""

import asyncio
import shutil
import tempfile
from pathlib import Path

import httpx

from deepboner.research.genetics.ontology import Ontology
from deepboner.research.genetics.profiles import Profiles
from deepboner.research.genetics.release import (
    DISEASES_FILE,
    FILES,
    ReleaseError,
    release_at,
    write_atomically,
)

MAX_FILE_SIZE = 500_000_000


async def download_release(url: str, home: Path, client: httpx.AsyncClient) -> str:
    """`url` is the folder that holds the release's files. Returns the version."""
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            await _download(f"{url.rstrip('/')}/{name}", Path(folder) / name, client)
        return await asyncio.to_thread(install_release, Path(folder), home)


def install_release(folder: Path, home: Path) -> str:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise ReleaseError(f"The folder lacks {' and '.join(missing)}.")
    try:
        for name in FILES:
            _require_whole(folder / name)
        release = release_at(folder, home)
        ontology = Ontology(release)
        _require_same_release(folder / DISEASES_FILE, ontology)
        Profiles(ontology)
        place = home / "hpo" / "releases" / f"{ontology.version}-{release.indexes.name}"
        if not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=place.parent) as scratch:
                draft = Path(scratch) / "release"
                draft.mkdir()
                for name in FILES:
                    shutil.copyfile(folder / name, draft / name)
                draft.replace(place)
        write_atomically(home / "hpo" / "current", place.name.encode())
    except OSError as error:
        raise ReleaseError(f"The release could not be installed: {error}.") from error
    return ontology.version


def reset_release(home: Path) -> None:
    """Go back to the bundled release. Installed files stay, since a running bot may still read them."""
    (home / "hpo" / "current").unlink(missing_ok=True)


async def _download(url: str, path: Path, client: httpx.AsyncClient) -> None:
    try:
        async with client.stream("GET", url, follow_redirects=True, timeout=60) as response:
            if not response.is_success:
                raise ReleaseError(f"The server answered {response.status_code} for {path.name}.")
            with path.open("wb") as file:
                async for chunk in response.aiter_bytes():
                    file.write(chunk)
                    if file.tell() > MAX_FILE_SIZE:
                        raise ReleaseError(f"{path.name} is over {MAX_FILE_SIZE // 10**6} MB.")
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise ReleaseError(
            f"{path.name} could not be downloaded ({type(error).__name__}). "
            "Check DEEPBONER_HPO_URL, or download the files yourself and give their folder."
        ) from error


def _require_whole(path: Path) -> None:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1))
        if file.read() != b"\n":
            raise ReleaseError(f"{path.name} is empty or cut short.")


def _require_same_release(diseases: Path, ontology: Ontology) -> None:
    """Annotations that are newer than the ontology would lose their new terms without a word."""
    with diseases.open(encoding="utf-8-sig", errors="replace") as file:
        stated = next((line for _, line in zip(range(10), file, strict=False) if "hpo-version" in line), None)
    if stated and ontology.version not in stated:
        raise ReleaseError(f"{diseases.name} was not made for the ontology of {ontology.version}.")
