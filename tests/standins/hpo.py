"""A home folder whose HPO indexes outlive a test run, since building them takes seconds."""

import getpass
import hashlib
import tempfile
from functools import cache
from pathlib import Path

from deepboner.research import genetics


@cache
def hpo_home():
    """Named after the code that builds the indexes, so that no test reads a stale one."""
    package = Path(genetics.__file__).parent
    sources = [package / f"{name}.py" for name in ("ontology", "annotations", "profiles")]
    sources += sorted(path for path in (package / "text").rglob("*.*") if path.suffix != ".pyc")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    return Path(tempfile.gettempdir()) / f"deepboner-tests-{getpass.getuser()}" / digest


def share_indexes(home):
    """Let a test's own home use the lasting indexes."""
    indexes = hpo_home() / "hpo" / "indexes"
    indexes.mkdir(parents=True, exist_ok=True)
    (home / "hpo").mkdir(parents=True, exist_ok=True)
    (home / "hpo" / "indexes").symlink_to(indexes, target_is_directory=True)
    return home
