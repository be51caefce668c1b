import { shellLine } from "../base/text.ts";

export type Values = Record<string, string>;

/**
 * Replaces `{name}`. `{name:sh}` is quoted for a shell, `{name:json}` fits inside a JSON or TOML string, and
 * `{name:sh:json}` is both. What is put in is never read again.
 */
export function fill(template: string, values: Values): string {
  return template.replace(/\{([a-z]+)(:sh)?(:json)?\}/g, (whole, name: string, sh?: string, json?: string) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value === undefined) return whole;
    const word = sh ? shellLine([value]) : value;
    return json ? JSON.stringify(word).slice(1, -1) : word;
  });
}

/** A value that starts with a dash is joined to its flag, the one form in which no parser takes it for a flag. */
export function fillArguments(templates: string[], values: Values): string[] {
  const words: string[] = [];
  for (const [index, template] of templates.entries()) {
    const word = fill(template, values);
    const looksLikeFlag = word.startsWith("-") && !template.startsWith("-");
    words.push(looksLikeFlag && /^--[\w-]+$/.test(templates[index - 1] ?? "") ? `${words.pop()}=${word}` : word);
  }
  return words;
}
