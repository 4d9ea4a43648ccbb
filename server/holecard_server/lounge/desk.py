"""What players ask of the lounge."""

from holecard_protocol import requests as r
from holecard_protocol.replies import Ok, Reply
from holecard_server.actor.context import Context
from holecard_server.lounge.chat import LobbyChat
from holecard_server.lounge.people import Whereabouts
from holecard_server.net.connection import Sent


class Lounge:
    REQUESTS = (r.ListPeople, r.HearLobby, r.SayInLobby)

    def __init__(self, context: Context) -> None:
        self.people = Whereabouts(context)
        self.chat = LobbyChat(context)

    async def serve(self, sent: Sent) -> Reply:
        match sent.request:
            case r.ListPeople() as request:
                return await self.people.page(request)
            case r.HearLobby(wanted):
                self.chat.hear(sent.connection, wanted)
            case r.SayInLobby(text):
                self.chat.say(sent.connection, text)
        return Ok(id=sent.request_id)
