"""Asks TDLib whether our Telegram HTML means the text and entities that come with it.

Usage: tdlib.py LIBTDJSON CHATFLUME. The parser runs without a client, so nothing is contacted.
"""

import ctypes
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

SAMPLES = ["tests/render/sample.md", "drivers/cli/src/demo/reply.md"]
# How many replies are also streamed, and in deltas of how many characters. Each delta gets a frame.
STREAMED = 60
DELTA = 7
KINDS = {
    "Bold": "bold",
    "Italic": "italic",
    "Strikethrough": "strikethrough",
    "Code": "code",
    "Pre": "pre",
    "PreCode": "pre",
    "TextUrl": "text_link",
    "BlockQuote": "blockquote",
}


def load(library: str) -> Callable[[Json], Json]:
    execute = ctypes.CDLL(library).td_execute
    execute.argtypes, execute.restype = [ctypes.c_char_p], ctypes.c_char_p
    return lambda request: json.loads(execute(json.dumps(request).encode()))


def replies() -> list[str]:
    if corpus := os.environ.get("CHATFLUME_CORPUS"):
        with open(corpus, encoding="utf-8") as lines:
            return [json.loads(line)["text"] for line in lines if line.strip()]
    return [Path(sample).read_text(encoding="utf-8") for sample in SAMPLES]


def start(*command: str) -> Callable[[Json], Json]:
    """Starts a command that answers each line of JSON with one. It ends when this script does."""
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(line: Json) -> Json:
        assert child.stdin and child.stdout
        child.stdin.write(json.dumps(line).encode() + b"\n")
        child.stdin.flush()
        return json.loads(child.stdout.readline())

    return ask


def frames(ask: Callable[[Json], Json], reply: str) -> Iterator[Json]:
    """The rendered form of every send and edit of a preview turn."""
    settings = {"profile": {"dialect": "telegram_html"}}
    events: list[Json] = [
        {"type": "start", "channel": "telegram", "render": True, "settings": settings},
        *({"type": "text_delta", "text": reply[at : at + DELTA]} for at in range(0, len(reply), DELTA)),
        {"type": "finish"},
    ]
    events.reverse()
    # Slower than the pause between frames, and faster than an outcome is given up for lost.
    for now in range(0, sys.maxsize, 1100):
        for action in ask({"at": now, **(events.pop() if events else {"type": "tick"})})["actions"]:
            if action["type"] == "done":
                assert action["report"]["delivered"], action
                return
            if "rendered" in action:
                yield action["rendered"]
            if "op" in action:
                message = action.get("message", str(action["op"]))
                events.append({"type": "outcome", "op": action["op"], "result": "ok", "message": message})


def entity(kind: str, place: Json, details: Json) -> tuple[object, ...]:
    # TDLib writes a host in lower case, and an empty path as a slash.
    url = urlsplit(details.get("url", ""))
    address = url._replace(netloc=url.netloc.lower(), path=url.path or "/")
    return place["offset"], place["length"], kind, details.get("language", ""), address


def fault(tdlib: Callable[[Json], Json], rendered: Json) -> str | None:
    mode = {"@type": "textParseModeHTML"}
    parsed = tdlib({"@type": "parseTextEntities", "text": rendered["html"], "parse_mode": mode})
    if parsed["@type"] == "error":
        return f"refused: {parsed['message']}"
    if parsed["text"] != rendered["text"]:
        return f"another text: {parsed['text']!r}"
    ours = {entity(one["type"], one, one) for one in rendered.get("entities", [])}
    theirs = {
        entity(KINDS[one["type"]["@type"].removeprefix("textEntityType")], one, one["type"])
        for one in parsed["entities"]
    }
    return None if ours == theirs else f"ours {ours - theirs}, TDLib's {theirs - ours}"


def main(library: str, chatflume: str) -> int:
    tdlib = load(library)
    tdlib({"@type": "setLogVerbosityLevel", "new_verbosity_level": 0})
    split = start(chatflume, *"split --jsonl --channel telegram --render --dialect telegram_html".split())
    run = start(chatflume, "run")
    texts = replies()
    sample = texts[:: max(1, len(texts) // STREAMED)]
    passed = failed = 0
    for name, messages in [
        ("messages", (one for text in texts for one in split({"text": text})["rendered"])),
        ("frames", (one for text in sample for one in frames(run, text))),
    ]:
        before = passed + failed
        for rendered in messages:
            if found := fault(tdlib, rendered):
                print(f"{found}\n  in {rendered['html']!r}")
                failed += 1
            else:
                passed += 1
        print(f"{passed + failed - before} {name}")
    print(f"tdlib: {passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
