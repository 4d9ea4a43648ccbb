// The rival's game, kept in Colyseus's state. It has only bets, hits and stands, and takes each
// move for whichever seat is next, so it does less than Holecard's engine.
import { schema } from "@colyseus/schema";

const DECKS = 6;
const RANKS = "A23456789TJQK";
const STAKE = 10;
const POINTS = Object.fromEntries([...RANKS].map((rank, n) => [rank, Math.min(n + 1, 10)]));
const CARDS = Array.from({ length: 52 * DECKS }, (_, n) => RANKS[n % 13] + "shdc"[n % 4]);

const Player = schema({ credits: "int32", stake: "int32", hand: ["string"], result: "string" });
const View = schema({
  moves: "uint32",
  betting: "boolean",
  acting: "uint8",
  dealer: ["string"],
  players: [Player],
});

// A hand's total, kept beside the cards that the seats are shown.
class Count {
  constructor(cards) {
    this.cards = cards;
    this.start();
  }

  start() {
    this.cards.clear();
    this.hard = this.aceBonus = this.total = 0;
  }

  take(card) {
    this.cards.push(card);
    this.hard += POINTS[card[0]];
    if (card[0] === "A") this.aceBonus = 10;
    const soft = this.hard + this.aceBonus;
    return (this.total = soft > 21 ? this.hard : soft);
  }
}

export class Table {
  view = new View({ moves: 0, betting: true, acting: 0 });
  #shoe = CARDS.slice();
  #dealt = CARDS.length;
  #dealer = new Count(this.view.dealer);
  // Reading one of Colyseus's arrays goes through a proxy, so play reads these plain ones.
  #players;
  #counts;

  constructor(seats) {
    const newcomer = () => new Player({ credits: 1e6, stake: 0, result: "" });
    this.#players = Array.from({ length: seats }, newcomer);
    this.#counts = this.#players.map(({ hand }) => new Count(hand));
    this.view.players.push(...this.#players);
  }

  move(action) {
    const view = this.view;
    const player = this.#players[view.acting];
    view.moves += 1;
    if (view.betting) {
      player.credits -= STAKE;
      player.stake = STAKE;
    } else if (action === "hit") {
      if (this.#counts[view.acting].take(this.#draw()) < 21) return;
    }
    view.acting = (view.acting + 1) % this.#players.length;
    if (view.acting > 0) return;
    if (view.betting) this.#deal();
    else this.#payOut();
    view.betting = !view.betting;
  }

  #draw() {
    return this.#shoe[this.#dealt++];
  }

  #deal() {
    const shoe = this.#shoe;
    if (this.#dealt > 0.75 * shoe.length) {
      for (let left = shoe.length; left > 1; left--) {
        const picked = Math.floor(Math.random() * left);
        const card = shoe[picked];
        shoe[picked] = shoe[left - 1];
        shoe[left - 1] = card;
      }
      this.#dealt = 0;
    }
    for (const count of this.#counts) {
      count.start();
      count.take(this.#draw());
      count.take(this.#draw());
    }
    this.#dealer.start();
    this.#dealer.take(this.#draw());
  }

  #payOut() {
    while (this.#dealer.total < 17) this.#dealer.take(this.#draw());
    const theirs = this.#dealer.total;
    this.#players.forEach((player, seat) => {
      const ours = this.#counts[seat].total;
      const sign = ours > 21 ? -1 : theirs > 21 ? 1 : Math.sign(ours - theirs);
      player.result = ["lose", "push", "win"][sign + 1];
      player.credits += (sign + 1) * player.stake;
      player.stake = 0;
    });
  }
}
