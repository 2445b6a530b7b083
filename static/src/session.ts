import { need } from "./dom.ts";

/** The header that proves that a request comes from this session's pages. */
export const csrfHeader = "X-CSRF-Token";

/** Holds the token. It is the sign-out form's field, so that the form follows when the session is renewed. */
export function csrfField(): HTMLInputElement {
  return need<HTMLInputElement>("#csrf");
}
