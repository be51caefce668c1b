// Recognises the common questions, so that an agent that reports none shows as blocked. Delivery does not depend on it.

export interface ScreenText {
  lines: string[];
  cursorRow: number;
}

const YES_OR_NO = /[[(]y(es)?\/n(o)?[\])]|\(Y\)es\/\(N\)o/i;
const CONFIRM_FOOTER = /\benter (to )?(confirm|continue|select|save)\b/i;
const CHOSEN_OPTION = /^[\s│┃]*[❯›●>]\s*\d\.\s/;
const OTHER_OPTION = /^[\s│┃]*\d\.\s+(yes|no|allow|deny|don't|do not|trust|quit|cancel)\b/i;

/** Only the cursor's line and the last few count: an agent's transcript may well quote a question. */
export function showsDialog({ lines, cursorRow }: ScreenText): boolean {
  const last = lines.filter((line) => /[\p{L}\p{N}]/u.test(line)).slice(-8);
  return (
    YES_OR_NO.test(lines[cursorRow] ?? "") ||
    last.slice(-2).some((line) => CONFIRM_FOOTER.test(line)) ||
    (last.some((line) => CHOSEN_OPTION.test(line)) && last.some((line) => OTHER_OPTION.test(line)))
  );
}
