"""OpenClaw's hooks, through the plugin in hooks.js. None can instruct the summariser."""

import json

from compactwatch.agents.dialect import Role, ShimDialect

ACCESS = "plugins.entries.compactwatch.hooks.allowConversationAccess"
_PACKAGE = {"name": "compactwatch", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_MANIFEST = {
    "id": "compactwatch",
    "activation": {"onStartup": True},
    "contracts": {"agentToolResultMiddleware": ["openclaw"]},
    "configSchema": {"type": "object"},
}


class OpenClawDialect(ShimDialect):
    name = "openclaw"
    events = {"call": Role.CALL, "failure": Role.RESULT, "request": Role.SYSTEM_PROMPT}
    after_install = (
        f"Run `openclaw plugins enable compactwatch` and `openclaw config set {ACCESS} true`, "
        "and restart the gateway."
    )
    settings_file = "extensions/compactwatch/index.js"
    timeout = 590  # the gateway gives a hook ten minutes at most

    def own_files(self, command: str) -> dict[str, str]:
        beside = {"package.json": _PACKAGE, "openclaw.plugin.json": _MANIFEST}
        return super().own_files(command) | {name: json.dumps(each) + "\n" for name, each in beside.items()}


DIALECT = OpenClawDialect()
