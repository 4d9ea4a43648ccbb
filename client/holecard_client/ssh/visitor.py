"""One visitor's console, from signing in to the last line."""

import asyncio
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from holecard_client import Client, HolecardError, Refused
from holecard_client.console import commands
from holecard_client.console.commands.anywhere import about_code
from holecard_client.console.controller import Controller, Launch
from holecard_client.console.displays.stdio import Printer
from holecard_client.console.startup.runner import Runner
from holecard_client.console.startup.sign_in import Login
from holecard_client.console.startup.signals import Stopper
from holecard_client.ssh.channel import report, report_fault
from holecard_client.ssh.context import Context, origin_of
from holecard_client.ssh.odds import VisitorAdvisor
from holecard_client.ssh.records import VisitorFiles
from holecard_client.ssh.terminal import RemoteTerminal
from holecard_client.ssh.visitor_client import OWN_SERVER, VisitorClient
from holecard_common.commands import INTERRUPTED
from holecard_common.guest_codes import read_guest_code
from holecard_common.ssh import LimitMet, Voucher
from holecard_protocol.text import clean, name_key

_NOT_KEPT = "The server has no room to keep your record of this visit."


class Visitor:
    def __init__(
        self,
        context: Context,
        terminal: RemoteTerminal,
        address: str,
        user: str,
        key: bytes | None,
        signed_in: Callable[[], None],
    ) -> None:
        self._context = context
        self._terminal = terminal
        # The invitation's line has the user play, or play+PASSPHRASE. Any other user is a name.
        word, _, passphrase = user.partition("+")
        self._name, self._password = ("", passphrase) if word.lower() == "play" else (user, "")
        self._guest_code = read_guest_code(self._name)  # which is typed in place of a name
        if self._guest_code:
            self._name = ""
        self._is_guest = key is None
        self._visitor = Voucher(address, key or b"", 0)
        self._signed_in = signed_in
        self._tries_left = context.limits.ssh_sign_in_tries
        self._folder: Path | None = None
        advisor = VisitorAdvisor(context.calculator, origin_of(address))
        self._launch = Launch("over ssh", remote=True, over_ssh=True, advisor=advisor)
        self._client: Client | None = None
        self._stopper: Stopper | None = None
        self._stopped_for: str | None = None

    async def run(self, code: str | None) -> int:
        """Returns the exit status for the visitor's ssh."""
        printer = Printer(self._terminal)
        status = 1
        try:
            if self._stopped_for is None:
                await self._play(code)
                status = 0
        except HolecardError as error:
            printer.print(clean(str(error)))
        except (EOFError, asyncio.CancelledError):
            printer.keep_line()
            status = INTERRUPTED
        except Exception as error:
            report_fault(error)
            printer.print("The console met a fault. To come back, type your ssh line again.")
        finally:
            self._stopper = None
            if self._client:  # it is still open if the visit was cut off while signing in
                await self._client.close()
            if self._folder:
                self._context.records.close(self._folder)
        if self._stopped_for is None:
            return status
        printer.print(self._stopped_for)
        return 1

    def stop(self, why: str) -> None:
        """End the console as a drop would, so that any seat is held."""
        if self._stopped_for is None:
            self._stopped_for = why
            if self._stopper:
                self._stopper.stop(leave=False)

    async def _play(self, code: str | None) -> None:
        async def join(controller: Controller) -> None:
            await commands.join(controller, code or "")

        self._stopper = Stopper()
        if not self._is_guest:
            self._folder = self._context.records.open(self._visitor.key, self._context.limits)
        files = VisitorFiles(self._folder, self._context.limits.ssh_record_bytes)
        login = Login(OWN_SERVER, self._name, known_as=None, new_client=self._new_client)
        login.password = self._password or None
        login.token = self._guest_code
        login.is_guest = self._is_guest
        runner = Runner(login, self._launch, files, self._terminal.mode(), self._stopper)
        await runner.run(join if code else None)

    def _new_client(self, *arguments: Any, **options: Any) -> Client:
        if self._tries_left < 0:  # the first try is the door's own, with nothing typed
            report(LimitMet("ssh_sign_in_tries"))
            raise Refused("over_limit", "That is too many tries.", "ssh_sign_in_tries")
        self._tries_left -= 1
        new = functools.partial(VisitorClient, self._context, self._visitor, self._welcomed)
        self._client = new(*arguments, **options)
        return self._client

    def _welcomed(self, client: Client) -> None:
        self._signed_in()
        notices = self._launch.warnings
        if self._is_guest:
            if not self._terminal.mode().plain:  # there it outlasts the full screen, and a drop
                Printer(self._terminal).print(about_code(client))
            notices[:] = [f"You are a guest. {about_code(client)} /code shows it again."]
            return
        if self._name and name_key(client.name) != name_key(self._name):
            notices.append(f"Your ssh key holds the name {clean(client.name)}.")
        if self._context.setup.records and not self._folder:
            report(LimitMet("ssh_records_bytes"))
            notices.append(_NOT_KEPT)
