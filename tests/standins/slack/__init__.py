"""A loopback Slack: the Web API and Socket Mode."""

from tests.standins.slack.workspace import SlackStandIn

__all__ = ["SlackStandIn"]
