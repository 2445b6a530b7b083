import { need } from "./dom.ts";

/** The header that proves that a request comes from this session's pages. */
export const csrfHeader = "X-CSRF-Token";

/** Holds the token. It is the sign-out form's field, so that the form follows when the session is renewed. */
export function csrfField(): HTMLInputElement {
  return need<HTMLInputElement>("#csrf");
}

/**
 * Asks whether there is a session, and takes its token: the user may have signed in again in another tab.
 * Gives the server's answer, or nothing if it cannot be reached.
 */
export async function renewSession(): Promise<Response | undefined> {
  const options = { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(10_000) };
  const answer = await fetch("/live", options).catch(() => undefined);
  if (answer?.ok) csrfField().value = answer.headers.get(csrfHeader) ?? "";
  return answer;
}
