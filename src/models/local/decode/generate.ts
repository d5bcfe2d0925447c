import type { LlamaContextSequence, LlamaGrammarEvaluationState, Token } from "node-llama-cpp";
import { lastStringLength, withRepeatingListClosed } from "./loops.js";
import { after, forcedText, isComplete, type Pattern, type Rest, startOf, toGbnf } from "./pattern.js";

export interface Generation {
  sequence: LlamaContextSequence;
  grammarState(gbnf: string): Promise<LlamaGrammarEvaluationState>;
  prompt: Token[];
  maxTokens: number;
  signal: AbortSignal;
}

export interface Generated {
  text: string;
  finish: "stop" | "length";
  tokenCount: number;
}

/** A batch cannot be interrupted, so this bounds the wait after an abort. */
export const BATCH_TOKENS = 64;
const MOST_BYTES_IN_CHARACTER = 4;

export async function generateText(generation: Generation): Promise<Generated> {
  const { sequence, prompt, maxTokens, signal } = generation;
  const tokens: Token[] = [];
  for await (const token of sequence.evaluate(await catchUp(prompt, generation))) {
    signal.throwIfAborted();
    if (tokens.push(token) >= maxTokens) break;
  }
  const finish = tokens.length >= maxTokens ? "length" : "stop";
  return { text: sequence.model.detokenize(tokens), finish, tokenCount: tokens.length };
}

/** Asks the model only where the pattern leaves a choice. Keys, ids and punctuation are fed to it in batches. */
export async function generateJson(
  generation: Generation,
  pattern: Pattern,
  longestString: number,
): Promise<Generated> {
  const { model } = generation.sequence;
  let settled = { text: "", rest: startOf(pattern) };
  for (;;) {
    const forced = forcedText(settled.rest);
    const text = settled.text + forced;
    const rest = after(settled.rest, forced);
    const tokens = model.tokenize(text, false, "trimLeadingSpace");
    if (tokens.length > generation.maxTokens || lastStringLength(text) > longestString) {
      const kept = tokens.slice(0, generation.maxTokens);
      return { text: model.detokenize(kept), finish: "length", tokenCount: kept.length };
    }
    if (rest.length === 1 && isComplete(rest)) return { text, finish: "stop", tokenCount: tokens.length };
    const chosen = await chooseNext(generation, tokens, forced, rest);
    if (chosen === "") return { text, finish: isComplete(rest) ? "stop" : "length", tokenCount: tokens.length };
    const closed = withRepeatingListClosed(text + chosen);
    settled = closed
      ? { text: closed, rest: after(startOf(pattern), closed) }
      : { text: text + chosen, rest: after(rest, chosen) };
    if (settled.rest.length === 0) return { text, finish: "length", tokenCount: tokens.length };
  }
}

/**
 * The model's likeliest next characters. The token in which forced text ends is taken back and left to the model, which
 * may want to split the text elsewhere. Otherwise `":` would push it towards null, and `Re` + `p` towards `Rep|air`.
 */
async function chooseNext(generation: Generation, answer: Token[], forced: string, rest: Rest): Promise<string> {
  const { sequence, prompt, signal } = generation;
  const last = sequence.model.detokenize(answer.slice(-1), false, answer.slice(0, -1));
  const takenBack = forced && (forced.endsWith(last) || last.endsWith(forced)) ? last : "";
  const context = [...prompt, ...(takenBack ? answer.slice(0, -1) : answer)];
  const grammarEvaluationState = await generation.grammarState(toGbnf(rest.map((branch) => [takenBack, ...branch])));
  const sampled: Token[] = [];
  for await (const token of sequence.evaluate(await catchUp(context, generation), { grammarEvaluationState })) {
    signal.throwIfAborted();
    sampled.push(token);
    const chosen = sequence.model.detokenize(sampled, false, context).slice(takenBack.length);
    const givenUp = sampled.length >= takenBack.length + MOST_BYTES_IN_CHARACTER;
    if (givenUp || (chosen !== "" && !chosen.endsWith("\uFFFD"))) return chosen;
    if (sequence.nextTokenIndex + 2 >= sequence.contextSize) break;
  }
  return "";
}

/** Keeps what the KV cache shares with `tokens` and evaluates the rest, but for a last batch, which it returns. */
async function catchUp(tokens: Token[], { sequence, signal }: Generation): Promise<Token[]> {
  await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
  for (;;) {
    signal.throwIfAborted();
    const pending = tokens.slice(sequence.nextTokenIndex);
    if (pending.length <= BATCH_TOKENS) return pending;
    await sequence.evaluateWithoutGeneratingNewTokens(pending.slice(0, BATCH_TOKENS));
  }
}
