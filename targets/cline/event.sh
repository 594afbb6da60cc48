#!/bin/sh
# Runs the project's hooks for the event that this file is named after.
adapter="$(dirname "$0")/__ADAPTER__"
event=$(basename "$0")
node "$adapter" --dispatch __TOOL__ "$event" && exit
# Rules that cannot be checked must not let a call through.
[ "$event" = PreToolUse ] && [ -f "$(dirname "$adapter")/__TOOL__.rules.json" ] || exit 1
command -v node >/dev/null && cause="a file in .agents/agf is broken" || cause="node is not on the PATH"
echo "{\"cancel\":true,\"errorMessage\":\"The project's rules cannot be checked: $cause.\"}"
