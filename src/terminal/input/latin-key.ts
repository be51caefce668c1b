// Bindings are written in Latin letters, and a user who writes another script should not have to switch to reach them.
import { keyEvent, type KeyEvent } from "../../base/keys.ts";

const pairs = (from: string, to: string) => new Map(from.split("").map((key, at) => [key, to[at]!]));

/** The Russian layout, then the letters that the Ukrainian and Belarusian ones add. */
const CYRILLIC = pairs("ёйцукенгшщзхъфывапролджэячсмитьбюіїєґў", "`qwertyuiop[]asdfghjkl;'zxcvbnm,.s]'\\o");
const SHIFTED = pairs("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?');

/** The key in the same place on a US keyboard. An ASCII key stays what it is, wherever the layout has put it. */
export function latinKey(event: KeyEvent): KeyEvent {
  const key = event.key > "\x7f" && (event.base ?? CYRILLIC.get(event.key));
  return key ? keyEvent(key, event.modifiers, SHIFTED.get(key)) : event;
}
