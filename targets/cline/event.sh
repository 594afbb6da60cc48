#!/bin/sh
# Runs the project's hooks for the event that this file is named after.
exec node "$(dirname "$0")/__ADAPTER__" --dispatch __TOOL__ "$(basename "$0")"
