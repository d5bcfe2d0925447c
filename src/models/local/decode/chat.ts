import { Template } from "@huggingface/jinja";
import type { LlamaModel, Token } from "node-llama-cpp";
import type { ChatMessage } from "../../model.js";
import { withoutSystem } from "../../model.js";

const PLACEHOLDER = /<<message (\d+)>>/;

/** Frames messages with the model's own chat template. Only the frame can hold special tokens, never a message. */
export function chatTokeniser(model: LlamaModel): (messages: ChatMessage[]) => Token[] {
  const source = model.fileInfo.metadata.tokenizer.chat_template;
  if (!source) throw new Error("it has no chat template, so it is not an instruct model");
  const template = new Template(source);
  const { bos, bosString, eosString, shouldPrependBosToken } = model.tokens;

  const render = (messages: ChatMessage[]): string =>
    template.render({
      messages: messages.map(({ role }, index) => ({ role, content: `<<message ${index}>>` })),
      add_generation_prompt: true,
      enable_thinking: false,
      bos_token: bosString ?? "",
      eos_token: eosString ?? "",
    });
  const hasSystemRole = showsSystemMessage(render);

  return (given) => {
    const messages = hasSystemRole ? given : withoutSystem(given);
    const tokens = render(messages)
      .split(PLACEHOLDER)
      .flatMap((part, index) =>
        index % 2 === 0
          ? model.tokenize(part, true, "trimLeadingSpace")
          : model.tokenize(messages[Number(part)]?.content ?? "", false, "trimLeadingSpace"),
      );
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}

function showsSystemMessage(render: (messages: ChatMessage[]) => string): boolean {
  try {
    const messages = (["system", "user"] as const).map((role) => ({ role, content: "" }));
    return render(messages).includes("<<message 0>>");
  } catch {
    return false;
  }
}
