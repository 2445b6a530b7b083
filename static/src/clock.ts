// Times are filled in here, so that a page's markup does not change as time passes.

/** How far the server's clock is ahead of this one, in milliseconds. */
let skew = 0;

export function setServerTime(now: number): void {
  skew = now - Date.now();
}

const dated = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const timed = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

function span(seconds: number): string {
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

function ago(seconds: number): string {
  if (seconds < 60) return "just now";
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h ago`;
  return `${Math.floor(seconds / 86400)} days ago`;
}

function words(show: string | undefined, when: Date): string {
  const passed = (Date.now() + skew - when.getTime()) / 1000;
  if (show === "left") return span(Math.max(0, Math.ceil(-passed)));
  if (show === "ago") return ago(passed);
  return (when.toDateString() === new Date().toDateString() ? timed : dated).format(when);
}

function tick(): void {
  for (const time of document.querySelectorAll<HTMLTimeElement>("time[data-show]")) {
    const when = new Date(time.dateTime);
    const text = words(time.dataset.show, when);
    if (time.textContent !== text) time.textContent = text;
    time.title ||= dated.format(when);
  }
}

export function startClock(): void {
  tick();
  setInterval(tick, 1000);
  document.addEventListener("htmx:after:swap", tick);
}
