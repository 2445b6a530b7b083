import htmx, { type HtmxRequestCtx } from "htmx.org";
import { hit, need } from "./dom.ts";
import { csrfField, csrfHeader } from "./session.ts";

/** Listens for an htmx event that carries a request. */
export function onRequest(name: string, listener: (ctx: Partial<HtmxRequestCtx>, event: Event) => void): void {
  document.addEventListener(name, (event) => {
    listener((event as CustomEvent<{ ctx?: HtmxRequestCtx }>).detail.ctx ?? {}, event);
  });
}

/** Calls back each time that a request has put another page in place. */
export function onNavigation(listener: (ctx: Partial<HtmxRequestCtx>) => void): void {
  onRequest("htmx:after:swap", (ctx) => {
    if (ctx.response && ctx.select) listener(ctx);
  });
}

/** Goes to another page, as a link would. */
export async function go(url: string): Promise<void> {
  const options = { target: "#page", select: "#page", swap: "outerMorph show:top showTarget:body", push: "true" };
  await htmx.ajax("GET", url, options);
}

/** Makes an element's content match markup from the server, keeping what is the same. */
export async function morph(target: Element, text: string): Promise<void> {
  await htmx.swap({ text, target, sourceElement: target, swap: "innerMorph" });
}

export function startNavigation(): void {
  htmx.config.morphIgnore.push("open");
  htmx.registerExtension("same", {
    // A live update holds an empty stand-in for each element that has not changed.
    htmx_before_morph_node: (_: Element, detail: { newNode: Element }) => !detail.newNode.hasAttribute("same"),
  });

  onRequest("htmx:config:request", ({ request }) => {
    if (request) request.headers[csrfHeader] = csrfField().value;
  });

  // A typed value gives way to the server's once it has been sent, whatever came of it.
  onRequest("htmx:finally:request", ({ sourceElement }) => {
    if (sourceElement instanceof HTMLFormElement && sourceElement.matches("[data-reset]")) sourceElement.reset();
  });

  // Focus stays where it was if that is still on the page. Otherwise it goes to the top, where a screen reader starts.
  onNavigation(() => {
    if (document.activeElement === document.body) need("#page").focus({ preventScroll: true });
  });
  document.addEventListener("click", (event) => {
    if (hit(event, ".menu a, .menu button")) hit(event, ".menu")?.hidePopover();
    if (hit(event, ".skip")) {
      event.preventDefault();
      need("#page").focus();
    }
  });
}
