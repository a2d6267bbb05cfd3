"""Send events of joint attention to the annotation app, as its pages do.

python send_labels.py LINK.json RECORDING EVENTS.json
"""

import json
import sys
from pathlib import Path
from urllib.parse import quote
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener
from uuid import uuid4


def send(link, recording, events):
    address, secret = link["link"].split("#key=")
    headers = {"X-Person": quote(link["person"]), "Content-Type": "application/json"}
    client = build_opener(HTTPCookieProcessor, ProxyHandler({}))

    def post(path, text):
        client.open(Request(address + path, text.encode(), headers)).close()

    post("session", secret)  # answers with a cookie
    for event in events:
        ids = {"id": uuid4().hex, "label": uuid4().hex, "base": None}
        post("api/edits", json.dumps(ids | {"kind": "joint-attention", "item": recording, "value": event}))
    print(f"Sent {len(events)} events.")


if __name__ == "__main__":
    link, recording, events = sys.argv[1:]
    send(json.loads(Path(link).read_text()), recording, json.loads(Path(events).read_text()))
