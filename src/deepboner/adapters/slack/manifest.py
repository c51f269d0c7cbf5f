"""The manifest from which each lab creates its own Slack app."""

import json
from importlib.resources import files


def manifest() -> str:
    return files(__package__).joinpath("manifest.json").read_text(encoding="utf-8")


def scopes() -> set[str]:
    return set(json.loads(manifest())["oauth_config"]["scopes"]["bot"])
