// One websocket per tab. It names the page that is showing, and the server sends the parts that change.
import htmx from "htmx.org";
import { setServerTime } from "./clock.ts";
import { need } from "./dom.ts";
import { onNavigation } from "./navigation.ts";
import { renewSession } from "./session.ts";

type State = "connecting" | "live" | "lost" | "signed-out";

/** The server speaks every 15 seconds, so a socket that is silent for this long is dead. */
const silence = 40_000;

class Connection {
  #socket: WebSocket | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  /** Pages asked for, and the last one that the server confirmed. Markup for any but the newest is dropped. */
  #asked = 0;
  #confirmed = 0;

  open(): void {
    this.#socket?.close();
    const socket = new WebSocket("/live");
    this.#socket = socket;
    socket.onopen = () => this.subscribe();
    socket.onmessage = (event: MessageEvent<string>) => socket === this.#socket && this.#receive(event.data);
    socket.onclose = () => socket === this.#socket && this.lose();
    this.#after(silence, () => this.lose());
  }

  subscribe(): void {
    this.#asked++;
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify({ url: need("#page").dataset.live ?? "", number: this.#asked }));
  }

  lose(state: State = "lost"): void {
    this.#socket?.close();
    this.#socket = undefined;
    show(state);
    const delay = Math.min(250 * 2 ** this.#failures++, 4000);
    this.#after(delay * (1 + Math.random() / 2), () => void this.#retry());
  }

  /** A socket cannot tell why it was refused, so an ordinary request goes first. */
  async #retry(): Promise<void> {
    const answer = await renewSession();
    if (answer?.ok) this.open();
    else this.lose(answer?.status === 401 ? "signed-out" : "lost");
  }

  #receive(text: string): void {
    this.#after(silence, () => this.lose());
    if (text.startsWith("{")) {
      const receipt = JSON.parse(text) as { number: number; now: number };
      this.#confirmed = receipt.number;
      this.#failures = 0;
      setServerTime(receipt.now);
      show("live");
    } else if (text && this.#confirmed === this.#asked) {
      void htmx.swap({ text, sourceElement: document.body, swap: "none" });
    }
  }

  #after(delay: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delay);
  }
}

function show(state: State): void {
  document.body.dataset.connection = state;
}

export function startLive(): void {
  if (!document.body.dataset.connection) return;
  const connection = new Connection();
  connection.open();
  onNavigation(() => connection.subscribe());
  addEventListener("offline", () => connection.lose());
}
