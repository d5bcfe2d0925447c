/** The texts that an answer may be. A string is itself; `oneCharacter` is a class in both RegExp and GBNF syntax. */
export type Pattern =
  | string
  | { oneCharacter: RegExp }
  | { sequence: Pattern[] }
  | { choice: Pattern[] }
  | { repeat: Pattern; atMost: number };

/** What may still follow: each branch is a sequence that is empty, or starts with text or a character class. */
export type Rest = Pattern[][];

export function startOf(pattern: Pattern): Rest {
  return branches([pattern]);
}

/** What may follow `text`. There is no branch left if the text does not fit. */
export function after(rest: Rest, text: string): Rest {
  let current = rest;
  for (const character of text) current = current.flatMap((branch) => consume(branch, character));
  return current;
}

export function isComplete(rest: Rest): boolean {
  return rest.some((branch) => branch.length === 0);
}

/** The text that must come next, whatever the model would say. */
export function forcedText(rest: Rest): string {
  const [first, ...others] = rest.map(([head]) => (typeof head === "string" ? [...head][0] : undefined));
  if (first === undefined || others.some((other) => other !== first)) return "";
  return first + forcedText(after(rest, first));
}

export function toGbnf(rest: Rest): string {
  const names = new Map<Pattern, string>();
  const rules: string[] = [];
  const term = (pattern: Pattern): string => {
    if (typeof pattern === "string") return JSON.stringify(pattern);
    if ("oneCharacter" in pattern) return pattern.oneCharacter.source;
    const name = names.get(pattern) ?? `rule${names.size}`;
    if (!names.has(pattern)) {
      names.set(pattern, name);
      rules.push(`${name} ::= ${body(pattern)}`);
    }
    return name;
  };
  const body = (pattern: Exclude<Pattern, string | { oneCharacter: RegExp }>): string => {
    if ("sequence" in pattern) return pattern.sequence.map(term).join(" ") || '""';
    if ("choice" in pattern) return pattern.choice.map(term).join(" | ");
    return term(pattern.repeat) + (pattern.atMost === Infinity ? "*" : `{0,${pattern.atMost}}`);
  };
  const root = body({ choice: rest.map((sequence) => ({ sequence })) });
  return [`root ::= ${root}`, ...rules, ""].join("\n");
}

function consume([head, ...tail]: Pattern[], character: string): Rest {
  if (typeof head === "string") {
    return head.startsWith(character) ? branches([head.slice(character.length), ...tail]) : [];
  }
  return head && "oneCharacter" in head && head.oneCharacter.test(character) ? branches(tail) : [];
}

function branches(sequence: Pattern[]): Rest {
  const [head, ...tail] = sequence;
  if (head === "") return branches(tail);
  if (head === undefined || typeof head === "string" || "oneCharacter" in head) return [sequence];
  if ("sequence" in head) return branches([...head.sequence, ...tail]);
  if ("choice" in head) return head.choice.flatMap((option) => branches([option, ...tail]));
  if (head.atMost <= 0) return branches(tail);
  return [...branches([head.repeat, { ...head, atMost: head.atMost - 1 }, ...tail]), ...branches(tail)];
}
