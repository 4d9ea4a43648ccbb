// The rivals: two Colyseus rooms. Neither has a clock or pings, and neither saves anything.
// This listens on a free loopback port, and prints that port.
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Table } from "./blackjack.mjs";

const NEVER_MS = 2 ** 30;

class MoveRoom extends Room {
  onCreate({ seats }) {
    this.maxClients = seats;
    // A room ticks by default, even with nothing to patch, unless it has a simulation interval.
    this.setSimulationInterval(() => {}, NEVER_MS);
    this.patchRate = null;
  }
}

// It plays blackjack, and shows each move at once with a patch of Colyseus's own state.
class Game extends MoveRoom {
  onCreate(options) {
    super.onCreate(options);
    const table = new Table(options.seats);
    this.state = table.view;
    this.onMessage("move", (client, { decision, action }) => {
      if (decision !== table.view.moves + 1) return client.leave();
      table.move(action);
      this.broadcastPatch();
    });
  }
}

// It holds no game, and only passes each move on to the seats.
class Relay extends MoveRoom {
  moves = 0;

  onCreate(options) {
    super.onCreate(options);
    this.onMessage("move", (client, { decision, action }) => {
      if (decision !== this.moves + 1) return client.leave();
      this.moves = decision;
      this.broadcast("moved", { seq: decision, seat: client.userData, action, card: "7d" });
    });
  }

  onJoin(client, { seat }) {
    client.userData = seat;
  }
}

const transport = new WebSocketTransport({ pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("game", Game);
server.define("relay", Relay);
await server.listen(0, "127.0.0.1");
console.log(transport.server.address().port);

// The driver holds the other end, so the rooms never outlive it.
process.stdin.on("end", () => process.exit()).resume();
