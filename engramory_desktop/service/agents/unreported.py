"""Judges a conversation while some of its bridge's reports have not arrived.

The bridge then sends `unreported` with each question: the session, the session that it came from, and the sources of
the messages that are missing. The recorded part still says whose character the conversation is. The missing part can
only close the memory, and never opens it.
"""

import contextlib

from engramory_desktop.audience.speakers import GUESTS, speaker_of
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.service.agents.calls import Caller, identifier
from engramory_desktop.service.agents.conversations import ROLE, is_bridged
from engramory_desktop.service.agents.requests import AgentRequests


def caller_despite_missing_reports(requests: AgentRequests, caller: Caller, missing: object) -> Caller:
    """Return the caller to answer for. It is stamped as a guest if the missing reports could close the memory."""
    fields = missing if isinstance(missing, dict) else {}
    session_id, forebear = identifier(fields.get("sessionId")), identifier(fields.get("from"))
    with contextlib.suppress(*UNUSABLE):  # The judgement below the socket fails in the same way, and closes the memory.
        if forebear and not (session_id and requests.databases.sessions().find(session_id)):
            session_id = forebear
    caller = caller._replace(session_id=session_id)
    call, sources = requests.resolver.resolve(caller), fields.get("sources")
    if not (call.settings.social or call.app_settings.is_social_anywhere):
        return caller
    if not call.settings.social and isinstance(sources, list):
        in_chat = caller.profile in call.settings.chat_profiles
        speakers = filter(None, (speaker_of(call.host, source) for source in sources))
        if not any(speaker.why in GUESTS or is_bridged(speaker, in_chat=in_chat) for speaker in speakers):
            return caller
    return caller._replace(env={**caller.env, ROLE: "guest"})
