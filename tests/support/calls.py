"""An agent's calls, made straight on a service in this process."""

from engramory_desktop.service.agents.socket_methods import public_methods


def ask(service, method, caller):
    params = {"host": caller.host, "cwd": caller.cwd, "env": dict(caller.env), "sessionId": caller.session_id}
    return public_methods(service.requests)[method](params)


def context_of(service, caller):
    """The text, and whether the host must pass it on."""
    reply = ask(service, "context.get", caller)
    return reply["text"], reply["required"]


def skill_of(service, caller):
    return ask(service, "skill.get", caller)


def check_call(service, caller, tool, arguments):
    return service.requests.check(service.requests.begin(caller), tool, arguments)


def first_delivery(service, caller):
    """What the first hook gives as a conversation starts."""
    requests = service.requests
    return requests.delivery().next_part(requests.begin(caller), lambda _: ("", []), part=1, limit=10_000, starts=True)
