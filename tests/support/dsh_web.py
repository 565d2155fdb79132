"""The real dsh as a web server on loopback, reached through its API and through a chat bridge."""

import contextlib
import json
import os
import re
import signal
import subprocess
import urllib.request
import uuid
from pathlib import Path

from tests.support.hosts import dsh_command
from tests.support.sandbox import wait_for, write


class DshWeb:
    def __init__(self, sandbox, model, profile="web"):
        self.sandbox, self.model, self.profile = sandbox, model, profile
        self._inbox = sandbox.root / f"{profile}-inbox.json"
        self._turns = write(sandbox.root / f"{profile}-turns.txt", "")

    @contextlib.contextmanager
    def running(self):
        config = {"inbox": str(self._inbox), "turns": str(self._turns)}
        row = {"id": "chat", "name": str(Path(__file__).with_name("chat-bridge.mjs")), "config": config}
        command, env = dsh_command(self.sandbox.env, self.model.url, self.profile, [{"insert": [row]}])
        log = self.sandbox.root / f"{self.profile}-dsh.txt"
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            command += ["--no-open", "--port", "0"]
            process = subprocess.Popen(command, env=env, cwd=self.sandbox.project, start_new_session=True, **streams)
        try:
            address = wait_for(lambda: re.search(r"(http://127.0.0.1:\d+)\S*token\S+", log.read_text()), 60)
            self._origin = address[1]
            self._client = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
            self._client.open(address[0], timeout=30).close()
            yield self
        finally:
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(30)
            print(log.read_text())

    def call(self, method, **request):
        return self.invoke(method, request=request)

    def invoke(self, method, **arguments):
        message = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method}
        body = json.dumps(message | {"payload": {"args": arguments}}).encode()
        post = urllib.request.Request(f"{self._origin}/api/{method}", body, {"content-type": "application/json"})
        with self._client.open(post, timeout=30) as reply:
            result = json.load(reply)["result"]
        assert "value" in result, result
        return result["value"]

    def create(self, cwd=None, **more):
        return self.call("session/create", cwd=str(cwd or self.sandbox.project), **more)["sessionId"]

    def type(self, session, *script, zone="Asia/Shanghai", text="Hello."):
        """All that the model was told in the last request of this turn."""
        request = {"requestId": str(uuid.uuid4()), "sessionId": session, "mode": "queue"}
        request |= {"content": [{"type": "text", "text": text}], **({"clientTimeZone": zone} if zone else {})}
        return self._turn(session, script, lambda: self.call("session/prompt", **request))

    def relay(self, session, source, *script, text="Hello."):
        return self._turn(session, script, lambda: self.queue(session, source, text))

    def queue(self, session, source, text="Hello."):
        message = json.dumps({"session": session, "text": text, "source": source})
        write(self._inbox.with_suffix(".tmp"), message).replace(self._inbox)
        wait_for(lambda: not self._inbox.exists())

    def heard(self, session):
        return self.model.heard(max(at for at, one in enumerate(self.model.sessions) if one == session))

    def _turn(self, session, script, start):
        ended = self._turns.read_text().count(session)
        self.model.script_for, self.model.script = session, list(script)
        start()
        wait_for(lambda: self._turns.read_text().count(session) > ended, 60)
        return self.heard(session)
