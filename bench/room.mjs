// The rival: a Colyseus room that only relays. It holds no game and saves nothing.
// It listens on a free loopback port, and prints that port.
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const NEVER_MS = 2 ** 30;

class Relay extends Room {
  moves = 0;

  onCreate({ seats }) {
    this.maxClients = seats;
    // A room ticks by default, even with nothing to patch, unless it has a simulation interval.
    this.setSimulationInterval(() => {}, NEVER_MS);
    this.patchRate = null;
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
server.define("relay", Relay);
await server.listen(0, "127.0.0.1");
console.log(transport.server.address().port);

// The driver holds the other end, so the room never outlives it.
process.stdin.on("end", () => process.exit()).resume();
