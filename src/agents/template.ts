export type Values = Record<string, string>;

/** Replaces `{name}`, and `{name:json}` for use inside a JSON or TOML string. What is put in is never read again. */
export function fill(template: string, values: Values): string {
  return template.replace(/\{([a-z]+)(:json)?\}/g, (whole, name: string, json?: string) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value === undefined) return whole;
    return json ? JSON.stringify(value).slice(1, -1) : value;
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
