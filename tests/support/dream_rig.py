"""Dream in this process, reached through the socket's methods. A test runs the background work itself."""

import json
from concurrent.futures import ThreadPoolExecutor

from engramory_desktop.dream.outcomes import latest_runs
from engramory_desktop.dream.projects import project_path
from engramory_desktop.ipc.jsonrpc import answer
from engramory_desktop.service.agents.hook import answer_hook
from engramory_desktop.service.agents.socket_methods import public_methods
from engramory_desktop.service.dream.socket_methods import dream_methods
from engramory_desktop.service.facade import Service
from tests.support.dream_model import item
from tests.support.sandbox import tree

HERON = "Heron is our billing service."
OWNER, GUEST = ({"speaker": {"role": role}} for role in ("owner", "guest"))
EVIDENCE = [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": "said"}]


class Rig:
    def __init__(self, sandbox, model):
        self.sandbox, self.model = sandbox, model
        self.project = project_path(str(sandbox.project))
        self.background = ThreadPoolExecutor()
        self.configure()
        self.restart()
        self.open()

    def restart(self):
        self.service = Service(self.sandbox.env)
        self.dreaming = self.service.dreaming
        self.book = self.dreaming.storage
        self._methods = public_methods(self.service.requests) | dream_methods(
            self.service.requests.resolver, self.dreaming
        )

    def configure(self, provider=None, top=None, **dream):
        self.sandbox.configure(**top or {}, **self.model.settings(provider, **dream))

    def reply(self, method, session="s", **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"sessionId": session, **params}}
        return json.loads(answer(json.dumps(request).encode(), self._methods))

    def call(self, method, session="s", **params):
        reply = self.reply(method, session, **params)
        assert "error" not in reply, reply
        return reply["result"]

    def refusal(self, method, session="s", **params):
        code = self.reply(method, session, **params)["error"]["data"]["code"]
        assert code.startswith("MEMORY_")
        return code.removeprefix("MEMORY_")

    def hook(self, host, event, *variables, session="h", part=1, **payload):
        payload |= {"hook_event_name": event, "session_id": session, "cwd": str(self.sandbox.project)}
        return answer_hook(
            self.service.requests, [host, str(part), "", *variables], json.dumps(payload).encode()
        ).decode()

    def open(self, session="s", **params):
        self.call("session.open", session, **{"host": "dsh", "cwd": str(self.sandbox.project)} | params)

    def tell(self, *texts, session="s", **params):
        """One turn, not yet observed."""
        for text in texts:
            self.call("session.message", session, host="dsh", text=text, **params)
        self.call("session.turnEnd", session, host="dsh")

    def turn(self, *texts, items=None, session="s", **params):
        self.model.script += [] if items is None else [{"items": items}]
        self.tell(*texts, session=session, **params)
        self.dreaming.observe(session)
        return self.records(session)

    def learn(self):
        return self.turn(HERON, items=[item("Heron", HERON, seq=(self.cursor() or 0) + 1)])[0]

    def held(self, work, *arguments):
        """Starts it, and returns once the model has its request. Gives what lets it finish."""
        count = len(self.model.requests)
        self.model.hold()
        future = self.background.submit(work, *arguments)
        self.model.wait_for_request(count + 1)

        def finish(*, release=True):
            if release:
                self.model.release()
            return future.result(60)

        return finish

    def create(self, title="Heron", session="s", **more):
        given = {"kind": "project-fact", "title": title, "content": f"About {title}.", "evidence": EVIDENCE} | more
        return self.call("records.create", session, **given)

    def store(self, title="Heron", **more):
        """With the fields that the socket does not take."""
        given = {"kind": "project-fact", "title": title, "content": f"About {title}.", "evidence": EVIDENCE} | more
        return self.dreaming.ledger.create(self.project, given)

    def preview(self, reply):
        self.model.script.append(reply)
        return self.call("dream.preview")

    def records(self, session="s", **query):
        return self.call("records.list", session, **query)

    def recall(self, text=None, session="s"):
        return self.call("context.get", session, host="dsh", text=text)["recall"]

    def cursor(self, session="s"):
        return self.dreaming.inbox.cursor(session)

    def kept(self):
        return [text for (text,) in self.book.rows("SELECT text FROM messages ORDER BY seq")]

    def outcome(self):
        return latest_runs(self.book)[0].outcome

    def files_with(self, text):
        return [path.name for path, data in tree(self.sandbox.root).items() if text.encode() in data]


def at(thing):
    return {"id": thing["id"], "expectedRevision": thing["revision"]}
