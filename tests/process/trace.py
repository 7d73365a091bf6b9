"""Checks the trace of the scenario known_work: trace.py FILE RANK DEVICE."""
import json
import sys

path, rank, device = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    events = json.load(file)["traceEvents"]

slices = [event for event in events if event["ph"] == "X" and event["cat"] != "compile"]
assert sorted(each["name"] for each in slices) == ["download"] + ["profiled"] * 5 + ["upload"], slices
assert all(event["pid"] == int(rank) for event in events)
assert all(each["ts"] > 0 and 0 <= each["dur"] < 60e6 for each in slices)

tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
used = {tracks[each["tid"]] for each in slices}
assert len(used) == 2 and all(name.startswith(device) for name in used), used

download = next(each["args"] for each in slices if each["name"] == "download")
assert download["file"].startswith('a "b"\\\n\t\x01 \xe9 ') and download["file"].endswith("%s.c"), download
assert download["line"] == 7 and download["bytes"] == 4000, download
