import { element, need } from "./dom.ts";
import { onNavigation, onRequest } from "./navigation.ts";

export const signedOut = "Your session has ended. Sign in again to go on; drafts are kept.";
export const unreachable = "hearth cannot be reached. Try again in a moment; drafts are kept.";

/** Shows a short message in the corner. */
export function toast(message: string, tone: "ok" | "bad" = "bad"): void {
  need("#toasts").append(element("p", { className: `toast ${tone}` }, message));
}

/** Says in words why a request failed, from the server's error page or plain text. */
export function explain(status: number, body: string): string {
  if (status === 401) return signedOut;
  const page = new DOMParser().parseFromString(body, "text/html");
  return page.querySelector("#error-message")?.textContent ?? `The server answered with status ${status}.`;
}

function watchToasts(): void {
  const toasts = need("#toasts");
  new MutationObserver((changes) => {
    for (const added of changes.flatMap((change) => [...change.addedNodes])) {
      if (!(added instanceof Element)) continue;
      added.addEventListener("click", () => getSelection()?.isCollapsed && added.remove());
      setTimeout(() => added.remove(), added.matches(".bad") ? 12_000 : 4_000);
    }
    while (toasts.childElementCount > 3) toasts.firstElementChild?.remove();
  }).observe(toasts, { childList: true });
}

/** The one dialog is open while the server has put something in it. */
function watchDialog(): void {
  const dialog = need<HTMLDialogElement>("#dialog");
  new MutationObserver(() => {
    if (dialog.childElementCount === 0) dialog.close();
    else if (!dialog.open) dialog.showModal();
  }).observe(dialog, { childList: true });
  dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());
  onNavigation(() => dialog.close());
}

export function startNotices(): void {
  if (!document.querySelector("#dialog")) return;
  watchToasts();
  watchDialog();
  // A page that is not there shows its error page. Any other failure leaves the page as it is.
  onRequest("htmx:after:request", ({ response, select, text }, event) => {
    if (!response || response.status < 400 || (select && response.status !== 401)) return;
    event.preventDefault();
    need<HTMLDialogElement>("#dialog").close();
    toast(explain(response.status, text ?? ""));
  });
  onRequest("htmx:error", ({ request }) => request && toast(unreachable));
}
